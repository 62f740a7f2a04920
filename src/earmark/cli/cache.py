"""Show or clear what Earmark has cached: recognised speech, and models prepared for this machine."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from earmark.cli.console import say
from earmark.system.cache import Part, cache_folder

_MOST_NAMED = 10


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("show", "clear"), default="show")
    parser.add_argument("--models", action="store_true", help="clear the prepared models as well")


def run(arguments: Namespace) -> int:
    from earmark.system.cache import models, speech

    is_clearing = arguments.action == "clear"
    if is_clearing:
        _clear("speech", speech.clear)
    if is_clearing and arguments.models:
        _clear("models", models.clear)
    _show("speech", speech.own_files())
    graphs = [file for folder in models.folders() for file in models.own_files(folder)]
    _show("models", [*graphs, *models.locks()])
    return 0


def _clear(part: Part, clear: Callable[[], None]) -> None:
    folder = cache_folder(part)
    if any(folder.glob("*")):
        clear()
        with suppress(OSError):  # It holds something else too.
            folder.rmdir()


def _show(part: Part, own: list[Path]) -> None:
    folder, size = cache_folder(part), 0
    for file in own:
        with suppress(FileNotFoundError):  # Another run may be pruning.
            size += file.stat().st_size
    print(f"{part:<7}{size / 1e6:9.1f} MB  {folder}")
    others = sorted(set(folder.glob("*")) - {*own, *(file.parent for file in own)})
    for other in others[:_MOST_NAMED]:
        say(f"left alone, as not made by this Earmark, or changed or damaged since: {other}")
    if len(others) > _MOST_NAMED:
        say(f"and {len(others) - _MOST_NAMED:,} more in {folder}")
