"""Check the single values that transcripts hold, so that damage stops at the reader."""

import re
import reprlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from earmark.errors import InputError
from earmark.records import Seconds

MAX_SECONDS = 10_000 * 3600

# Colour codes, control characters, halves of surrogate pairs and marks that reorder text are never speech.
_UNSPEAKABLE = re.compile(
    "\x1b\\[[0-9;]{0,20}[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


@contextmanager
def expecting(kind: str) -> Iterator[None]:
    """Report a missing field, or a value of the wrong type, as damage to a file of this kind."""
    try:
        yield
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{kind} without its field {error}") from error
    except (ArithmeticError, AttributeError, IndexError, TypeError, ValueError) as error:
        raise InputError(f"{kind} with a damaged value ({str(error)[:100]})") from error


def clean(text: str) -> str:
    """The text without characters that nobody can say."""
    return text if str.isprintable(text) else _UNSPEAKABLE.sub("", text)


def field(entry: Any, *names: str) -> Any:
    """The value under the first of several names that a maker has used for one thing."""
    for name in names:
        if (value := entry.get(name)) is not None:
            return value
    return None


def seconds(value: Any, per_second: int = 1) -> Seconds | None:
    """A time from a number or a numeral, to the millisecond."""
    if value is None:
        return None
    time = float(value) / per_second
    if not -MAX_SECONDS <= time <= MAX_SECONDS:
        raise InputError(
            f"the time {reprlib.repr(value)} is not within the limit of {MAX_SECONDS // 3600:,} hours"
        )
    return round(time, 3) if time > 0 else 0.0


def clock_seconds(clock: str) -> Seconds:
    """The time in "1:02:03.5", "02:03,500" or "2:03"."""
    total = 0.0
    for part in clock.replace(",", ".").split(":"):
        total = total * 60 + float(part)
    return seconds(total) or 0.0


def probability(value: Any) -> float | None:
    """A confidence from 0 to 1. A score on another scale is unknown."""
    if value is None:
        return None
    number = float(value)
    return min(number, 1.0) if 0 <= number < 1.01 else None


def speaker_name(value: Any) -> str | None:
    return None if value is None else " ".join(clean(str(value)).split()) or None
