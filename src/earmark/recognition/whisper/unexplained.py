"""Speech that an English-only Whisper's words do not account for, and putting a foreign turn in its place."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from earmark.audio.activity import deepest_pause
from earmark.audio.frames import STEP, Run, frames_in
from earmark.audio.windows import Window
from earmark.core.records import Word, time_span
from earmark.core.types import Seconds
from earmark.recognition.protocol import Passage

_LETTER: Seconds = 0.1  # The speech that a surely heard letter accounts for. Few people are slower.
_LETTERS_A_DIGIT = 3
_SURE_WORD = 0.9
_MOST_LOST = 1  # Different sure words, in a splice. The two models may spell one differently.
_PAUSE_REACH = frames_in(0.4)


class Unexplained(NamedTuple):
    seconds: Seconds
    frames: Run


def least_explained(window: Window, passages: Sequence[Passage]) -> Unexplained:
    """The stretch with the most speech beyond what its sure words account for.

    An English-only model passes over another language, or writes English for it with little confidence.
    """
    surplus = (window.activity.speech & window.activity.loud) * STEP
    for word in (word for passage in passages for word in passage.words):
        first, stop = (frames_in((time or 0.0) - window.start) for time in (word.start, word.end))
        letters = sum(_LETTERS_A_DIGIT if letter.isdigit() else letter.isalpha() for letter in word.text)
        surplus[first:stop] -= _LETTER * letters * (word.confidence or 0.0) ** 2 / max(stop - first, 1)
    total = np.r_[0, np.cumsum(surplus)]
    rise = total - np.minimum.accumulate(total)
    stop = int(rise.argmax())
    first = stop - int(total[stop::-1].argmin())
    return Unexplained(float(rise[stop]), (first, stop))


def from_pause_to_pause(window: Window, frames: Run) -> Run:
    level = window.activity.level
    first, last = (
        deepest_pause(level, max(edge - _PAUSE_REACH, 0), min(edge + _PAUSE_REACH, len(level)))
        for edge in frames
    )
    return first, last + 1


def spliced(english: list[Passage], turn: Sequence[Passage]) -> list[Passage]:
    """The turn takes the place of the words within it, unless it lacks some that were surely said."""
    start, end = turn[0].start, turn[-1].end
    middles = [(sum(time_span(word)) / 2, word) for passage in english for word in passage.words]
    earlier = [replace(w, end=min(w.end or 0.0, start)) for middle, w in middles if middle < start]
    within = [word for middle, word in middles if start <= middle <= end]
    later = [replace(w, start=max(w.start or 0.0, end)) for middle, w in middles if middle > end]
    in_turn = {_letters(word) for passage in turn for word in passage.words}
    lost = [word for word in within if _letters(word) not in in_turn]
    if len({word.text for word in lost if (word.confidence or 0.0) >= _SURE_WORD}) > _MOST_LOST:
        return english
    if len(within) == 1 and lost and later:
        # Where the twin passes over a turn, it times the next word too early.
        cut = sum(time_span(later[0])) / 2
        later[:1] = replace(within[0], start=later[0].start, end=cut), replace(later[0], start=cut)
    before = [replace(english[0], end=start, words=tuple(earlier))] if earlier else []
    after = [replace(english[-1], start=end, words=tuple(later))] if later else []
    return [*before, *turn, *after]


def _letters(word: Word) -> str:
    return "".join(filter(str.isalnum, word.text.lower()))
