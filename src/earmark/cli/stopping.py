"""Turn a request to stop into an exception, so that private copies and partial files are removed."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


class Stopped(KeyboardInterrupt):
    """Whatever cleans up after Ctrl-C does so after this too."""

    def __init__(self, number: int) -> None:
        super().__init__(f"stopped by {signal.Signals(number).name}")
        self.status = 128 + number


@contextmanager
def orderly_stop() -> Iterator[None]:
    is_stopping = False

    def stop(number: int, _: object) -> None:
        nonlocal is_stopping
        if signal.SIGTERM in caught and signal.getsignal(signal.SIGTERM) is not stop:
            # The web server has taken SIGTERM over. It shuts down first, and then sends it back.
            signal.raise_signal(signal.SIGTERM)
        elif not is_stopping:  # A closing terminal signals twice, which must not cut the cleaning short.
            is_stopping = True
            raise Stopped(number)

    # What the caller has arranged stays, as under nohup. Only the main thread may set handlers.
    is_main = threading.current_thread() is threading.main_thread()
    caught = [number for number in _SIGNALS if is_main and signal.getsignal(number) == signal.SIG_DFL]
    for number in caught:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)
