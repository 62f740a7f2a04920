"""The record, hidden in each folder, of the outputs that Earmark wrote there.

Each line holds a digest of a file's name, its role, and a digest of its content. A line proves itself, so
damage can only make an output count as the user's. Lines are only ever added, so runs need no lock.
"""

import hashlib
import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Literal, TypeAlias

from earmark.system.files import folded_name
from earmark.system.writing import create

Role: TypeAlias = Literal["transcript", "report"]
"""A transcript can be read again as an input. A report, such as a table or chapters, holds no speech."""

NAME = ".earmark-outputs"
_HEADER = b"# Earmark's outputs, format 1. Delete this file to make all files here yours."
_ENTRY = re.compile(rb"([0-9a-f]{32}) (transcript|report) ([0-9a-f]{32})")
_WINDOWS_HIDDEN = 2
_reading = threading.Lock()


def record(path: Path, content: bytes, role: Role) -> None:
    """Note what is about to be put at `path`. Done first, so that no output is ever seen without its line."""
    name, digest = _name_digest(path), _short(hashlib.sha256(content))
    if role_of(path) == role and _is_listed(path, digest):
        return
    line = b"%s %s %s\n" % (name, role.encode(), digest)
    for manifest in _places(path.parent):
        if not os.path.lexists(manifest):
            with suppress(FileExistsError):
                create(manifest, _HEADER + b"\n")
                _hide(manifest)
        if _is_open_to_us(manifest):
            with manifest.open("ab") as file:
                file.write(line)
            return


def role_of(path: Path) -> Role | None:
    """What Earmark last wrote under this name, whatever has become of it."""
    name = _name_digest(path)
    roles = [listing.roles[name] for listing in _listings(path.parent) if name in listing.roles]
    return roles[-1] if roles else None


def is_ours(path: Path) -> bool:
    """Whether Earmark wrote this file, and nobody has changed it since."""
    try:
        while not path.is_symlink() and path.is_file() and role_of(path):
            before = _version(path)
            with path.open("rb") as file:
                digest = _short(hashlib.file_digest(file, "sha256"))
            if _version(path) == before:
                return _is_listed(path, digest)
    except OSError:
        pass
    return False


@dataclass(slots=True)
class _Listing:
    """What has been read of one manifest. Only new lines are read again, or a run would be quadratic."""

    entries: set[tuple[bytes, bytes]] = field(default_factory=set)
    roles: dict[bytes, Role] = field(default_factory=dict)
    version: tuple[int, int, int] = (0, 0, 0)
    end: int = 0
    last_line: bytes = b""

    def catch_up(self, manifest: Path) -> None:
        if (version := _version(manifest)) == self.version:
            return
        with manifest.open("rb") as file:
            file.seek(self.end - len(self.last_line))
            if version[1] <= self.version[1] or file.read(len(self.last_line)) != self.last_line:
                self.entries, self.roles, self.end, self.last_line = set(), {}, 0, b""
                file.seek(0)
            for line in file:
                if entry := _ENTRY.search(line):
                    self.entries.add((entry[1], entry[3]))
                    self.roles[entry[1]] = "report" if entry[2] == b"report" else "transcript"
                    self.end, self.last_line = file.tell(), line
        self.version = version


@lru_cache(maxsize=64)
def _listing(manifest: Path) -> _Listing:
    return _Listing()


def _listings(folder: Path) -> Iterator[_Listing]:
    for manifest in _places(folder):
        if not os.path.lexists(manifest):
            return
        listing = _listing(manifest.absolute())
        with _reading, suppress(OSError):
            if manifest.is_file():
                listing.catch_up(manifest)
        yield listing


def _places(folder: Path) -> Iterator[Path]:
    """The manifest's name may be taken: by the user's own file, a damaged manifest, or another account's."""
    yield folder / NAME
    yield from (folder / f"{NAME}-{number}" for number in count(2))


def _is_open_to_us(manifest: Path) -> bool:
    if manifest.is_symlink() or not manifest.is_file() or not os.access(manifest, os.R_OK | os.W_OK):
        return False
    with manifest.open("rb") as file:
        return file.read(len(_HEADER)) == _HEADER


def _is_listed(path: Path, digest: bytes) -> bool:
    entry = _name_digest(path), digest
    return any(entry in listing.entries for listing in _listings(path.parent))


def _hide(manifest: Path) -> None:
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.kernel32.SetFileAttributesW(str(manifest), _WINDOWS_HIDDEN)


def _version(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _name_digest(path: Path) -> bytes:
    """A digest, so that a folder that is passed on does not tell what used to be in it."""
    return _short(hashlib.sha256(folded_name(path.name).encode(errors="surrogatepass")))


def _short(digest: "hashlib._Hash") -> bytes:
    return digest.hexdigest()[:32].encode()
