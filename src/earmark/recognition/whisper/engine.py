"""Workers that share out windows, each refilling its batch as windows finish."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass, field
from threading import Event, Lock, Thread
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from earmark.audio import Samples
from earmark.audio.frames import Run
from earmark.recognition.protocol import ABANDONED
from earmark.recognition.whisper.networks import MAX_TOKENS, Batch, Networks
from earmark.recognition.whisper.prepared import Prepared

_Outcome = TypeVar("_Outcome")

_MAX_WORKERS = 4  # Each has a batch in memory, so further cores share in their products instead.
_MAX_BATCH = 10
_BATCHES_BYTES = 320e6


class Step(NamedTuple):
    """The decoder's answer to one token. The arrays are the decoding's own until its next `yield`."""

    probabilities: NDArray[np.float32]
    attention: NDArray[np.float32]
    sizes: NDArray[np.int64]
    """How many frames each reading of `attention` covers."""


class Read(NamedTuple):
    """A token for the decoder to read. An earlier position than the last rewinds the text."""

    token: int
    position: int
    frames: Run | None = None
    """The only part of the window that it may attend to."""


Decoding: TypeAlias = Generator[Read, Step, _Outcome]


@dataclass
class _Job:
    samples: Samples
    decoding: Decoding[Any]
    abandoned: Event | None
    future: Future[Any] = field(default_factory=Future)
    sizes: NDArray[np.int64] = field(init=False)
    frames: Run | None = (0, 0)

    @property
    def is_abandoned(self) -> bool:
        return self.abandoned is not None and self.abandoned.is_set()


class Engine:
    """Workers start when there is work and end when there is none, so an idle model holds no batches."""

    def __init__(self, prepared: Prepared, cores: int) -> None:
        self._prepared = prepared
        self._workers = min(cores, _MAX_WORKERS)
        self._threads = cores - self._workers + 1
        spec = prepared.spec
        frames = spec.frames * min(prepared.merging.values(), default=1.0)
        window_bytes = 2 * spec.layers * spec.width * (frames + 4 * MAX_TOKENS)
        self._capacity = int(np.clip(_BATCHES_BYTES / self._workers / window_bytes, 2, _MAX_BATCH))
        self.concurrency = self._workers * (self._capacity + 1)
        self._networks: Networks | None = None
        self._waiting: deque[_Job] = deque()
        self._running = 0
        self._lock, self._loading = Lock(), Lock()

    def run(self, samples: Samples, decoding: Decoding[_Outcome]) -> _Outcome:
        """Encode the sound and run the decoding, in a batch with other threads' calls."""
        job = _Job(samples, decoding, ABANDONED.get())
        with self._lock:
            self._waiting.append(job)
            if self._running < self._workers:
                self._running += 1
                Thread(target=self._work, name="earmark-whisper", daemon=False).start()
        outcome: _Outcome = job.future.result()
        return outcome

    def _work(self) -> None:
        jobs: list[_Job] = []
        batch = None
        while True:
            with self._lock:
                joining = self._waiting.popleft() if self._waiting and len(jobs) < self._capacity else None
                if joining is None and not jobs:
                    self._running -= 1
                    return
            try:
                if joining is None:
                    assert batch is not None
                    _advance(batch, jobs)
                elif joining.is_abandoned:
                    joining.future.set_exception(CancelledError())
                else:
                    encoded = self._loaded().encode(joining.samples)
                    batch = batch or Batch(self._loaded(), self._capacity)
                    joining.sizes = encoded.sizes
                    batch.add(encoded)
                    jobs.append(joining)
                    _resume(batch, jobs, len(jobs) - 1, None)
            except Exception as error:  # The callers are waiting, and must hear of it.
                for job in [joining] if joining else jobs:
                    job.future.set_exception(error)
                if not joining:
                    jobs, batch = [], None

    def _loaded(self) -> Networks:
        with self._loading:
            self._networks = self._networks or Networks(self._prepared, self._threads)
            return self._networks


def _advance(batch: Batch, jobs: list[_Job]) -> None:
    batch.step()
    for row in reversed(range(len(jobs))):
        sizes = jobs[row].sizes
        _resume(batch, jobs, row, Step(batch.probabilities[row], batch.attention[row, : len(sizes)], sizes))


def _resume(batch: Batch, jobs: list[_Job], row: int, step: Step | None) -> None:
    """Run one job up to its next token. If it ends or fails, it leaves the batch, and the others go on."""
    job = jobs[row]
    try:
        if job.is_abandoned:
            raise CancelledError
        read = next(job.decoding) if step is None else job.decoding.send(step)
        batch.tokens[row], batch.positions[row] = read.token, read.position
        if read.frames != job.frames:
            job.frames = read.frames
            batch.attend(row, _outputs(job.sizes, read.frames))
        return
    except StopIteration as stop:
        job.future.set_result(stop.value)
    except Exception as error:
        job.future.set_exception(error)
    batch.remove(row)
    jobs[row] = jobs[-1]
    jobs.pop()


def _outputs(sizes: NDArray[np.int64], frames: Run | None) -> slice:
    """The encoder's outputs into which these frames were merged."""
    if frames is None:
        return slice(len(sizes))
    first, last = np.searchsorted(np.cumsum(sizes), frames, "right")
    return slice(first, min(last + 1, len(sizes)))
