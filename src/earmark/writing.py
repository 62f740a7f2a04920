"""Write files so that a reader sees the old one or the new one, never a part."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from earmark.errors import EarmarkError, OutputError
from earmark.options import StrPath


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path`, whole, once the block ends without an error."""
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".earmark-{os.urandom(6).hex()}.part")
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A pipe or a device such as /dev/null must be written to, never replaced.
            with Path(path).open("wb") as file:
                yield file
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("xb") as file:
                if target.exists():
                    partial.chmod(target.stat().st_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            # Windows replaces only a closed file.
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except (EarmarkError, BrokenPipeError):
        raise
    except OSError as error:
        raise OutputError(f"{path}: cannot be written: {error.strerror or error}") from error
