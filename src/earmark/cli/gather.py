"""Turn the inputs of a command line into items, standard input included."""

import os
import shutil
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from earmark.cli.console import say
from earmark.errors import OptionError
from earmark.inputs import Item, find_items, item_for

_FILE_OPTIONS = ("transcript", "vocabulary", "exclude", "ranker", "background")


def gather(inputs: Sequence[str], language: str | None, stack: ExitStack) -> tuple[list[Item], bool]:
    """The items, and whether some folder had none. Copies of streams last as long as `stack`."""
    if inputs.count("-") > 1:
        raise OptionError("standard input can be read only once")
    items: dict[str, Item] = {}
    empty = False
    for name in inputs:
        if name == "-" or _is_pipe(name):
            folder = stack.enter_context(TemporaryDirectory(prefix="earmark-", ignore_cleanup_errors=True))
            items[name] = _spooled(name, Path(folder))
        elif found := find_items([name], language=language):
            for item in found:
                items.setdefault(os.path.realpath(item.name), item)
        else:
            say(f"{name}: holds no recordings or transcripts")
            empty = True
    return list(items.values()), empty


def files_read(items: Sequence[Item], arguments: Namespace) -> list[Path]:
    """Every file that the command reads, none of which may be an output."""
    if arguments.transcript is not None and len(items) > 1:
        raise OptionError("--transcript goes with one recording; in a folder, name each after its recording")
    named = [Path(path) for name in _FILE_OPTIONS if (path := getattr(arguments, name, None))]
    return [*named, *(path for item in items for path in (item.media, item.transcript) if path)]


def about(item: Item, message: object) -> str:
    """A message that names the input as the user knows it."""
    text = str(message)
    path = item.media or item.transcript
    if path and text.startswith(f"{path}: "):
        return item.name + text.removeprefix(str(path))
    return text if item.name in text or str(item.transcript) in text else f"{item.name}: {text}"


def _is_pipe(name: str) -> bool:
    return os.path.exists(name) and Path(name).is_fifo()  # noqa: PTH110  (Path.exists raises on odd names)


def _spooled(name: str, folder: Path) -> Item:
    """A stream as a private file, since many containers cannot be read without seeking."""
    if name == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise OptionError("- reads standard input, and nothing is piped in")
    copy = folder / "stdin"
    with ExitStack() as stack:
        stream = sys.stdin.buffer if name == "-" else stack.enter_context(Path(name).open("rb"))
        shutil.copyfileobj(stream, stack.enter_context(copy.open("wb")))
    return replace(item_for(copy), name="stdin" if name == "-" else name)
