"""The places where a section might begin, and sums over the speech around them."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.text import TextView
from earmark.text.arrays import Array, Flags, Indexes, prefix_sums

_LONGEST_SENTENCE, _PIECE = 60, 20
"""In tokens. Where there is no punctuation or pause to go by, longer stretches are cut into pieces."""


@dataclass(frozen=True)
class Gaps:
    """One before each sentence."""

    edges: Indexes
    """The first token of each sentence, and then the number of tokens."""
    speakers: Indexes
    """A number for whoever opens each sentence."""
    asks: Flags

    def __len__(self) -> int:
        return len(self.edges) - 1

    @property
    def starts(self) -> Indexes:
        return self.edges[:-1]

    @property
    def lengths(self) -> Indexes:
        return np.diff(self.edges)

    def reaching(self, tokens: int) -> Indexes:
        """For each gap, the first edge at least so many tokens ahead, or behind if they are negative."""
        if tokens < 0:
            return np.maximum(np.searchsorted(self.edges, self.starts + tokens, "right") - 1, 0)
        return np.minimum(np.searchsorted(self.edges, self.starts + tokens), len(self))

    def total(self, values: Array, back: int, ahead: int) -> Array:
        """Of a value for each sentence, over those from `back` tokens before each gap to `ahead` after it."""
        sums = prefix_sums(values)
        totals: Array = sums[self.reaching(ahead)] - sums[self.reaching(-back)]
        return totals

    def mean(self, values: Array, back: int, ahead: int) -> Array:
        """Like `total`, with each sentence weighed by its length."""
        lengths = np.maximum(self.total(self.lengths, back, ahead), 1)
        means: Array = self.total(values * self.lengths, back, ahead) / lengths
        return means

    def in_each(self, values: Array) -> Array:
        """For each sentence, the sum of a value over its tokens."""
        return np.add.reduceat(values, self.starts, dtype=np.float32)


def read_gaps(view: TextView) -> Gaps:
    """Between the sentences of the encoder's reading."""
    return _gaps(view, view.reading.sentences.starts)


def written_gaps(view: TextView) -> Gaps:
    """By punctuation, paragraphs and turns, or else by pauses, in any language."""
    tokens = view.tokens
    parts_words = view.break_after | np.r_[view.speaker_changes, True]
    ends = tokens.ends_sentence | (tokens.ends_run & (parts_words | ~view.is_punctuated)[tokens.last_word])
    edges = np.r_[0, np.flatnonzero(ends[:-1]) + 1, len(tokens)]
    too_long = np.flatnonzero(np.diff(edges) > _LONGEST_SENTENCE)
    pieces = [np.arange(edges[at], edges[at + 1] - _PIECE // 2, _PIECE) for at in too_long.tolist()]
    return _gaps(view, np.unique(np.concatenate([edges, *pieces])))


def shifted(values: Array, steps: int) -> Array:
    """For each gap, the value so many gaps later; zero past either end."""
    return np.pad(values, abs(steps))[abs(steps) + steps :][: len(values)]


def highest_nearby(values: Array, back: int, ahead: int) -> Array:
    """From `back` gaps before each to `ahead` after it."""
    highest: Array = sliding_window_view(np.pad(values, (back, ahead), "edge"), back + ahead + 1).max(axis=1)
    return highest


def _gaps(view: TextView, edges: Indexes) -> Gaps:
    words, tokens = view.transcript.words, view.tokens
    numbers: dict[str | None, int] = {}
    speakers = [
        numbers.setdefault(words[at].speaker, len(numbers)) for at in tokens.word[edges[:-1]].tolist()
    ]
    endings = (words[at].text for at in tokens.last_word[edges[1:] - 1].tolist())
    return Gaps(edges, np.array(speakers), np.array([not set(text).isdisjoint("?？؟") for text in endings]))
