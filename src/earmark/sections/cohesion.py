"""How well a stretch of speech holds together, judged by the words that it repeats.

After Eisenstein and Barzilay's Bayesian topic segmentation: a section draws its words from a
Dirichlet-multinomial, under which a word once said is likely to be said again. Scores are log likelihood
ratios, in nats, against drawing every word from the prior.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from earmark.text.arrays import Floats, Indexes, occurrences, prefix_sums

RunScores: TypeAlias = NDArray[np.float32]
"""Entry [last, extra] scores blocks `last - extra` to `last` as one section."""

VOCABULARY = 4000
MEMORY = 40
"""A word is paired with this many of its earlier uses, which keeps the work linear."""


@dataclass(frozen=True, slots=True)
class Uses:
    """Uses of words, in spoken order."""

    keys: Indexes
    """A number for each stem."""
    places: Indexes
    """Indexes in the transcript's words."""
    frequencies: Floats
    """Of each use's stem, in the whole recording."""


@dataclass(frozen=True, slots=True)
class Prior:
    weight: float
    """How many words a section must hold before its own counts weigh as much as the prior."""
    evenness: float
    """The share that ignores frequency, so that a recording's commonest topic words still count."""

    def counts(self, frequencies: Floats) -> Floats:
        return self.weight * ((1 - self.evenness) * frequencies + self.evenness / VOCABULARY)

    def dilution(self, length: int) -> Floats:
        """What the first 0 to `length` words of a section cost, whether or not they repeat."""
        return prefix_sums(np.log1p(np.arange(length) / self.weight))


def run_scores(uses: Uses, prior: Prior, block_starts: Indexes, reach: int) -> RunScores:
    """Score every run of up to `reach` blocks. A run from before the start scores minus infinity."""
    starts = np.searchsorted(uses.places, block_starts)
    ends = np.append(starts[1:], len(uses.keys))
    dilution = prior.dilution(len(uses.keys))
    scores = _repeats(uses, prior, block_starts, reach)
    running = np.zeros(reach + 1)
    for last, row in enumerate(scores):
        running[1:] = running[:-1] + row
        known = min(last + 1, reach)
        row[:known] = running[1 : known + 1] - dilution[ends[last] - starts[last::-1][:known]]
        row[known:] = -np.inf
    return scores


def cut_scores(uses: Uses, prior: Prior, span: tuple[int, int], cuts: Indexes) -> Floats:
    """Score the words of `span` as two sections, for each word in `cuts` that might start the second."""
    inside = slice(*np.searchsorted(uses.places, span))
    keys, counts = uses.keys[inside], prior.counts(uses.frequencies[inside])
    # For each use, how many of the same stem come before it, and how many after.
    order, earlier = np.argsort(keys, kind="stable"), np.empty(len(keys))
    earlier[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    later = occurrences(keys) - 1 - earlier
    dilution = prior.dilution(len(keys))
    before = prefix_sums(np.log1p(earlier / counts)) - dilution
    after = prefix_sums(np.log1p(later / counts)[::-1]) - dilution
    return (before + after[::-1])[np.searchsorted(uses.places[inside], cuts)]


def _repeats(uses: Uses, prior: Prior, block_starts: Indexes, reach: int) -> RunScores:
    """Entry [block, extra] is what the block's words gain from a section begun `extra` blocks before."""
    order = np.argsort(uses.keys, kind="stable")
    keys, counts = uses.keys[order], prior.counts(uses.frequencies[order])
    blocks = np.searchsorted(block_starts, uses.places[order], side="right") - 1
    words = np.arange(len(keys))
    earlier = words - np.searchsorted(keys, keys)
    gains = np.zeros(len(block_starts) * reach, dtype=np.float32)
    for back in range(1, MEMORY + 1):
        words = words[earlier[words] >= back]
        lag = blocks[words] - blocks[words - back]
        words, lag = words[lag < reach], lag[lag < reach]
        gain = np.log1p(1 / (counts[words] + back - 1)).astype(np.float32)
        np.add.at(gains, blocks[words] * reach + lag, gain)
    table = gains.reshape(-1, reach)
    return np.cumsum(table, axis=1, out=table)
