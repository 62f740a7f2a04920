"""How well each run of blocks holds together, judged by the words that it repeats.

After Eisenstein and Barzilay (2008), "Bayesian Unsupervised Topic Segmentation": a section draws its
words from a Dirichlet-multinomial, under which a word once said is likely to be said again.
"""

import numpy as np
from numpy.typing import NDArray

CONCENTRATION = 600.0
"""How many words a section must hold before its own counts weigh as much as the recording's."""
SPREAD = 0.5
"""The share of the prior that ignores frequency, so that a recording's own topic words still count."""
VOCABULARY = 4000
MEMORY = 40
"""A word is paired with this many of its earlier uses, which keeps the work linear."""


def cohesion(
    keys: NDArray[np.intp], blocks: NDArray[np.intp], block_count: int, reach: int
) -> NDArray[np.float32]:
    """Score every run of up to `reach` blocks, given each word's key and block in spoken order.

    Entry [last, extra] is the log likelihood ratio of blocks `last - extra` to `last` as one section.
    Runs that would start before the first block score minus infinity.
    """
    scores = _repeats(keys, blocks, block_count, reach)
    ends = np.cumsum(np.bincount(blocks, minlength=block_count))
    starts = np.concatenate(([0], ends[:-1]))
    dilution = np.concatenate(([0.0], np.cumsum(np.log1p(np.arange(len(keys)) / CONCENTRATION))))
    running = np.zeros(reach + 1)
    for last, row in enumerate(scores):
        running[1:] = running[:-1] + row
        known = min(last + 1, reach)
        row[:known] = running[1 : known + 1] - dilution[ends[last] - starts[last::-1][:known]]
        row[known:] = -np.inf
    return scores


def _repeats(
    keys: NDArray[np.intp], blocks: NDArray[np.intp], block_count: int, reach: int
) -> NDArray[np.float32]:
    """Entry [block, extra] is what the block's words gain from a section begun `extra` blocks before."""
    order = np.argsort(keys, kind="stable")
    keys, blocks = keys[order], blocks[order]
    frequency = np.bincount(keys)[keys] / max(len(keys), 1)
    prior = CONCENTRATION * ((1 - SPREAD) * frequency + SPREAD / VOCABULARY)
    earlier_uses = np.arange(len(keys)) - np.searchsorted(keys, keys)
    gains = np.zeros(block_count * reach, dtype=np.float32)
    words = np.arange(len(keys))
    for back in range(1, MEMORY + 1):
        words = words[earlier_uses[words] >= back]
        lag = blocks[words] - blocks[words - back]
        words, lag = words[lag < reach], lag[lag < reach]
        gain = np.log1p(1 / (prior[words] + back - 1)).astype(np.float32)
        np.add.at(gains, blocks[words] * reach + lag, gain)
    table = gains.reshape(block_count, reach)
    return np.cumsum(table, axis=1, out=table)
