"""Judge whether captions that were found beside a recording can stand for its speech."""

import math
import unicodedata
from bisect import bisect
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from earmark.core.records import Transcript, Word
from earmark.core.types import Seconds
from earmark.text import detect_language
from earmark.text.languages import UNKNOWN, common_words

Stretch: TypeAlias = tuple[Seconds, Seconds]

# Speech runs at about 13 letters a second. Timed captions may be condensed, since their times vouch for them.
_LEAST_TIMED_PACE = 4.0
_UNTIMED_PACES = (5.5, 40.0)
_LETTERS_IN_A_WIDE_CHARACTER = 3
_REACH: Seconds = 2.5
"""How far from its stated time a word may have been said."""
_LONGEST_WORD: Seconds = 2.0
_LONGEST_GAP: Seconds = 20.0
_MOST_UNCOVERED = 0.1
_TOO_SHORT_TO_JUDGE: Seconds = 2.0
_WORDS_TO_TELL_A_LANGUAGE = 8
# Recognisers and word lists both take one of these for another.
_CLOSE_LANGUAGES = (
    {"no", "nb", "nn", "da"},
    {"hr", "bs", "sr", "sh"},
    {"id", "ms"},
    {"hi", "ur"},
    {"zh", "yue"},
    {"nl", "af"},
    {"gl", "es"},
    {"gl", "pt"},
)


def mismatch(transcript: Transcript, speech: Sequence[Stretch], spoken_language: str | None) -> str | None:
    """Why these captions cannot stand for the speech, as words to follow their name; None if they can.

    `speech` is where a detector heard speech, in order. `spoken_language` is None if it is unknown.
    """
    if not transcript.words:
        return "has no words"
    if _length(speech) < _TOO_SHORT_TO_JUDGE:
        return None
    return (
        _missing_speech(transcript.words, speech)
        or _wrong_pace(transcript, _length(speech))
        or _other_language(transcript, spoken_language)
    )


def _missing_speech(words: Sequence[Word], speech: Sequence[Stretch]) -> str | None:
    if not (reaches := sorted(_reaches(words))):
        return None
    ends = [end for _, end in speech]
    missed = {
        (start, end): _length(_within(speech, bisect(ends, start), start, end))
        for start, end in _gaps(reaches)
    }
    uncovered, spoken = sum(missed.values()), _length(speech)
    if uncovered > max(_MOST_UNCOVERED * spoken, _TOO_SHORT_TO_JUDGE):
        return f"covers only {1 - uncovered / spoken:.0%} of the speech"
    start, end = max(missed, key=missed.__getitem__)
    if missed[start, end] > _LONGEST_GAP:
        return (
            f"has no words for the speech from {max(start, speech[0][0]):.0f} s to {min(end, ends[-1]):.0f} s"
        )
    return None


def _reaches(words: Sequence[Word]) -> Iterator[Stretch]:
    """The time that each word accounts for. A few words spread over a long cue do not fill it."""
    for word in words:
        if word.start is not None:
            end = min(word.end or word.start, word.start + _LONGEST_WORD)
            yield word.start - _REACH, end + _REACH


def _gaps(stretches: Sequence[Stretch]) -> Iterator[Stretch]:
    covered = -math.inf
    for start, end in stretches:
        if start > covered:
            yield covered, start
        covered = max(covered, end)
    yield covered, math.inf


def _within(speech: Sequence[Stretch], first: int, start: Seconds, end: Seconds) -> list[Stretch]:
    last = bisect(speech, (end, end), first)
    return [(max(onset, start), min(offset, end)) for onset, offset in speech[first:last]]


def _length(stretches: Sequence[Stretch]) -> Seconds:
    return sum(end - start for start, end in stretches)


def _wrong_pace(transcript: Transcript, spoken: Seconds) -> str | None:
    """Show notes and summaries are too short to be what was said, and a whole book is too long."""
    timed = any(word.start is not None for word in transcript.words)
    least, most = (_LEAST_TIMED_PACE, math.inf) if timed else _UNTIMED_PACES
    pace = sum(map(_letters, transcript.text)) / spoken
    if least <= pace <= most:
        return None
    return f"has too {'few' if pace < least else 'many'} words for {spoken:.0f} s of speech"


def _letters(character: str) -> int:
    if unicodedata.category(character)[0] not in "LMN":
        return 0
    return _LETTERS_IN_A_WIDE_CHARACTER if unicodedata.east_asian_width(character) == "W" else 1


def _other_language(transcript: Transcript, spoken: str | None) -> str | None:
    """The words decide, since a translation often keeps its original's label."""
    if spoken in (None, UNKNOWN) or len(transcript.words) < _WORDS_TO_TELL_A_LANGUAGE:
        return None
    written = detect_language(transcript)
    if written == spoken or any({written, spoken} <= group for group in _CLOSE_LANGUAGES):
        return None
    if written == UNKNOWN:
        return f"is not in the language of the speech ({spoken})" if spoken in common_words() else None
    return f"is in another language ({written}) than the speech ({spoken})"
