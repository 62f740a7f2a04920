"""Write files so that a reader sees the old one or the new one, never a part."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from earmark.core.errors import EarmarkError, OutputError
from earmark.core.types import StrPath


@contextmanager
def writing_to(name: StrPath) -> Iterator[None]:
    """Turn a failure to write, such as a full disk, into one line that starts with the file's name."""
    try:
        yield
    except (EarmarkError, BrokenPipeError):
        raise
    except OSError as error:
        raise OutputError(f"{name}: cannot be written: {error.strerror or error}") from error


@contextmanager
def atomic_write(path: StrPath, *, when_whole: Callable[[], object] = lambda: None) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path`, whole, once the block ends without an error.

    `when_whole` is called at the last moment before that, and prevents it by raising.
    """
    target = Path(os.path.realpath(path))
    with writing_to(path):
        if Path(path).exists() and not Path(path).is_file():
            # A pipe or a device such as /dev/null must be written to, never replaced.
            with Path(path).open("wb") as file:
                yield file
            return
        with _partial_beside(target) as partial:
            with partial.open("xb") as file:
                if target.exists():
                    partial.chmod(target.stat().st_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            when_whole()
            # Windows replaces only a closed file.
            partial.replace(target)


def create(path: Path, content: bytes) -> None:
    """Make a file that is never seen without its content. Raises FileExistsError if the name is taken."""
    with _partial_beside(path) as partial:
        partial.write_bytes(content)
        try:
            path.hardlink_to(partial)
        except OSError:
            # The name is taken, or the disk has no links, as with FAT and many shares.
            with path.open("xb") as file:
                file.write(content)


@contextmanager
def _partial_beside(target: Path) -> Iterator[Path]:
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".earmark-{os.urandom(6).hex()}.part")
    try:
        yield partial
    finally:
        with suppress(OSError):
            partial.unlink()
