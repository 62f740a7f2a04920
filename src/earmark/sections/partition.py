"""The best way to cut a row of blocks into runs, by dynamic programming.

Both functions give the first block of each run.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.sections.cohesion import RunScores
from earmark.text.arrays import Floats


def best_partition(scores: RunScores, bonuses: Floats) -> list[int]:
    """Cut into as many runs as pay for themselves; a run gains the bonus of its first block."""
    block_count, reach = scores.shape
    # Held back to front, so that each step reads one contiguous slice.
    opening = np.full(block_count + reach, -np.inf)
    extras, best = [], 0.0
    for last, bonus in enumerate(bonuses.tolist()):
        place = block_count - 1 - last
        opening[place] = best + bonus
        totals = opening[place : place + reach] + scores[last]
        extras.append(int(totals.argmax()))
        best = totals[extras[-1]]
    firsts = [block_count]
    while firsts[-1] > 0:
        firsts.append(firsts[-1] - 1 - extras[firsts[-1] - 1])
    return firsts[:0:-1]


def best_partition_into(count: int, scores: RunScores, bonuses: Floats) -> list[int]:
    """Cut into exactly `count` runs, which must be enough to cover the blocks and no more than they."""
    block_count, reach = scores.shape
    before = np.full(block_count, -np.inf)
    before[0] = 0.0
    extras = []
    for _ in range(count):
        opening = np.concatenate((np.full(reach - 1, -np.inf), before + bonuses))
        totals = sliding_window_view(opening, reach)[:, ::-1] + scores
        extras.append(totals.argmax(axis=1))
        before = np.concatenate(([-np.inf], totals[np.arange(block_count), extras[-1]][:-1]))
    firsts = [block_count]
    for chosen in reversed(extras):
        firsts.append(firsts[-1] - 1 - int(chosen[firsts[-1] - 1]))
    return firsts[:0:-1]
