"""A recogniser that errs less gets more benefit of the doubt."""

import re
from pathlib import PureWindowsPath
from typing import NamedTuple

from earmark.text.arrays import Array

# Each size that is measured, and those that are taken to err no more than it does.
_MEASURED_AS = {
    "tiny": "tiny",
    "base": "base",
    "small": "small",
    "medium": "small",
    "large": "turbo",
    "turbo": "turbo",
}
_SIZE = rf"({'|'.join(_MEASURED_AS)})(?![a-z])"
_AFTER_WHISPER = re.compile(rf"(?:whisper|distil)[\W_]*{_SIZE}")
_ALONE = re.compile(rf"{_SIZE}(?:[._-](?:en|v\d|turbo))*")


class Calibration(NamedTuple):
    """A line from the detector's log-odds to those that hold for one recogniser."""

    slope: float = 1.0
    shift: float = 0.0

    def applied_to(self, logits: Array) -> Array:
        return self.slope * logits + self.shift


def whisper_size(recogniser: str | None) -> str | None:
    """From the hub id or folder that a transcript records. By name alone, as the folder may be gone."""
    path = PureWindowsPath((recogniser or "").lower())  # It parts folders at either slash.
    name = (path.parent.parent if path.parent.name == "snapshots" else path).name
    found = _ALONE.fullmatch(name) or _AFTER_WHISPER.search(name)
    return _MEASURED_AS[found[1]] if found else None
