"""JSON files that prove where they came from, by a checksum of their own name and content.

An edit breaks the seal, and so does a copy under another name.
"""

import os
import stat
from contextlib import suppress
from pathlib import Path

import xxhash

_OPENING = b'{"earmark":"'


def is_plain_file(path: Path) -> bool:
    """Earmark makes no links, and a pipe would block whoever opens it."""
    try:
        return stat.S_ISREG(path.lstat().st_mode)
    except OSError:
        return False


def looks_sealed(path: Path) -> bool:
    """No proof, but enough to spare reading other files whole."""
    if is_plain_file(path):
        with suppress(OSError), path.open("rb") as file:
            return file.read(len(_OPENING)) == _OPENING
    return False


def read_sealed(path: Path) -> bytes | None:
    """The JSON that `write_sealed` put at this path; None if anything else is there."""
    if looks_sealed(path):
        with suppress(OSError):
            content = path.read_bytes()
            body = content.partition(b"\n")[2][:-1]
            return body if content == _sealed(path, body) else None
    return None


def write_sealed(path: Path, body: bytes) -> None:
    """Raises FileExistsError rather than replace anything. A write that was cut short is finished."""
    content = _sealed(path, body)
    if not (looks_sealed(path) and content.startswith(path.read_bytes())):
        path.touch(0o600, exist_ok=False)
    try:
        with path.open("r+b") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except BaseException as error:
        with suppress(OSError):
            path.unlink()
        if isinstance(error, OSError):
            error.filename = str(path)
        raise


def _sealed(path: Path, body: bytes) -> bytes:
    checksum = xxhash.xxh3_128(os.fsencode(f"{path.parent.name}/{path.name}\n"))
    checksum.update(body)
    return b'%s%s","content":\n%s}' % (_OPENING, checksum.hexdigest().encode(), body)
