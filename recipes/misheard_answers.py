"""Whisper's scores of texts against clips, kept so that a later run of a recipe need not ask again."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import xxhash

from earmark.audio import Samples
from earmark.recognition.whisper import load_whisper
from earmark.system.cache import speech


@dataclass(frozen=True)
class Remembering:
    """A `Rescorer`. Its answers lie in the cache of speech, which for a recipe is in its work folder."""

    model: str

    def rescore(self, samples: Samples, texts: Sequence[str], language: str) -> Sequence[float]:
        key = xxhash.xxh3_128_hexdigest(
            samples.tobytes() + json.dumps([self.model, language, texts]).encode()
        )
        if (known := speech.read(key)) is None:
            known = json.dumps(load_whisper(self.model, 1).rescore(samples, texts, language)).encode()
            speech.write(key, known)
        scores: list[float] = json.loads(known)
        return scores
