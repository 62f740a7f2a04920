"""A multilingual Whisper and its English-only twin, which makes fewer errors, as one recogniser.

Encoding every window with both would cost half as much again. So the twin hears first wherever English is
expected, and the other is asked only about speech that those words do not account for.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from earmark.audio import Samples
from earmark.audio.activity import deepest_pause
from earmark.audio.frames import STEP, Run, frames_in
from earmark.audio.windows import Window
from earmark.core.records import Transcript, Word, time_span
from earmark.core.types import Seconds
from earmark.recognition.protocol import Passage, as_transcript
from earmark.recognition.whisper.recogniser import Whisper
from earmark.recognition.whisper.thinning import FOR_WORDS
from earmark.text import language_for

_LETTER: Seconds = 0.1  # The speech that a surely heard letter accounts for. Few people are slower.
_LETTERS_A_DIGIT = 3
_DOUBTFUL: Seconds = 1.0
_VERY_DOUBTFUL: Seconds = 3.0
_LIKELY = 0.5
_SURE = 0.75
_SURE_WORD = 0.9
_MOST_LOST = 1  # Different sure words, in a splice. The two models may spell one differently.
_PAUSE_REACH = frames_in(0.4)
_SAMPLE = frames_in(6)


class Pair:
    uses_vocabulary = False

    def __init__(self, name: str, multilingual: Whisper, english: Whisper) -> None:
        self.name = name
        self.fingerprint = multilingual.fingerprint + english.fingerprint
        self.concurrency = english.concurrency
        self._multilingual, self._english = multilingual, english

    def specialist(self, language: str | None) -> Whisper:
        return self._english if language and language_for(language).code == "en" else self._multilingual

    def recognise(self, samples: Samples, language: str | None, vocabulary: Sequence[str] = ()) -> Transcript:
        passages = self.passages(Window.of(0.0, samples), language) if len(samples) else []
        return as_transcript(passages, language)

    def rescore(self, samples: Samples, texts: Sequence[str], language: str) -> Sequence[float]:
        return self.specialist(language).rescore(samples, texts, language)

    def get_ready(self, language: str | None) -> None:
        self.specialist(language or "en").get_ready()

    def expect(self, window: Window) -> str:
        """An accent can mislead in a short sample, so another language is checked on the whole."""
        first = int(window.activity.clear_speech.argmax())
        guess = self._multilingual.guess(window.between(first, first + _SAMPLE))
        if guess.language == "en" or guess.probability < _LIKELY:
            return "en"
        return self._multilingual.guess(window, FOR_WORDS).language

    def passages(
        self, window: Window, language: str | None, vocabulary: Sequence[str] = (), expected: str = "en"
    ) -> list[Passage]:
        """A window in which the multilingual model finds another language is its, unless it does worse."""
        if language:
            return self.specialist(language).passages(window, language)
        if expected != "en" and (others := self._multilingual.passages_unless("en", window)) is not None:
            return others
        return self._checked(window, self._english.passages(window, "en"), is_unasked=expected == "en")

    def _checked(self, window: Window, passages: list[Passage], *, is_unasked: bool) -> list[Passage]:
        """The twin's words, unless what they leave unexplained is in another language.

        `is_unasked` says that the multilingual model has not yet taken the whole window for English.
        """
        unexplained = _least_explained(window, passages)
        if unexplained.seconds < _DOUBTFUL:
            return passages

        def is_better(others: Sequence[Passage]) -> bool:
            """One foreign turn can lead Whisper to drop or translate the English around it."""
            is_worse = _least_explained(window, others).seconds > unexplained.seconds + _DOUBTFUL
            return _has_foreign(others) and not (is_worse and any(p.confidence >= _SURE for p in passages))

        # A turn that the first step misses shows as a gap among the words, so these are asked for too.
        is_gap = unexplained.seconds >= _VERY_DOUBTFUL
        if is_gap and is_better(others := self._multilingual.passages(window, None)):
            return others
        stretch = window.between(*_from_pause_to_pause(window, unexplained.frames))
        guess = self._multilingual.guess(stretch)
        if guess.language == "en" and guess.probability >= _SURE:
            return passages
        whole = self._multilingual.passages_unless("en", window) if is_unasked and not is_gap else None
        if whole and is_better(whole):
            return whole
        # The English around a short turn hides it, so it is heard alone.
        turn = self._multilingual.passages_unless("en", stretch) if guess.probability >= _SURE else None
        if turn and _has_foreign(turn) and _least_explained(stretch, turn).seconds < unexplained.seconds:
            return _spliced(passages, turn)
        return passages


class _Unexplained(NamedTuple):
    seconds: Seconds
    frames: Run


def _least_explained(window: Window, passages: Sequence[Passage]) -> _Unexplained:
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
    return _Unexplained(float(rise[stop]), (first, stop))


def _from_pause_to_pause(window: Window, frames: Run) -> Run:
    level = window.activity.level
    first, last = (
        deepest_pause(level, max(edge - _PAUSE_REACH, 0), min(edge + _PAUSE_REACH, len(level)))
        for edge in frames
    )
    return first, last + 1


def _has_foreign(passages: Sequence[Passage]) -> bool:
    return any(passage.language != "en" for passage in passages)


def _spliced(english: list[Passage], turn: Sequence[Passage]) -> list[Passage]:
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
