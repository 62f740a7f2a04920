"""The folders of prepared models. In each, a sealed manifest holds the checksums of Earmark's files."""

import atexit
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from hashlib import file_digest
from pathlib import Path
from typing import Any

import xxhash

from earmark.system.cache import cache_folder, made_folder, places
from earmark.system.cache.sealed import is_plain_file, read_sealed, write_sealed

_MANIFEST = "manifest.json"
_DRAFT = "draft.json"
"""Lists the files of a model that is being built, which have no checksums yet."""
_LOCK = "earmark.lock"

_drafts: dict[Path, Sequence[str]] = {}
"""Those of this process."""


@contextmanager
def locked(*, wait: bool = True) -> Iterator[None]:
    """Hold this to build or remove models. A draft that its holder finds is a dead process's."""
    import filelock

    # Locking empties the file, so one that has content is passed over.
    names = places(made_folder("models") / _LOCK)
    lock = next(path for path in names if _is_empty(path) or not os.path.lexists(path))
    with filelock.FileLock(lock, timeout=-1 if wait else 0):
        yield


def folders(key: str = "") -> list[Path]:
    return sorted(cache_folder("models").glob(f"{key}*"))


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """None unless the model is whole and unchanged. Other files may lie beside its own."""
    manifest = _record(folder / _MANIFEST)
    is_whole = manifest and len(_unchanged(folder, manifest)) == len(manifest["digests"])
    return manifest if is_whole else None


@contextmanager
def building(key: str, names: Sequence[str], notes: Mapping[str, Any]) -> Iterator[Path]:
    """A new folder in which to write the files `names`. It goes again unless the block finishes.

    `notes`, which the block may add to, are kept in the manifest.
    """
    *_, folder = places(cache_folder("models") / key)
    folder.mkdir(0o700)
    _drafts[folder] = [*names, _MANIFEST]
    try:
        write_sealed(folder / _DRAFT, json.dumps({"names": _drafts[folder]}).encode())
        yield folder
        digests = {name: _digest(folder / name) for name in names}
        write_sealed(folder / _MANIFEST, json.dumps({**notes, "digests": digests}).encode())
        (folder / _DRAFT).unlink()
    except BaseException:
        _discard(folder)
        raise
    finally:
        del _drafts[folder]


@atexit.register
def discard_drafts() -> None:
    """For a process that is about to end while another of its threads builds a model."""
    for folder in list(_drafts):
        _discard(folder)


def sweep() -> None:
    """Remove what killed processes left half built, unless a living one is at work."""
    if any(read_sealed(folder / _DRAFT) for folder in folders()):
        with suppress(OSError), locked(wait=False):
            for folder in folders():
                if read_sealed(folder / _DRAFT):
                    remove(folder)


def own_files(folder: Path) -> list[Path]:
    """What Earmark may remove from a folder. The proof comes last, so a removal that is stopped can go on."""
    if folder.is_symlink():
        return []
    manifest, draft = _record(folder / _MANIFEST), _record(folder / _DRAFT)
    if manifest:
        return [*_unchanged(folder, manifest), folder / _MANIFEST, *[folder / _DRAFT] * bool(draft)]
    return _present(folder, [*draft["names"], _DRAFT]) if draft else []


def remove(folder: Path) -> None:
    if files := own_files(folder):
        _delete(folder, files)


def clear() -> None:
    if any(read_sealed(folder / name) for folder in folders() for name in (_MANIFEST, _DRAFT)):
        with locked():
            for folder in folders():
                remove(folder)
    for lock in locks():
        with suppress(OSError):  # Windows keeps a file that is in use.
            lock.unlink()


def locks() -> list[Path]:
    lock = cache_folder("models") / _LOCK
    return [lock] if _is_empty(lock) else []


def _discard(folder: Path) -> None:
    with suppress(OSError):  # What stays is swept later.
        _delete(folder, _present(folder, [*_drafts.get(folder, ()), _DRAFT]))


def _delete(folder: Path, files: Iterable[Path]) -> None:
    for file in files:
        file.unlink(missing_ok=True)
    with suppress(OSError):  # It holds something else too.
        folder.rmdir()


def _record(path: Path) -> dict[str, Any] | None:
    body = read_sealed(path)
    return None if body is None else dict(json.loads(body))


def _present(folder: Path, names: Iterable[str]) -> list[Path]:
    return [folder / name for name in names if is_plain_file(folder / name)]


def _unchanged(folder: Path, manifest: Mapping[str, Any]) -> list[Path]:
    unchanged = []
    for file in _present(folder, manifest["digests"]):
        with suppress(OSError):
            if _digest(file) == manifest["digests"][file.name]:
                unchanged.append(file)
    return unchanged


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, xxhash.xxh3_64).hexdigest()


def _is_empty(path: Path) -> bool:
    with suppress(OSError):
        return is_plain_file(path) and path.stat().st_size == 0
    return False
