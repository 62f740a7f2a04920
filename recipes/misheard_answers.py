"""Whisper's scores of texts against clips, kept so that a later run of a recipe need not ask again."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import xxhash

from earmark.audio import Samples
from earmark.recognition.whisper import Whisper, load_whisper
from earmark.recognition.whisper.pair import Pair
from earmark.system.cache import speech


@dataclass(frozen=True)
class Remembering:
    """A `Rescorer`. Its answers lie in the cache of speech, which for a recipe is in its work folder."""

    model: str

    def rescore(self, samples: Samples, texts: Sequence[str], language: str) -> Sequence[float]:
        return self._answer(samples, texts, language, lambda: self._whisper.rescore(samples, texts, language))

    def rescore_prompted(
        self, samples: Samples, prompt: str, texts: Sequence[str], language: str
    ) -> Sequence[float]:
        asked = [f"{prompt}\n{text}" for text in texts]
        return self._answer(
            samples, asked, language, lambda: self._whisper.rescore_prompted(samples, prompt, texts, language)
        )

    @property
    def _whisper(self) -> Whisper | Pair:
        return load_whisper(self.model, 1)

    def _answer(
        self, samples: Samples, asked: Sequence[str], language: str, ask: Callable[[], Sequence[float]]
    ) -> Sequence[float]:
        key = xxhash.xxh3_128_hexdigest(
            samples.tobytes() + json.dumps([self.model, language, asked]).encode()
        )
        if (known := speech.read(key)) is None:
            known = json.dumps(ask()).encode()
            speech.write(key, known)
        scores: list[float] = json.loads(known)
        return scores
