"""Whisper as a `Recogniser`: one pass, checked against the sound and mended where it failed."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from earmark.audio import Samples
from earmark.audio.activity import HOP, Activity, deepest_pause, measure
from earmark.errors import OptionError
from earmark.recognition.whisper.biasing import bias
from earmark.recognition.whisper.engine import Engine, Script
from earmark.recognition.whisper.prepared import Prepared
from earmark.recognition.whisper.scripts import Draft, write_down
from earmark.recognition.whisper.spec import FRAME_SECONDS
from earmark.recognition.whisper.timing import Spoken, timed_words
from earmark.recognition.whisper.weighing import Scales, Speller, weigh_all
from earmark.records import Transcript, Word
from earmark.text import language_for

_RETRIES = 3
_SKIPPED_FRAMES = 60  # This much loud sound with no word in it is heard again.
_GAP_MARGIN = 0.25  # A stretch that was passed over once must be the more convincing.
_RUN = 6
_LEAST_FRAMES_A_WORD = 1.5
_LEAST_TO_SPLIT = 200
_QUIETEST_PEAK = 0.1


class Whisper:
    def __init__(self, name: str, prepared: Prepared, cores: int) -> None:
        self.name = name
        self.fingerprint = prepared.fingerprint
        self._spec = prepared.spec
        self._engine = Engine(prepared, cores)
        self.concurrency = self._engine.concurrency

    def recognise(self, samples: Samples, language: str | None, vocabulary: Sequence[str] = ()) -> Transcript:
        samples = _audible(samples)
        words, language = self._hear(samples, measure(samples), self._code(language), vocabulary, _RETRIES)
        return Transcript(tuple(words), language)

    def rescore(self, samples: Samples, texts: Sequence[str], language: str) -> Sequence[float]:
        tokens = [self._speller.tokens(text.split()) for text in texts]
        return self._engine.run(
            _audible(samples), weigh_all(self._spec, self._code(language) or "en", tokens)
        )

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self._spec)

    def _code(self, language: str | None) -> str | None:
        code = language and language_for(language).code
        if code and code not in (known := self._spec.languages or ["en"]):
            raise OptionError(
                f"model {self.name} has no language {language!r}; it has {', '.join(sorted(known))}"
            )
        return code

    def _hear(
        self,
        samples: Samples,
        activity: Activity,
        language: str | None,
        vocabulary: Sequence[str],
        retries: int,
        margin: float = 0.0,
    ) -> tuple[list[Word], str]:
        words, parts, heard_in = self._engine.run(
            samples, self._pass(activity, language, vocabulary, retries, margin)
        )
        margin = _GAP_MARGIN if words else margin
        for first, last in parts:
            more, heard_in = self._hear(
                samples[first * HOP : last * HOP],
                activity.between(first, last),
                heard_in if words else language,
                vocabulary,
                retries - 1,
                margin,
            )
            shift = first * FRAME_SECONDS
            words += [
                replace(word, start=(word.start or 0) + shift, end=(word.end or 0) + shift) for word in more
            ]
        return sorted(words, key=lambda word: word.start or 0), heard_in

    def _pass(
        self, activity: Activity, language: str | None, vocabulary: Sequence[str], retries: int, margin: float
    ) -> Script[tuple[list[Word], list[tuple[int, int]], str]]:
        """The words of one pass, the stretches of frames to hear again, and the language."""
        frames = len(activity.loud)
        draft = yield from write_down(self._spec, language, frames)
        spoken = timed_words(self._spec, draft, activity) if _is_speech(draft, margin) else []
        # A loop's text cannot be trusted, and music can hide speech. Halves seldom fail in the same way.
        crammed = _crammed(spoken)
        has_failed = (draft.looped or bool(crammed)) if spoken else retries == _RETRIES
        if retries and has_failed and frames >= _LEAST_TO_SPLIT:
            middle = deepest_pause(activity.level, frames // 3, 2 * frames // 3)
            return [], [(0, middle), (middle, frames)], draft.language
        spoken = [word for index, word in enumerate(spoken) if index not in crammed]
        words = [word.word() for word in spoken]
        if vocabulary:
            scales = Scales(self._spec, draft.language)
            words = yield from bias(words, vocabulary, language_for(draft.language), scales, self._speller)
        return words, _gaps(spoken, activity) if retries else [], draft.language


def _is_speech(draft: Draft, margin: float) -> bool:
    """Whisper always writes something. On music and noise it doubts both the speech and its own words."""
    if not draft.tokens:
        return False
    sureness = math.exp(np.log(np.array(draft.confidences) + 1e-9).mean())
    return sureness > 0.08 + 0.6 * draft.no_speech + margin


def _crammed(words: Sequence[Spoken]) -> set[int]:
    """Runs of words with too little sound to hold them: the model said something twice, or made it up."""
    return {
        index
        for first in range(len(words) - _RUN + 1)
        if words[first + _RUN - 1].start - words[first].start < _RUN * _LEAST_FRAMES_A_WORD
        for index in range(first, first + _RUN - 1)
    }


def _gaps(words: Sequence[Spoken], activity: Activity) -> list[tuple[int, int]]:
    """Stretches between the words that sound as if something was said in them."""
    frames = len(activity.loud)
    edges = [(0, 0), *((word.start, word.end) for word in words), (frames, frames)]
    return [
        (first, last)
        for (_, first), (last, _) in pairwise(edges)
        if words and last - first >= _SKIPPED_FRAMES and activity.loud[first:last].sum() >= _SKIPPED_FRAMES
    ]


def _audible(samples: Samples) -> Samples:
    """Whisper takes very quiet speech for silence."""
    peak = float(np.abs(samples).max(initial=0))
    return samples * np.float32(_QUIETEST_PEAK / peak) if 0 < peak < _QUIETEST_PEAK else samples
