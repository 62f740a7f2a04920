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
Floats: TypeAlias = NDArray[np.float64]
_Value = TypeVar("_Value", np.intp, np.bool_)

_BATCH = 4096


def batches(length: int) -> Iterator[slice]:
    """Slices that cover a length, each short enough for its work to stay in the processor's cache."""
    return (slice(start, min(start + _BATCH, length)) for start in range(0, length, _BATCH))


def first_seen(values: Iterable[Hashable]) -> Indexes:
    """Each value's index in `dict.fromkeys(values)`."""
    numbers: dict[Hashable, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, values), np.intp)


def occurrences(values: Array) -> Indexes:
    """For each place, how many places have its value."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[which]


def counts_within(labels: Array, places: Array, start: int, stop: int) -> Array:
    """For each place, how many with its label lie from `start` to just short of `stop` places after it."""
    # Laying each label's places on a line of its own turns counting neighbours into a search.
    laid_out = labels * (places.max() + 1 + stop - start) + places
    line = np.sort(laid_out)
    counts: Array = np.searchsorted(line, laid_out + stop) - np.searchsorted(line, laid_out + start)
    return counts


def unit_vectors(vectors: Array) -> Array:
    """Each row at length one, unless it is all zeros."""
    unit: Array = vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-6)[:, None]
    return unit


def logistic(logits: Array) -> Array:
    """From log-odds to probabilities."""
    probabilities: Array = np.exp(-np.logaddexp(0, -np.asarray(logits, float)))
    return probabilities


def descending(values: Array) -> Indexes:
    """The places of the values, highest first. Of equal ones, the earlier comes first."""
    return np.argsort(-values, kind="stable")


def places_in(chosen: Indexes, size: int) -> Indexes:
    """For each number below `size`, its place in `chosen`, or else the length of `chosen`."""
    places = np.full(size, len(chosen))
    places[chosen] = np.arange(len(chosen))
    return places


def prefix_sums(values: Array) -> Array:
    """`sums[stop] - sums[start]` is the sum of `values[start:stop]`."""
    return np.cumsum(np.r_[0, values])


def window_sums(values: Floats, reach: int) -> Floats:
    """For each place, the sum from `reach` places before it to just short of `reach` places after."""
    sums = np.cumsum(np.pad(values, (reach + 1, reach - 1)))
    return sums[2 * reach :] - sums[: len(values)]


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


class Groups:
    """The places that have each label, or else their `members`, in order. Packed in 32 bits."""

    def __init__(self, labels: Indexes, members: Indexes | None = None) -> None:
        order = np.argsort(labels, kind="stable")
        self._members = (order if members is None else members[order]).astype(np.int32)
        self._starts = prefix_sums(np.bincount(labels)).astype(np.int32)

    def __getitem__(self, label: int) -> NDArray[np.int32]:
        return self._members[self._starts[label] : self._starts[label + 1]]
