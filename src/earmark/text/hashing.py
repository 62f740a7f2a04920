"""Numbers that stand for words and phrases, so that NumPy can count them and look them up."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from earmark.text.arrays import Array

_BASE = 0x9E3779B97F4A7C15
_MASK = (1 << 64) - 1


def hash_words(words: Iterable[str]) -> Array:
    """One row a word: its hash, and the factor that makes room for it after another word."""
    return np.array([_hash(word) for word in words], dtype=np.uint64).reshape(-1, 2)


def hash_spans(words: Array, starts: Array, length: int) -> Array:
    """The hash of `length` words from each start. Spaces and hyphens don't count: "Open BSD" is "OpenBSD"."""
    hashes: Array = words[starts, 0]
    for offset in range(1, length):
        hashes = hashes * words[starts + offset, 1] + words[starts + offset, 0]
    return hashes


def shorten(hashes: Array) -> Array:
    """The 32 bits that stored tables keep."""
    return (hashes >> np.uint64(32)).astype(np.uint32)


def find(table: Array, values: Array) -> Array:
    """The place of each value in a sorted table, or -1."""
    if not len(table):
        return np.full(len(values), -1)
    places = np.minimum(np.searchsorted(table, values), len(table) - 1)
    return np.where(table[places] == values, places, -1)


@lru_cache(maxsize=1 << 16)
def _hash(word: str) -> tuple[int, int]:
    value, factor = 0, 1
    for letter in word.replace("-", ""):
        value = (value + ord(letter)) * _BASE & _MASK
        factor = factor * _BASE & _MASK
    return value, factor
