"""models.json: each model's recipe and digest, and the digests of the models that it was made from."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from earmark.system.writing import atomic_write
from recipes.catalogue import RECIPES, Recipe

NAME = "models.json"


def digest(path: Path) -> str | None:
    """None if there is no such file."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read(folder: Path) -> dict[str, dict[str, Any]]:
    entries: dict[str, dict[str, Any]] = json.loads((folder / NAME).read_bytes())
    return entries


def record(recipe: Recipe, folder: Path, settings: Mapping[str, object]) -> None:
    """Note that the model in this folder was just made from the others there."""
    entry = {
        "file": recipe.file,
        "recipe": recipe.module,
        "settings": settings,
        "sha256": digest(folder / recipe.file),
        "needs": _digests_needed(recipe, folder),
    }
    entries = read(folder) | {recipe.name: entry}
    in_order = {name: entries[name] for name in RECIPES if name in entries}
    with atomic_write(folder / NAME) as file:
        file.write(json.dumps(in_order, indent=2).encode() + b"\n")


def why_stale(recipe: Recipe, folder: Path) -> str | None:
    """None if neither the model nor any that it needs has changed since it was made."""
    entry = read(folder).get(recipe.name)
    if entry is None:
        return "it was never built"
    if digest(folder / recipe.file) != entry["sha256"]:
        return f"{recipe.file} is not the file that its recipe wrote"
    needed = _digests_needed(recipe, folder)
    changed = [name for name in needed | entry["needs"] if needed.get(name) != entry["needs"].get(name)]
    return f"it was built with another {' and '.join(changed)}" if changed else None


def _digests_needed(recipe: Recipe, folder: Path) -> dict[str, str | None]:
    return {name: digest(folder / RECIPES[name].file) for name in recipe.needs}
