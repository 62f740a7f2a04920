"""How often a corpus has each word and each pair of neighbours: a small bigram model.

It counts words as they are spelt, across punctuation; the lexicon counts stems within a run. Each stored
table is keyed by its own hash, so the two can become one only when the models are trained again.
"""

from collections.abc import Iterable
from zlib import crc32

import numpy as np

from earmark.text.arrays import Array
from earmark.text.hashing import shorten

_COUNT_BITS = np.uint32(31)
_STEPS = 2
"""The low five bits of an entry hold this many times the logarithm of its count; the rest is its hash."""


def hash_forms(forms: Iterable[str]) -> Array:
    return np.fromiter((crc32(form.encode(errors="replace")) for form in forms), np.uint32)


def hash_pairs(first: Array, second: Array) -> Array:
    mixed = (first.astype(np.uint64) << np.uint64(32) | second) * np.uint64(0x9E3779B97F4A7C15)
    return shorten(mixed)


def pack(hashes: Array, counts: Array) -> Array:
    steps = np.minimum(np.round(_STEPS * np.log(counts)), _COUNT_BITS).astype(np.uint32)
    table: Array = np.unique(hashes & ~_COUNT_BITS | steps)
    return table


def log_counts(table: Array, hashes: Array) -> Array:
    """0 for what the corpus seldom has."""
    entries = table[np.searchsorted(table, hashes | _COUNT_BITS, side="right") - 1]
    return np.where((entries ^ hashes) <= _COUNT_BITS, (entries & _COUNT_BITS) / _STEPS, 0.0)
