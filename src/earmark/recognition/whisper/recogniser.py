"""Whisper as a `Recogniser`: one pass, checked against the sound and mended where it failed."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from earmark.audio import Samples
from earmark.audio.activity import HOP, Activity, deepest_pause, measure
from earmark.errors import OptionError
from earmark.recognition.whisper.engine import Engine
from earmark.recognition.whisper.prepared import Prepared
from earmark.recognition.whisper.scripts import Draft, weigh, write_down
from earmark.recognition.whisper.timing import Spoken, timed_words
from earmark.records import Transcript
from earmark.text import language_for

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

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
        self._prepared = prepared
        self._spec = prepared.spec
        self._engine = Engine(prepared, cores)
        self.concurrency = self._engine.concurrency

    def recognise(self, samples: Samples, language: str | None, vocabulary: Sequence[str] = ()) -> Transcript:
        samples = _audible(samples)
        spoken, language = self._hear(samples, measure(samples), self._code(language), _RETRIES)
        return Transcript(tuple(word.word() for word in spoken), language)

    def rescore(self, samples: Samples, texts: Sequence[str], language: str) -> Sequence[float]:
        tokens = [self._tokenizer.encode(f" {text}", add_special_tokens=False).ids for text in texts]
        return self._engine.run(_audible(samples), weigh(self._spec, self._code(language), tokens))

    @cached_property
    def _tokenizer(self) -> "CompiledTokenizer":
        from tokenizers import Tokenizer

        return Tokenizer.from_file(self._prepared.folder / "tokenizer.json").compile()

    def _code(self, language: str | None) -> str | None:
        code = language and language_for(language).code
        if code and code not in (known := self._spec.languages or ["en"]):
            raise OptionError(
                f"model {self.name} has no language {language!r}; it has {', '.join(sorted(known))}"
            )
        return code

    def _hear(
        self, samples: Samples, activity: Activity, language: str | None, retries: int, margin: float = 0.0
    ) -> tuple[list[Spoken], str]:
        frames = len(activity.loud)
        draft = self._engine.run(samples, write_down(self._spec, language, frames))
        words = timed_words(self._spec, draft, activity) if _is_speech(draft, margin) else []
        # A loop's text cannot be trusted, and music can hide speech. Halves seldom fail in the same way.
        crammed = _crammed(words)
        has_failed = (draft.looped or bool(crammed)) if words else retries == _RETRIES
        words = [word for index, word in enumerate(words) if index not in crammed]
        if not retries:
            parts = []
        elif has_failed and frames >= _LEAST_TO_SPLIT:
            middle = deepest_pause(activity.level, frames // 3, 2 * frames // 3)
            words, parts = [], [(0, middle), (middle, frames)]
        else:
            parts, margin = _gaps(words, activity), _GAP_MARGIN
        heard_in = draft.language
        for first, last in parts:
            more, heard_in = self._hear(
                samples[first * HOP : last * HOP],
                activity.between(first, last),
                heard_in if words else language,
                retries - 1,
                margin,
            )
            words += [replace(word, start=word.start + first, end=word.end + first) for word in more]
        return sorted(words, key=lambda word: word.start), heard_in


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
