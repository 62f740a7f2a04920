"""Read NIST's CTM: recording, channel, start, length, word and perhaps confidence, type and speaker."""

import re
from collections import defaultdict

from earmark.errors import InputError
from earmark.records import Transcript
from earmark.transcripts.drafts import Draft, finish, interleave
from earmark.transcripts.values import probability, seconds, speaker_name

_NUMBER = r"-?\d{1,12}(?:[.,]\d{0,20})?(?:[eE]-?\d\d?)?"
LINE = re.compile(
    rf"(\S+)\s+(\S+)\s+({_NUMBER})\s+({_NUMBER})\s+(\S+)(?:\s+(?:({_NUMBER})|<?NA>?)(?:\s+\S+(?:\s+(\S+))?)?)?",
    re.IGNORECASE,
)
SILENCE = re.compile(r"!?sil|spn?|nsn|[#_]|<.*>", re.IGNORECASE)
"""What aligners write where there is no word."""
_PRONUNCIATION = re.compile(r"\(\d\)$")


def read_ctm(text: str) -> Transcript:
    rows = text.rstrip().split("\n")
    channels: dict[str, list[Draft]] = defaultdict(list)
    recordings: dict[str, None] = {}
    warnings: tuple[str, ...] = ()
    for number, row in enumerate(map(str.strip, rows), 1):
        if not row or row.startswith((";;", "#")):
            continue
        if not (line := LINE.fullmatch(row)):
            if number < len(rows):
                raise InputError(f"line {number} is not CTM: recording, channel, start, length, word")
            warnings = ("the last line is cut off and was left out",)
            continue
        recording, channel, start, length, word, confidence, speaker = line.groups()
        recordings[recording.casefold()] = None
        if not SILENCE.fullmatch(word):
            channels[channel.upper()].append(
                Draft(
                    _PRONUNCIATION.sub("", word),
                    seconds(_number(start)),
                    seconds(_number(start) + _number(length)),
                    probability(confidence and _number(confidence)),
                    None if speaker in ("NA", "<NA>", "null", "unknown") else speaker_name(speaker),
                )
            )
    if len(recordings) > 1:
        first, second, *_ = recordings
        raise InputError(
            f"CTM of {len(recordings)} recordings ({first!r}, {second!r}): split it by its first column"
        )
    for channel, drafts in channels.items():
        drafts.sort(key=lambda draft: draft.start or 0.0)
        for draft in drafts if len(channels) > 1 else ():
            draft.speaker = draft.speaker or speaker_name(channel)
    return Transcript(interleave(map(finish, channels.values())), warnings=warnings)


def _number(text: str) -> float:
    return float(text.replace(",", "."))
