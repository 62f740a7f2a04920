"""Fetching from the model hub, with errors that say what to do."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from earmark.core.errors import ModelError

FIRST_ANSWER_SECONDS = 10
"""For `model_info`, which is asked first because a download's own first request has no time limit."""
_ID = re.compile(r"\w[\w.-]*/[\w.-]+")


def is_hub_id(name: str) -> bool:
    """By its form alone. "./model" is a path."""
    return bool(_ID.fullmatch(name))


def answers_within(name: str, seconds: float) -> bool:
    """The client's own limit leaves out the look-up, and starts afresh for each of the hub's addresses."""
    import huggingface_hub as hub

    answered = Event()

    def ask() -> None:
        with suppress(Exception):  # Those of whichever HTTP library the client uses.
            hub.model_info(name, timeout=seconds)
            answered.set()

    asking = Thread(target=ask, name="earmark-hub", daemon=True)
    asking.start()
    asking.join(seconds)
    return answered.is_set()


@contextmanager
def fetching(name: str, kind: str, advice: str) -> Iterator[None]:
    """`kind` is what the name would be on disk, and `advice` says how to do without a network."""
    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # The hub client passes on the errors of whichever HTTP library it uses.
        if getattr(error, "errno", None) == errno.ENOSPC:
            from huggingface_hub.constants import HF_HUB_CACHE

            raise ModelError(
                f"model {name} cannot be fetched: {HF_HUB_CACHE}: the disk is full (HF_HUB_CACHE moves it)"
            ) from error
        raise ModelError(
            f"model {name} is not a {kind}, is not cached and could not be fetched ({type(error).__name__}): "
            f"check the name and run once with a network, or {advice}"
        ) from error
