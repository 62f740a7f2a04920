"""A transcript as tokens: what was said, less fillers, stutters and a stuck recogniser's loops."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from earmark.records import Transcript, Word
from earmark.text.detection import detect_language
from earmark.text.languages import Language, language_for
from earmark.text.loops import outside_loops
from earmark.text.pieces import Piece, ends_sentence, split_word
from earmark.text.unspaced import UNSPACED, split_unspaced

PAUSE = 0.7
"""Seconds between words that end a phrase where there is no punctuation to go by."""
SILENCE = 2.0
"""Seconds between words that end any phrase."""
_NEARBY = 20
_MARKS = tuple(".,;:!?。，、！？")
_NEVER_ACRONYMS = frozenset({"ok", "okay", "am", "the", "and", "not", "very", "yes", "no"})


class Token(NamedTuple):
    text: str
    """As written, with no clinging punctuation."""
    key: str
    """The case-folded stem. A name that spells a stop word, such as "WHO" or "Go", keeps its capitals."""
    word: int
    """The index in `transcript.words`."""
    is_stop: bool
    ends_run: bool
    """Punctuation, a pause, a change of speaker or a break follows, so no phrase runs on."""
    ends_sentence: bool
    last_word: int
    """The same as `word`, except where a recogniser cut a Chinese or Japanese word in two."""
    glued: bool
    """No space parts it from the token before."""


def tokenize(transcript: Transcript, *, pause: float = PAUSE) -> list[Token]:
    words = transcript.words
    language = language_for(transcript.language or detect_language(transcript))
    breaks = _breaks(words, pause)
    if language.list_code in UNSPACED:
        placed = list(split_unspaced(words, breaks, language))
    else:
        placed = []
        for index, word in enumerate(words):
            pieces = split_word(word.text, language)
            for piece in pieces:
                placed.append((piece, index, index))
            if not pieces and placed and word.text.strip():
                last, start, end = placed[-1]
                final = last.ends_sentence or ends_sentence(word.text)
                placed[-1] = (last._replace(marked_after=True, ends_sentence=final), start, end)
    return _tokens(placed, breaks, language)


def punctuated(words: Sequence[Word]) -> list[bool]:
    """For each word, whether its stretch has punctuation: a recogniser may leave it out for minutes."""
    marks = [0, *accumulate(word.text.endswith(_MARKS) for word in words)]
    return [
        marks[min(at + _NEARBY, len(words))] - marks[max(at - _NEARBY, 0)] >= 2 for at in range(len(words))
    ]


def _breaks(words: Sequence[Word], pause: float) -> list[bool]:
    # Among punctuation, an unmarked pause is mostly a hesitation.
    has_times = any(word.end is not None for word in words)
    marked = punctuated(words) if has_times else []
    return [
        word.break_after
        or word.speaker != following.speaker
        or (
            word.end is not None
            and following.start is not None
            and following.start - word.end >= (SILENCE if marked[at] else pause)
        )
        for at, (word, following) in enumerate(pairwise(words))
    ] + [True]


def _tokens(
    placed: Sequence[tuple[Piece, int, int]], breaks: Sequence[bool], language: Language
) -> list[Token]:
    kept = outside_loops([piece.folded for piece, _, _ in placed])
    capitals = [piece.text.isupper() for piece, _, _ in placed]
    shouted = sum(capitals) > 0.7 * len(placed) and len(placed) > 3
    tokens: list[Token] = []
    for index, (piece, first, last) in enumerate(placed):
        text, folded, key, is_stop, _, ends_run, final, glued = piece
        following, next_word, _ = placed[index + 1] if index + 1 < len(placed) else (None, last + 1, 0)
        if following is None or following.marked_before or (next_word != last and breaks[last]):
            ends_run = True
        acronym = capitals[index] and len(text) > 1 and not shouted
        if acronym and (is_stop or folded in language.fillers):
            among_capitals = index > 0 and sum(capitals[index - 1 : index + 2]) == 3
            acronym = not among_capitals and folded not in _NEVER_ACRONYMS and text.replace(".", "").isalpha()
            if acronym:
                key, is_stop = text.replace(".", ""), False
        elif folded in language.names and text.istitle() and tokens and not tokens[-1].ends_run:
            key, is_stop = text, False
        # A word said twice is a stumble, unless it is a name such as "Bora Bora".
        stumble = following is not None and following.text == folded and not ends_run and not glued
        if kept[index] and not stumble and (acronym or folded not in language.fillers):
            tokens.append(Token(text, key, first, is_stop, ends_run, final, last, glued))
        elif tokens and (ends_run or not kept[index]):
            tokens[-1] = tokens[-1]._replace(ends_run=True, ends_sentence=final or tokens[-1].ends_sentence)
    return tokens
