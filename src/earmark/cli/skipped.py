"""Tell the user what a search of folders passed over."""

import os
from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from earmark.cli.console import say
from earmark.core.types import StrPath
from earmark.formatting.display import counted, one_line

if TYPE_CHECKING:
    from earmark.inputs import Skipped


def add_list_skipped(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--list-skipped", action="store_true", help="only list what is skipped in the folders, and why"
    )


def skipped_in(
    paths: Iterable[StrPath], language: str | None = None, *, needs: Literal["text", "sound"] | None = None
) -> list["Skipped"]:
    """For a command whose own search of these paths does not say. It may have no use for some items."""
    from earmark.inputs import Skipped, find_items, never_read

    skipped: list[Skipped] = []
    read: list[Path] = []
    for item in find_items(paths, language=language, skipped=skipped.append):
        if needs == "text" and item.media:
            skipped.append(Skipped(item.media, "is a recording, not text"))
        elif needs == "sound" and not item.media:
            skipped.append(Skipped(Path(item.name), "has no recording"))
        else:
            read += item.files
    return never_read(skipped, read)


def list_skipped(skipped: Sequence["Skipped"]) -> None:
    for path, reason in skipped:
        print(one_line(f"{path}: {reason}"))


def count_skipped(skipped: Sequence["Skipped"]) -> None:
    if skipped:
        folders = sum(os.path.isdir(path) for path, _ in skipped)  # noqa: PTH112
        counts = {"file": len(skipped) - folders, "folder": folders}
        what = " and ".join(counted(number, noun) for noun, number in counts.items() if number)
        say(f"skipped {what}; add --list-skipped to see which, and why")
