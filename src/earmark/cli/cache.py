"""Show or clear what Earmark has cached: recognised speech, and models prepared for this machine."""

import shutil
from argparse import ArgumentParser, Namespace
from typing import get_args

from earmark.cache import Part, cache_folder


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("show", "clear"), default="show")
    parser.add_argument("--models", action="store_true", help="clear the prepared models as well")


def run(arguments: Namespace) -> int:
    for part in get_args(Part):
        folder = cache_folder(part)
        if arguments.action == "clear" and folder.exists() and (part == "speech" or arguments.models):
            shutil.rmtree(folder)
        size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
        print(f"{part:<7}{size / 1e6:9.1f} MB  {folder}")
    return 0
