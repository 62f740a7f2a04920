"""Read NIST's CTM, with a word on each line, and STM, with a turn on each."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Literal

from earmark.core.errors import InputError
from earmark.core.records import Transcript
from earmark.transcripts.cues import cue_words
from earmark.transcripts.drafts import finish, interleave
from earmark.transcripts.values import Draft, clean, clock_seconds, probability, seconds, speaker_name

_NUMBER = r"-?\d{1,12}(?:[.,]\d{0,20})?(?:[eE]-?\d\d?)?"
_CTM_LINE = re.compile(
    rf"(\S+)\s+(\S+)\s+({_NUMBER})\s+({_NUMBER})\s+(\S+)(?:\s+(?:({_NUMBER})|<?NA>?)(?:\s+\S+(?:\s+(\S+))?)?)?",
    re.IGNORECASE,
)
_STM_LINE = re.compile(
    rf"(\S+)\s+\w{{1,2}}\s+(\S+)\s+({_NUMBER})\s+({_NUMBER})(?:\s+<[^<>\s]*>)?(?:\s+(.*))?"
)
_ALTERNATIVE = re.compile(r"\S+\s+\S+\s+\S+\s+\S+\s+<ALT(_BEGIN|_END)?>.*", re.IGNORECASE)
SILENCE = re.compile(r"!?sil|spn?|nsn|[#_@]|<.*>", re.IGNORECASE)
"""What aligners write where there is no word."""
_COMMENTS = (";;", "#")
_PRONUNCIATION = re.compile(r"\(\d\)$")
_CHOICE = re.compile(r"\{([^{}/]*)/[^{}]*\}")
_OPTIONAL = re.compile(r"(?<!\S)\((\S{1,50})\)(?!\S)")
_NOT_SCORED = re.compile(r"ignore_time_segment_in_scoring|(?<!\S)@(?!\S)|(?<=\w)\(\d\)", re.IGNORECASE)


def kind_of(rows: Sequence[str]) -> Literal["ctm", "stm"] | None:
    entries = [row for row in rows if not row.startswith(_COMMENTS)][:9]
    if not entries:
        return "ctm" if rows and rows[0].startswith(";;") else None
    if all(map(_STM_LINE.fullmatch, entries)) and "." in entries[0]:
        return "stm"
    words = sum(bool(_CTM_LINE.fullmatch(row) or _ALTERNATIVE.fullmatch(row)) for row in entries)
    return "ctm" if words >= len(entries) / 2 else None


def read_ctm(text: str) -> Transcript:
    """Recording, channel, start, length, word and perhaps confidence, type and speaker."""
    rows = text.rstrip().split("\n")
    channels: dict[str, list[Draft]] = defaultdict(list)
    recordings: dict[str, None] = {}
    warnings: tuple[str, ...] = ()
    passed_over = False
    for number, row in enumerate(map(str.strip, rows), 1):
        # Of several ways to write a word, the first is taken.
        if "<" in row and (mark := _ALTERNATIVE.fullmatch(row)):
            passed_over = not mark[1]
            continue
        if not row or passed_over or row.startswith(_COMMENTS):
            continue
        if not (line := _CTM_LINE.fullmatch(row)):
            if number < len(rows):
                raise InputError(f"line {number} is not CTM: recording, channel, start, length, word")
            warnings = ("the last line is cut off and was left out",)
            continue
        recording, channel, start, length, word, confidence, speaker = line.groups()
        recordings[recording.casefold()] = None
        if not SILENCE.fullmatch(word):
            times = seconds(_number(start)), seconds(_number(start) + _number(length))
            name = None if speaker in ("NA", "<NA>", "null", "unknown") else speaker_name(speaker)
            chance = probability(confidence and _number(confidence))
            channels[channel.upper()].append(Draft(_PRONUNCIATION.sub("", word), *times, chance, name))
    _refuse_several("CTM", recordings)
    for channel, drafts in channels.items():
        drafts.sort(key=lambda draft: draft.start or 0.0)
        for draft in drafts if len(channels) > 1 else ():
            draft.speaker = draft.speaker or speaker_name(channel)
    return Transcript(interleave(map(finish, channels.values())), warnings=warnings)


def read_stm(text: str) -> Transcript:
    """Recording, channel, speaker, start, end, perhaps labels, and the words."""
    cues = []
    recordings: dict[str, None] = {}
    for number, row in enumerate(map(str.strip, clean(text).split("\n")), 1):
        if not row or row.startswith(_COMMENTS):
            continue
        if not (line := _STM_LINE.fullmatch(row)):
            raise InputError(f"line {number} is not STM: recording, channel, speaker, start, end, words")
        recording, speaker, start, end, words = line.groups("")
        recordings[recording.casefold()] = None
        words = _OPTIONAL.sub(r"\1", _NOT_SCORED.sub("", _CHOICE.sub(r"\1", words)))
        cues.append(Draft(words, clock_seconds(start), clock_seconds(end), speaker=speaker_name(speaker)))
    _refuse_several("STM", recordings)
    return Transcript(cue_words(cues, subtitles=False))


def _refuse_several(kind: str, recordings: Collection[str]) -> None:
    if len(recordings) > 1:
        first, second, *_ = recordings
        raise InputError(
            f"{kind} of {len(recordings)} recordings ({first!r}, {second!r}): split it by its first column"
        )


def _number(text: str) -> float:
    return float(text.replace(",", "."))
