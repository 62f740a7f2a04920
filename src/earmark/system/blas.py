"""Keeping NumPy's own threads out of the way, in a process that is the user's.

After each product BLAS threads spin for a while, on the cores that the recogniser needs.
"""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from threading import RLock
from typing import TypeVar

from threadpoolctl import threadpool_limits

_Item = TypeVar("_Item")


class _OneThread:
    """The setting is the whole process's and jobs may overlap, so the last to leave puts it back."""

    def __init__(self) -> None:
        self._lock = RLock()
        self._jobs = 0
        self._limit = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._jobs:
                self._limit.enter_context(threadpool_limits(1, "blas"))
            self._jobs += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._jobs -= 1
            if not self._jobs:
                self._limit.close()


_one_thread = _OneThread()


def with_one_blas_thread(job: Generator[_Item, None, None]) -> Iterator[_Item]:
    """Only while an item is being made: the caller may do sums between them, or never ask for the last."""
    with closing(job):
        while True:
            with _one_thread:
                try:
                    item = next(job)
                except StopIteration:
                    return
            yield item
