"""The terminal: its encoding, colour, messages and the progress bar."""

import io
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePath
from typing import TYPE_CHECKING

from earmark.formatting.display import one_line

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer
    from rich.progress import Progress


def prepare_streams() -> None:
    """Results are UTF-8 in a pipe or a file, whatever Windows' code page; a terminal shows what it can."""
    if not isinstance(sys.stdout, io.TextIOWrapper):
        return
    if sys.stdout.isatty():
        sys.stdout.reconfigure(errors="replace")
        return
    if sys.stdout is sys.__stdout__:
        sys.stdout.flush()
        redirected = _Redirected(sys.stdout.fileno(), "w", closefd=False)
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(redirected), line_buffering=sys.stdout.write_through)
    sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")


class _Redirected(io.FileIO):
    """Standard output in a file or a pipe, which names itself when it fails."""

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            # Otherwise Python flushes again at exit and complains.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            error.filename = "standard output"
            raise


def wants_colour() -> bool:
    # Windows' old console prints escape codes as they are; its newer terminals say who they are.
    understood = os.name != "nt" or any(name in os.environ for name in ("WT_SESSION", "TERM_PROGRAM", "TERM"))
    refused = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return sys.stdout.isatty() and understood and not refused


def say(message: object) -> None:
    """One line on standard error."""
    print(f"earmark: {one_line(str(message))}", file=sys.stderr)


class ProgressBar:
    """One bar with the time left for a whole run, on a terminal only. Any thread may call `update`."""

    def __init__(self, names: Sequence[str], weights: Sequence[float]) -> None:
        self._names, self._weights = names, weights
        self._fractions = [0.0] * len(names)
        self._done = 0.0
        self._furthest = 0
        self._open = sys.stderr.isatty()
        self._lock = threading.RLock()
        self._bar: Progress | None = None

    def update(self, index: int, fraction: float) -> None:
        with self._lock:
            if not self._open or fraction <= self._fractions[index]:
                return
            self._done += (fraction - self._fractions[index]) * self._weights[index]
            self._fractions[index] = fraction
            self._furthest = max(self._furthest, index)
            if self._bar is None and (fraction < 1 or len(self._names) > 1):
                self._bar = _started(sum(self._weights), self._done)
            if self._bar is not None:
                place = f"{self._furthest + 1}/{len(self._names)} " * (len(self._names) > 1)
                label = place + one_line(PurePath(self._names[self._furthest]).name)[-36:]
                self._bar.update(self._bar.task_ids[0], completed=self._done, description=label)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Take the bar off the screen while something else is printed."""
        with self._lock:
            if self._bar is not None:
                self._bar.stop()
            yield
            if self._bar is not None:
                self._bar.start()

    def close(self) -> None:
        with self._lock:
            self._open = False
            if self._bar is not None:
                self._bar.stop()


def _started(total: float, done: float) -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(compact=True),
        TextColumn("left"),
        console=Console(stderr=True),
        refresh_per_second=4,
        speed_estimate_period=120,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("", total=total, completed=round(done))
    bar.start()
    return bar
