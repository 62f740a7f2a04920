"""Tell the user what a search of folders passed over."""

import os
from argparse import ArgumentParser
from collections.abc import Sequence
from typing import TYPE_CHECKING

from earmark.cli.console import say
from earmark.formatting.display import counted, one_line

if TYPE_CHECKING:
    from earmark.inputs import Skipped


def add_list_skipped(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--list-skipped", action="store_true", help="only list what is skipped in the folders, and why"
    )


def list_skipped(skipped: Sequence["Skipped"]) -> None:
    for path, reason in skipped:
        print(one_line(f"{path}: {reason}"))


def count_skipped(skipped: Sequence["Skipped"]) -> None:
    if skipped:
        folders = sum(os.path.isdir(path) for path, _ in skipped)  # noqa: PTH112
        counts = {"file": len(skipped) - folders, "folder": folders}
        what = " and ".join(counted(number, noun) for noun, number in counts.items() if number)
        say(f"skipped {what}; add --list-skipped to see which, and why")
