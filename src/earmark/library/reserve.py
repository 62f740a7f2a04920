"""Room that is set aside beside a library, since even to remove something SQLite must first write its log.

Writing without a log would need no room, but on a disk that copies on write it could fail halfway.
"""

import os
from contextlib import suppress
from pathlib import Path

_MOST_BYTES = 4 * 2**20


def keep(library: Path) -> None:
    """As much as the library takes, which is the most that a change can touch, or as much as there is."""
    with suppress(OSError), _file_of(library).open("ab") as file:
        lacking = min(library.stat().st_size, _MOST_BYTES) - file.tell()
        file.write(os.urandom(max(lacking, 0)))  # A disk that compresses would give zeros no room.


def release(library: Path) -> None:
    with suppress(OSError):
        _file_of(library).unlink()


def _file_of(library: Path) -> Path:
    place = library.resolve()
    return place.with_name(f".{place.name}-reserve")
