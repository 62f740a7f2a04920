"""Starting later sources on a thread of their own, while the caller finishes earlier ones."""

from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from queue import Empty, Queue
from threading import Event, Lock, Thread
from typing import TypeVar

from earmark.core.errors import InputError

_Source = TypeVar("_Source")
_Started = TypeVar("_Started")

_SOURCES_AHEAD = 48


def start_ahead(
    sources: Iterable[_Source], start: Callable[[int, _Source], _Started], abandoned: Event
) -> Generator[_Started | InputError, None, None]:
    """What `start` gives for each source and its index, in order, or the fault that it found in the source.

    Any other error is of the model or the options, and ends the run. Closing this sets `abandoned`.
    """
    started: Queue[_Started | BaseException | None] = Queue(_SOURCES_AHEAD)
    starting = Lock()

    def start_all() -> None:
        try:
            for index, source in enumerate(sources):
                with starting:
                    try:
                        if not abandoned.is_set():
                            started.put(start(index, source))
                    except InputError as error:
                        started.put(error)
                if abandoned.is_set():
                    return
            started.put(None)
        except BaseException as error:
            started.put(error)

    Thread(target=start_all, name="earmark-decoding", daemon=True).start()
    try:
        while (outcome := started.get()) is not None:
            if isinstance(outcome, BaseException) and not isinstance(outcome, InputError):
                raise outcome
            yield outcome
    finally:
        abandoned.set()
        with suppress(Empty):
            while True:
                started.get_nowait()
        # Only the source in hand is waited for. The thread itself may be held up in the caller's `sources`.
        with starting:
            pass
