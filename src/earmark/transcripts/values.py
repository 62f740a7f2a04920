"""The values that transcripts hold, checked so that damage stops at the reader."""

import re
import reprlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from earmark.core.errors import InputError
from earmark.core.types import Seconds

MAX_SECONDS = 10_000 * 3600

_UNPADDED = re.compile(r"(?<!\d)\d:\d:\d\d?\.\d{1,3} *-->")
_MILLISECONDS = re.compile(r"\b(\d\d?:\d\d?:\d\d?)\.(\d\d?)\b")

# Colour codes, control characters, halves of surrogate pairs and marks that reorder text are never speech.
_UNSPEAKABLE = re.compile(
    "\x1b\\[[0-9;]{0,20}[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


class UnknownFormatError(InputError):
    """A file that is no transcript at all, as opposed to a damaged one."""


class TierError(InputError):
    """The file can be read once the right tier is named."""


@dataclass(slots=True)
class Draft:
    """One or more words, with whatever the source says about them."""

    text: str
    start: Seconds | None = None
    end: Seconds | None = None
    confidence: float | None = None
    speaker: str | None = None
    break_after: bool = False
    ends_cue: bool = False
    """A cue, a recogniser's segment or a line of text ends here."""
    channel: Any = None


@contextmanager
def expecting(kind: str) -> Iterator[None]:
    """Report a missing field, or a value of the wrong type, as damage to a file of this kind."""
    try:
        yield
    except InputError:
        raise
    except RecursionError as error:
        raise InputError(f"{kind} past the limit on nesting") from error
    except KeyError as error:
        raise InputError(f"{kind} without its field {error}") from error
    except (ArithmeticError, AttributeError, IndexError, TypeError, ValueError) as error:
        raise InputError(f"{kind} with a damaged value ({str(error)[:100]})") from error


def clean(text: str) -> str:
    """The text without characters that nobody can say."""
    return text if str.isprintable(text) else _UNSPEAKABLE.sub("", text)


def seconds(value: Any, per_second: float = 1) -> Seconds | None:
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


def padded(text: str) -> str:
    """Older versions of Teams pad nothing, so their "0:0:2.90" is 90 milliseconds past the second."""
    if "-->" in text and _UNPADDED.search(text):
        return _MILLISECONDS.sub(lambda time: f"{time[1]}.{time[2]:0>3}", text)
    return text


def probability(value: Any) -> float | None:
    """A confidence from 0 to 1. A score on another scale is unknown."""
    if value is None:
        return None
    number = float(value)
    return min(number, 1.0) if 0 <= number < 1.01 else None


def speaker_name(value: Any) -> str | None:
    return None if value is None else " ".join(clean(str(value)).split()) or None
