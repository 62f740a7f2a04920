"""Judge whether captions that were found beside a recording can stand for its speech."""

import math
import unicodedata
from bisect import bisect
from collections.abc import Iterator, Sequence

from earmark.audio.spans import Span, list_spans
from earmark.core.records import Transcript, Word
from earmark.core.types import Seconds
from earmark.text import detect_language
from earmark.text.languages import UNKNOWN, common_words

# Speech runs at about 13 letters a second. Timed captions may be condensed, since their times vouch for them.
_LEAST_TIMED_PACE = 4.0
_UNTIMED_PACES = (5.5, 40.0)
_LETTERS_IN_A_WIDE_CHARACTER = 3
_REACH: Seconds = 2.5
"""How far from its stated time a word may have been said."""
_LONGEST_WORD: Seconds = 2.0
_LONGEST_GAP: Seconds = 20.0
_WORTH_A_NOTICE: Seconds = 1.0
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


def mismatch(transcript: Transcript, speech: Sequence[Span], spoken_language: str | None) -> str | None:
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


def uncovered(words: Sequence[Word], speech: Sequence[Span]) -> list[Span]:
    """Where something is said that the captions leave out."""
    return [(some[0][0], some[-1][1]) for some in _missed(words, speech) if _length(some) >= _WORTH_A_NOTICE]


def _missed(words: Sequence[Word], speech: Sequence[Span]) -> list[list[Span]]:
    """For each gap among the words, the speech in it. Words with no times have no gaps."""
    if not (reaches := sorted(_reaches(words))):
        return []
    ends = [end for _, end in speech]
    return [_within(speech, bisect(ends, start), start, end) for start, end in _gaps(reaches)]


def _missing_speech(words: Sequence[Word], speech: Sequence[Span]) -> str | None:
    missed, spoken = _missed(words, speech), _length(speech)
    if (lost := sum(map(_length, missed))) > max(_MOST_UNCOVERED * spoken, _TOO_SHORT_TO_JUDGE):
        return f"covers only {1 - lost / spoken:.0%} of the speech"
    if _length(longest := max(missed, key=_length, default=[])) > _LONGEST_GAP:
        return f"has no words for the speech {list_spans([(longest[0][0], longest[-1][1])])}"
    return None


def _reaches(words: Sequence[Word]) -> Iterator[Span]:
    """The time that each word accounts for. A few words spread over a long cue do not fill it."""
    for word in words:
        if word.start is not None:
            end = min(word.end or word.start, word.start + _LONGEST_WORD)
            yield word.start - _REACH, end + _REACH


def _gaps(stretches: Sequence[Span]) -> Iterator[Span]:
    covered = -math.inf
    for start, end in stretches:
        if start > covered:
            yield covered, start
        covered = max(covered, end)
    yield covered, math.inf


def _within(speech: Sequence[Span], first: int, start: Seconds, end: Seconds) -> list[Span]:
    last = bisect(speech, (end, end), first)
    return [(max(onset, start), min(offset, end)) for onset, offset in speech[first:last]]


def _length(stretches: Sequence[Span]) -> Seconds:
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
