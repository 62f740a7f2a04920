"""Read the words of an ELAN annotation file (.eaf)."""

import re
from collections import defaultdict
from itertools import groupby
from xml.etree.ElementTree import Element

from earmark.core.records import Transcript
from earmark.core.types import Seconds
from earmark.transcripts.tiers import Tier, tier_words
from earmark.transcripts.values import Draft, seconds, speaker_name

# Toolbox and FLEx keep the speech on a tier that depends on one of reference numbers.
_TRANSCRIPTION = re.compile(
    r"(?<![a-z])(?:tx|txt|text|orth\w*|transcri\w+|utterances?)(?![a-z])", re.IGNORECASE
)


def read_elan(root: Element, tier: str | None) -> Transcript:
    """The names of its tags and attributes are in lower case."""
    slots = {slot.get("time_slot_id"): slot.get("time_value") for slot in root.iter("time_slot")}
    by_name = {note.get("annotation_id"): note for note in root.iterfind("tier/annotation/*")}

    def span(note: Element) -> tuple[Seconds | None, Seconds | None]:
        if parent := note.get("annotation_ref"):
            return span(by_name[parent])
        start, end = slots[note.attrib["time_slot_ref1"]], slots[note.attrib["time_slot_ref2"]]
        return seconds(start, 1000), seconds(end, 1000)

    tiers, transcriptions = [], defaultdict(list)
    for element in root.iter("tier"):
        labels = []
        # The parts of a subdivided annotation share its time.
        for times, parts in groupby(element.iterfind("annotation/*"), span):
            if text := " ".join(" ".join(part.findtext("annotation_value", "") for part in parts).split()):
                labels.append(Draft(text, *times, ends_cue=True))
        name, parent = element.attrib["tier_id"], element.get("parent_ref")
        speaker = speaker_name(element.get("participant"))
        tiers.append(Tier(name, labels, speaker, describes_another=bool(parent)))
        if labels and _TRANSCRIPTION.search(name):
            transcriptions[parent].append(tiers[-1])
    for top in tiers:
        if transcriptions[top.name] and not top.describes_another and not _TRANSCRIPTION.search(top.name):
            top.describes_another, transcriptions[top.name][0].describes_another = True, False
    return Transcript(tier_words(tiers, tier))
