"""The user's private cache: prepared models and recognised speech."""

import os
from pathlib import Path
from typing import Literal, TypeAlias

Part: TypeAlias = Literal["speech", "models"]


def cache_folder(part: Part) -> Path:
    """Where one part of the cache lies. EARMARK_CACHE moves it."""
    if chosen := os.environ.get("EARMARK_CACHE"):
        return Path(chosen) / part
    import platformdirs

    return platformdirs.user_cache_path("earmark", appauthor=False) / part


def made_folder(part: Part) -> Path:
    """The same folder, created if need be, and open to its owner alone."""
    folder = cache_folder(part)
    folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder
