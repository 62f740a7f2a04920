"""Read the words of an ELAN annotation file (.eaf)."""

import re
from collections import defaultdict
from itertools import groupby
from typing import TypeAlias
from xml.etree.ElementTree import Element

from earmark.core.records import Transcript
from earmark.core.types import Seconds
from earmark.transcripts.tiers import Tier, tier_words
from earmark.transcripts.values import Draft, seconds, speaker_name

_Span: TypeAlias = tuple[Seconds | None, Seconds | None]
# Toolbox and FLEx keep the speech on a tier that depends on one of reference numbers.
_TRANSCRIPTION = re.compile(
    r"(?<![a-z])(?:tx|txt|text|orth\w*|transcri\w+|utterances?)(?![a-z])", re.IGNORECASE
)


def read_elan(root: Element, tier: str | None) -> Transcript:
    """The names of its tags and attributes are in lower case."""
    slots = {
        slot.get("time_slot_id"): seconds(slot.get("time_value"), 1000) for slot in root.iter("time_slot")
    }
    spans = {
        note.attrib["annotation_id"]: (
            slots[note.attrib["time_slot_ref1"]],
            slots[note.attrib["time_slot_ref2"]],
        )
        for note in root.iter("alignable_annotation")
    }
    parents = {
        note.attrib["annotation_id"]: note.attrib["annotation_ref"] for note in root.iter("ref_annotation")
    }

    def span(name: str) -> _Span:
        if name not in spans:
            spans[name] = span(parents[name])
        return spans[name]

    tiers, transcriptions = [], defaultdict(list)
    for element in root.iter("tier"):
        labels = []
        notes = element.findall("annotation/*")
        # The parts of a subdivided annotation share its time.
        for times, parts in groupby(notes, lambda note: span(note.attrib["annotation_id"])):
            if text := " ".join(" ".join(part.findtext("annotation_value", "") for part in parts).split()):
                labels.append(Draft(text, *times, ends_cue=True))
        name, parent = element.attrib["tier_id"], element.get("parent_ref")
        tiers.append(
            Tier(name, labels, speaker_name(element.get("participant")), describes_another=bool(parent))
        )
        if labels and _TRANSCRIPTION.search(name):
            transcriptions[parent].append(tiers[-1])
    for top in tiers:
        if transcriptions[top.name] and not top.describes_another and not _TRANSCRIPTION.search(top.name):
            top.describes_another, transcriptions[top.name][0].describes_another = True, False
    return Transcript(tier_words(tiers, tier))
