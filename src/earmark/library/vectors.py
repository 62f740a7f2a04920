"""Meanings as compact rows, and back again.

A paragraph is what the encoder read at once, about ninety words. Its vector is kept twice: as signs, to scan
the whole library, and in four bits a number, to weigh the nearest closely. A sentence has only signs.
"""

import math
from typing import NamedTuple

import numpy as np

from earmark.core.meanings import Meanings
from earmark.library.rows import PASSAGE_WORDS
from earmark.text.arrays import Array, unit_vectors

_STEP = 0.335
"""Sixteen levels this many standard deviations apart lose least of a normal variable (Max, 1960)."""
_SHORTEST_SENTENCE = 4


class WholeRow(NamedTuple):
    encoder: str
    """Its version."""
    topic: bytes
    """The mean of the paragraphs, in four bits a number."""
    paragraph_of: bytes
    """For each passage, the number of the paragraph that holds its middle word."""
    signs: bytes
    """Of each paragraph."""


class ParagraphRow(NamedTuple):
    vector: bytes
    spans: bytes
    """The first word of each sentence that starts in it, and the word after its last."""
    signs: bytes
    """Of each sentence."""


class VectorRows(NamedTuple):
    whole: WholeRow
    paragraphs: list[ParagraphRow]

    @classmethod
    def empty(cls, encoder: str) -> "VectorRows":
        """For an item in which the encoder has nothing to read."""
        return cls(WholeRow(encoder, b"", b"", b""), [])


def vector_rows(meanings: Meanings) -> VectorRows:
    starts, paragraphs = meanings.passage_starts, meanings.passages.astype(np.float32)
    middles = np.minimum(np.arange(0, starts[-1], PASSAGE_WORDS) + PASSAGE_WORDS // 2, starts[-1] - 1)
    paragraph_of = np.searchsorted(starts[1:], middles, "right")
    topic = unit_vectors(np.diff(starts)[None] @ paragraphs)
    whole = WholeRow(
        meanings.encoder,
        _nibbles(topic).tobytes(),
        paragraph_of.astype("<u4").tobytes(),
        signs_of(paragraphs).tobytes(),
    )
    spans = np.stack([meanings.sentence_starts[:-1], meanings.sentence_starts[1:]], axis=1).astype("<u4")
    is_kept = (spans[:, 1] - spans[:, 0] >= _SHORTEST_SENTENCE) | (len(spans) == 1)
    spans, signs = spans[is_kept], signs_of(meanings.sentences[is_kept])
    cuts = np.searchsorted(spans[:, 0], starts[1:-1])
    columns = zip(_nibbles(paragraphs), np.split(spans, cuts), np.split(signs, cuts), strict=True)
    return VectorRows(whole, [ParagraphRow(*(cell.tobytes() for cell in row)) for row in columns])


def signs_of(vectors: Array) -> Array:
    return np.packbits(vectors > 0, axis=-1)


def from_nibbles(packed: bytes, dimensions: int) -> Array:
    pairs = np.frombuffer(packed, np.uint8).reshape(-1, dimensions // 2)
    return unit_vectors(np.hstack([pairs >> 4, pairs & 15]).astype(np.float32) - 7.5)


def likeness_to_signs(vector: Array, packed: bytes) -> Array:
    """An estimate of the cosine to each vector whose signs these are."""
    signs = np.unpackbits(np.frombuffer(packed, np.uint8)).reshape(-1, len(vector)).astype(np.float32)
    likeness: Array = (2 * (signs @ vector) - vector.sum()) * math.sqrt(math.pi / 2 / len(vector))
    return likeness


def likeness_of_signs(vector: Array, signs: Array) -> Array:
    """The same from the Hamming distance, which is rougher and far quicker."""
    import numkong

    found = numkong.cdist(signs_of(vector)[None], signs, metric="hamming", dtype="uint1", out_dtype="float32")
    angles = np.asarray(found).ravel() * np.float32(math.pi / len(vector))
    likeness: Array = np.cos(angles)
    return likeness


def _nibbles(vectors: Array) -> Array:
    levels = np.floor(vectors * (math.sqrt(vectors.shape[1]) / _STEP) + 8).clip(0, 15).astype(np.uint8)
    high, low = np.hsplit(levels, 2)
    packed: Array = high << 4 | low
    return packed
