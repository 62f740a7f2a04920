"""The English word statistics from the corpus. A trained ranker carries its own copy."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from earmark.text.arrays import Array
from earmark.text.hashing import find, hash_words, shorten
from earmark.text.tagger import endings, tag_probabilities

SHIPPED_LEXICON = Path(__file__).parent.parent / "data" / "lexicon-en.npz"
PHRASE_COLUMNS = ("written", "spoken", "bursts", "opens", "closes", "after_article", "capitalised")
LOG_STEPS = 16
"""Counts are stored as this many times their logarithm."""


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Tables of bytes, each beside the sorted hashes of its rows."""

    word_keys: Array
    word_zipf: Array
    word_tags: Array
    tag_pairs: Array
    phrase_keys: Array
    phrases: Array
    vector_keys: Array
    vectors: Array

    def zipf(self, words: Sequence[str]) -> Array:
        """The logarithm to base ten of each word's count in a billion words."""
        return _rows(self.word_keys, self.word_zipf, hash_words(words)[:, 0]) / 25

    def usage(self, hashes: Array) -> Array:
        """`PHRASE_COLUMNS` for each phrase; zeros for one that the corpus rarely has."""
        return _rows(self.phrase_keys, self.phrases, hashes)

    def meanings(self, hashes: Array) -> Array:
        """A unit vector for each stem; zeros for an unknown one."""
        return _rows(self.vector_keys, self.vectors, hashes) / 127

    def tags(self, words: Sequence[str], sequence: Array, ends_run: Array) -> Array:
        """Tag probabilities for a text, given as a `sequence` of indices into its distinct `words`."""
        rows = self._find_words(words)
        for unknown in np.flatnonzero(rows < 0).tolist():
            guesses = self._find_words([*endings(words[unknown]), ""])
            rows[unknown] = guesses[guesses >= 0][0]
        prior = self.tag_pairs.sum(axis=(0, 1))
        likelihoods = (self.word_tags[rows].astype(np.float32) ** 2 + 0.1) * (prior.min() / prior)
        transitions = (self.tag_pairs + 1) / (self.tag_pairs + 1).sum(axis=(0, 2))[:, None]
        return tag_probabilities(likelihoods, sequence, ends_run, transitions)

    def _find_words(self, words: Sequence[str]) -> Array:
        return find(self.word_keys, shorten(hash_words(words)[:, 0]))


@cache
def shipped_lexicon() -> Lexicon:
    with np.load(SHIPPED_LEXICON) as arrays:
        return Lexicon(**arrays)


def _rows(keys: Array, table: Array, hashes: Array) -> Array:
    places = find(keys, shorten(hashes))
    rows: Array = table[places].astype(np.float32)
    rows[places < 0] = 0
    return rows
