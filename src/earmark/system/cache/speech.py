"""The files of recognised speech, one sealed file to an entry."""

import os
from contextlib import suppress
from pathlib import Path

from earmark.system.cache import cache_folder, made_folder, places
from earmark.system.cache.sealed import looks_sealed, read_sealed, write_sealed


def read(key: str) -> bytes | None:
    for entry in places(cache_folder("speech") / f"{key}.json"):
        if (body := read_sealed(entry)) is not None:
            with suppress(OSError):  # A cache that cannot be written can still be read.
                os.utime(entry)
            return body
    return None


def write(key: str, body: bytes) -> None:
    for entry in places(made_folder("speech") / f"{key}.json"):
        _remove(entry)
        with suppress(FileExistsError):
            write_sealed(entry, body)
            return


def own_files() -> list[Path]:
    return [entry for entry in _candidates() if read_sealed(entry) is not None]


def prune(limit: int) -> None:
    """Keep `limit` bytes of the entries that were used last."""
    entries = _by_last_use(_candidates())
    # No file is opened until there may be something to remove, and only those that go are read whole.
    if sum(size for _, size, _ in entries) > limit:
        for _, size, entry in entries:
            limit -= size if looks_sealed(entry) else 0
            if limit < 0:
                _remove(entry)


def clear() -> None:
    for entry in _candidates():
        _remove(entry)


def _remove(entry: Path) -> None:
    if read_sealed(entry) is not None:
        entry.unlink(missing_ok=True)


def _candidates() -> list[Path]:
    return list(cache_folder("speech").glob("*.json"))


def _by_last_use(entries: list[Path]) -> list[tuple[int, int, Path]]:
    found = []
    for entry in entries:
        with suppress(FileNotFoundError):  # Another run may be pruning too.
            status = entry.lstat()
            found.append((status.st_mtime_ns, status.st_size, entry))
    return sorted(found, reverse=True)
