"""Turn the paths that users name into items of work."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from earmark.options import StrPath
from earmark.transcripts import is_transcript


@dataclass(frozen=True, slots=True)
class Item:
    """A recording, a transcript, or the two together."""

    media: Path | None
    transcript: Path | None
    name: str
    """What results and messages call it."""
    stem: str | None = None
    """Its place in an output folder, without an extension."""


def item_for(path: StrPath) -> Item:
    file = Path(path)
    return Item(None, file, str(path)) if is_transcript(file) else Item(file, None, str(path))


def find_items(paths: Iterable[StrPath]) -> list[Item]:
    return [
        item_for(file)
        for path in paths
        for file in (sorted(filter(Path.is_file, Path(path).rglob("*"))) if Path(path).is_dir() else [path])
    ]
