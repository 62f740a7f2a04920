"""Keeping NumPy's own threads out of the way, in a process that is the user's."""

from contextlib import ExitStack
from threading import RLock

from threadpoolctl import threadpool_limits


class _OneThread:
    """After each product BLAS threads spin for a while, on the cores that the recogniser needs.

    The setting is the whole process's and jobs may overlap, so the last to end puts it back.
    """

    def __init__(self) -> None:
        self._lock = RLock()  # The collector may end an abandoned job at any point.
        self._jobs = 0
        self._limit = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            self._jobs += 1
            if self._jobs == 1:
                self._limit.enter_context(threadpool_limits(1, "blas"))

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._jobs -= 1
            if not self._jobs:
                self._limit.close()


one_blas_thread = _OneThread()
