"""Whisper as a `Recogniser`: a greedy pass, checked against the sound and mended where it failed."""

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
_LEAST_TO_SPLIT = 200
_QUIETEST_PEAK = 0.1
DEBUG = None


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
        self, samples: Samples, activity: Activity, language: str | None, retries: int
    ) -> tuple[list[Spoken], str]:
        frames = len(activity.loud)
        draft = self._engine.run(samples, write_down(self._spec, language, frames))
        words = timed_words(self._spec, draft, activity)
        if DEBUG:
            DEBUG(draft, words, retries, frames)
        if not _is_speech(draft, is_retry=retries < _RETRIES):
            words = []
        if not retries:
            return words, draft.language
        if (draft.looped or (not words and retries == _RETRIES)) and frames >= _LEAST_TO_SPLIT:
            # The text cannot be trusted, or music has hidden any speech. Halves seldom fail the same way.
            middle = deepest_pause(activity.level, frames // 3, 2 * frames // 3)
            words, gaps = [], [(0, middle), (middle, frames)]
        else:
            gaps = _gaps(words, activity)
        for first, last in gaps:
            part = Activity(
                activity.level[first:last], activity.audible[first:last], activity.loud[first:last]
            )
            # Without words there is no telling the language.
            known = draft.language if words else language
            more, heard_in = self._hear(samples[first * HOP : last * HOP], part, known, retries - 1)
            draft = replace(draft, language=heard_in)
            words += [replace(word, start=word.start + first, end=word.end + first) for word in more]
        return sorted(words, key=lambda word: word.start), draft.language


def _is_speech(draft: Draft, *, is_retry: bool) -> bool:
    """Whisper always writes something. On music and noise it doubts both the speech and its own words."""
    if not draft.tokens:
        return False
    sureness = math.exp(np.log(np.array(draft.confidences) + 1e-9).mean())
    return sureness > draft.no_speech * 0.9 + (0.3 if is_retry else 0.0)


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
