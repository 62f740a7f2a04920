"""Small steps on arrays that hold a value for each word or token."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import count
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Indexes: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]
_Value = TypeVar("_Value", np.intp, np.bool_)

_BATCH = 4096


def batches(length: int) -> Iterator[slice]:
    """Slices that cover a length, each short enough for its work to stay in the processor's cache."""
    return (slice(start, min(start + _BATCH, length)) for start in range(0, length, _BATCH))


def first_seen(values: Iterable[Hashable]) -> Indexes:
    """Each value's index in `dict.fromkeys(values)`."""
    numbers: dict[Hashable, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, values), np.intp)


def preceding(values: NDArray[_Value], first: int) -> NDArray[_Value]:
    """For each place, the value before it."""
    return np.insert(values, 0, first)[:-1]


def following(values: NDArray[_Value], last: int) -> NDArray[_Value]:
    """For each place, the value after it."""
    return np.insert(values, len(values), last)[1:]


def spread(sizes: Indexes, rows: Indexes) -> tuple[Indexes, Indexes]:
    """Replace each of `rows` by the items of that row, where rows of these `sizes` lie end to end.

    Gives the index of each item, and the place in `rows` that it came from.
    """
    origins = np.repeat(np.arange(len(rows)), sizes[rows])
    shifts = np.cumsum(sizes)[rows] - np.cumsum(sizes[rows])
    return np.arange(len(origins)) + shifts[origins], origins
