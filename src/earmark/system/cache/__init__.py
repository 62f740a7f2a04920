"""The user's private cache: prepared models and recognised speech.

It may lie among the user's own files, so only what is provably Earmark's, and unchanged, is ever removed.
"""

import os
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Literal, TypeAlias

Part: TypeAlias = Literal["speech", "models"]


def cache_folder(part: Part) -> Path:
    """Where one part of the cache lies. EARMARK_CACHE moves it."""
    if chosen := os.environ.get("EARMARK_CACHE"):
        return Path(chosen).expanduser() / part
    import platformdirs

    return platformdirs.user_cache_path("earmark", appauthor=False) / part


def made_folder(part: Part) -> Path:
    """The same folder, created if need be, and open to its owner alone."""
    folder = cache_folder(part)
    folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder


def places(path: Path) -> Iterator[Path]:
    """Where an entry may lie, up to the first name that is free. It steps aside for whatever has its name."""
    for number in count(2):
        is_free = not os.path.lexists(path)
        yield path
        if is_free:
            return
        path = path.with_stem(f"{path.stem.partition('-')[0]}-{number}")
