"""A sentence encoder that the user names, for the languages that the shipped one does not know."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from earmark.core.errors import ModelError, needs_extra
from earmark.core.meanings import Meanings
from earmark.core.records import joined
from earmark.library.outline import even_pieces, outline_of
from earmark.library.rows import PASSAGE_WORDS
from earmark.system.cache import models
from earmark.text import TextView
from earmark.text.arrays import Array, prefix_sums, unit_vectors

_FORMAT = 1
"""Raise this when the graph changes."""
_MOST_PIECES = 254
_UNRELATED = (
    "Die Brücke wurde im letzten Winter gesperrt.",
    "Ma grand-mère ajoute toujours du miel à la pâte.",
    "El portero detuvo dos penaltis en la final.",
    "Центральный банк снова повысил ставку.",
    "这种鸟在秋天飞往南方。",
    "Il violino va accordato prima del concerto.",
)


class NamedEncoder:
    def __init__(self, folder: Path, version: str, threads: int) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 3
        self._session = onnxruntime.InferenceSession(
            folder / "encoder.onnx", options, ["CPUExecutionProvider"]
        )
        self._folder = folder
        self.version = version

    @cached_property
    def chance(self) -> float:
        """How alike it finds texts that have nothing in common."""
        vectors = np.array(list(map(self.vector, _UNRELATED)))
        return max(0.0, float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean()))

    def vector(self, text: str) -> Array:
        vector: Array = unit_vectors(self._outputs(self._pieces(text)).mean(axis=0, keepdims=True))[0]
        return vector

    def read(self, view: TextView) -> Meanings:
        """A sentence's meaning is the mean of its pieces, as they were read within their paragraph."""
        words = [word.text for word in view.transcript.words]
        written = pairwise([*outline_of(view, ()).sentences, len(words)])
        spans = list(chain.from_iterable(map(even_pieces, written)))
        pieces = [self._pieces(joined(words[first:stop])) for first, stop in spans]
        starts = np.array([*(first for first, _ in spans), len(words)])
        cuts = [*_paragraph_starts(starts, pieces), len(spans)]
        paragraphs, sentences = [], []
        for first, stop in pairwise(cuts):
            outputs = self._outputs(list(chain(*pieces[first:stop])))
            paragraphs.append(outputs.mean(axis=0))
            ends = 1 + prefix_sums(np.array(list(map(len, pieces[first:stop]))))
            sentences += [outputs[opening:end].sum(axis=0) for opening, end in pairwise(ends)]
        vectors = unit_vectors(np.array(paragraphs)), unit_vectors(np.array(sentences))
        return Meanings(self.version, starts[cuts], vectors[0], starts, vectors[1])

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        return Tokenizer.from_file(str(self._folder / "tokenizer.json")).compile()

    def _pieces(self, text: str) -> list[int]:
        plain = text.encode(errors="replace").decode()
        found = self._tokenizer.encode(plain, add_special_tokens=False, padding=None, truncation=None)
        return list(found.ids[:_MOST_PIECES])

    def _outputs(self, pieces: list[int]) -> Array:
        opening, closing = self._tokenizer.encode("", padding=None).ids
        (outputs,) = self._session.run(None, {"pieces": np.array([opening, *pieces, closing], np.int64)})
        return np.asarray(outputs)


@lru_cache(maxsize=1)
def load_encoder(name: str, threads: int = 1, *, fetch: bool = True) -> NamedEncoder:
    """Of a hub id or folder. Its graph is built once, and cached. Without `fetch`, nothing is downloaded."""
    with needs_extra("multilingual"):
        import tokenizers  # noqa: F401
    files = sorted(Path(name).glob("*.*"))
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    key = xxhash.xxh3_64_hexdigest(ascii(("encoder", _FORMAT, name, stamps)).encode())

    def prepared() -> Iterator[NamedEncoder]:
        for folder in models.folders(key):
            if manifest := models.read_manifest(folder):
                yield NamedEncoder(folder, manifest["version"], threads)

    if encoder := next(prepared(), None):
        return encoder
    from earmark.library.multilingual_graph import build, find_encoder

    source = find_encoder(name, fetch=fetch)
    with models.locked():
        if not (encoder := next(prepared(), None)):
            for stale in models.folders(key):
                models.remove(stale)
            build(name, source, key)
            encoder = next(prepared(), None)
    if encoder is None:
        raise ModelError(f"encoder {name} changed while it was being prepared")
    return encoder


def _paragraph_starts(starts: Array, pieces: Sequence[Sequence[int]]) -> Iterator[int]:
    """Among the sentences. A paragraph is at least a passage long, if its pieces allow."""
    first, size = 0, 0
    yield first
    for number, own in enumerate(pieces):
        if starts[number] - starts[first] >= PASSAGE_WORDS or size + len(own) > _MOST_PIECES:
            first, size = number, 0
            yield first
        size += len(own)
