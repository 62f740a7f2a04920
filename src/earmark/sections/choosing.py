"""From the chance of a border at each word to a set of borders."""

import heapq
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from earmark.text.arrays import Floats, prefix_sums

TOLERANCE = 30.0
"""A border so many seconds from where a person would put it is as good."""
SHORTEST = 45.0
"""A section, in seconds, unless more are asked for than would fit."""
ROOM = 20.0
"""A border that leaves a section of so many seconds loses half its worth."""
EXACTNESS = 0.15
"""How far a word's own chance counts, beside that of its neighbourhood."""
SNAP = 10.0
"""A border moves so many seconds to a likelier word."""
FEWEST_CHAPTERS, LONG_ENOUGH = 3, 600.0
"""YouTube shows no fewer, and a recording of so many seconds gets them."""
CLIP_SECONDS, CLIP_CHANCES = (240.0, LONG_ENOUGH, 1200.0), (1.0, 0.55, 0.15)
"""How sure a border must be at least, by the length of the recording."""


class Cut(NamedTuple):
    word: int
    chance: float
    """That a person would put a border within `TOLERANCE` of it."""
    shorter_side: float
    """In seconds."""


def likeliest(chances: Floats, times: Floats) -> list[int]:
    """The borders with the best expected F1. `times` holds each word's start, and then the end of all."""
    least = np.interp(times[-1], CLIP_SECONDS, CLIP_CHANCES)
    expected, hits = chances.sum(), 0.0
    borders: list[int] = []
    for cut in _cuts(chances, times, SHORTEST, ROOM):
        # One more border raises the expected F1 while its chance is above half of that.
        if cut.shorter_side < SHORTEST or cut.chance <= max(least, hits / (len(borders) + expected + 1e-9)):
            break
        borders.append(cut.word)
        hits += cut.chance
    if times[-1] >= LONG_ENOUGH and len(borders) + 1 < FEWEST_CHAPTERS:
        cuts = _cuts_into(FEWEST_CHAPTERS, chances, times)
        borders = [cut.word for cut in cuts if cut.shorter_side >= SHORTEST]
    return sorted(borders)


def exactly(count: int, chances: Floats, times: Floats) -> list[int]:
    """The borders of so many sections, or of one for each word. Where little is known, they come out even."""
    return sorted(cut.word for cut in _cuts_into(count, chances, times))


def _cuts_into(count: int, chances: Floats, times: Floats) -> Iterator[Cut]:
    mean = times[-1] / count
    return islice(_cuts(chances, times, min(SHORTEST, mean / 3), mean), count - 1)


def _cuts(chances: Floats, times: Floats, shortest: float, room: float) -> Iterator[Cut]:
    """Each is the best way to cut one of the parts that those before it have left."""
    sums, starts = prefix_sums(chances), times[:-1]
    reached = (sums[np.searchsorted(starts, starts + reach)] for reach in (TOLERANCE, -TOLERANCE))
    nearby = np.minimum(np.subtract(*reached), 1)
    log_chances = np.log(chances + 1e-30)
    worth = np.log(nearby + 1e-6) + EXACTNESS * log_chances
    parts: list[tuple[float, int, int, Cut]] = []

    def add_part(first: int, stop: int) -> None:
        if stop - first > 1:
            inner = slice(first + 1, stop)
            sides = np.minimum(times[inner] - times[first], times[stop] - times[inner]) + 1e-6
            gains = worth[inner] - np.log1p(room / sides) - 100 * (sides < shortest)
            best = int(gains.argmax())
            # A chapter should open on the very sentence, which is often a little off the middle.
            is_near = np.abs(times[inner] - times[inner][best]) <= SNAP
            is_near &= sides >= min(shortest, sides[best])
            exact = int(np.where(is_near, gains + log_chances[inner], -np.inf).argmax())
            cut = Cut(first + 1 + exact, nearby[inner][best], sides[exact])
            heapq.heappush(parts, (-gains[best], first, stop, cut))

    add_part(0, len(chances))
    while parts:
        _, first, stop, cut = heapq.heappop(parts)
        yield cut
        add_part(first, cut.word)
        add_part(cut.word, stop)
