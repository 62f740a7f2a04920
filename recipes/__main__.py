"""Rebuild the models that Earmark ships. See docs/recipes.md."""

import shutil
import sys
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from subprocess import CalledProcessError

from recipes import manifest
from recipes.building import build
from recipes.catalogue import RECIPES, SHIPPED


def main(argv: list[str] | None = None) -> int:
    arguments = _parse(argv)
    folder: Path = arguments.output
    if not (folder / manifest.NAME).is_file():
        shutil.copytree(SHIPPED, folder, dirs_exist_ok=True)
    for name, recipe in RECIPES.items():
        is_asked_for = name in (arguments.models or RECIPES)
        if name in arguments.skip or not (is_asked_for or manifest.why_stale(recipe, folder)):
            continue
        print(f"{name}: building", flush=True)
        settings = {key: value for model, key, value in arguments.set if model == name}
        started, before = time.monotonic(), manifest.digest(folder / recipe.file)
        try:
            build(recipe, arguments.data, arguments.work, folder, settings)
        except CalledProcessError:
            print(f"{name}: its recipe failed; the models before it are kept in {folder}", file=sys.stderr)
            return 1
        outcome = "the same as before" if manifest.digest(folder / recipe.file) == before else "changed"
        print(f"{name}: {outcome}, in {time.monotonic() - started:.0f} s", flush=True)
    for name in arguments.skip:
        if reason := manifest.why_stale(RECIPES[name], folder):
            print(f"{name}: skipped, and stale: {reason}", file=sys.stderr)
    return 0


def _parse(argv: list[str] | None) -> Namespace:
    parser = ArgumentParser(prog="python -m recipes", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="the folder of training data")
    add(
        "models",
        nargs="*",
        type=_model,
        metavar="MODEL",
        help=f"only these, and what is then stale: {', '.join(RECIPES)}",
    )
    where = parser.add_mutually_exclusive_group(required=True).add_argument
    where("-o", "--output", type=Path, metavar="FOLDER", help="it starts as a copy of the shipped models")
    where("--in-place", action="store_const", const=SHIPPED, dest="output", help="replace the shipped models")
    add(
        "--work",
        type=Path,
        default=Path(__file__).with_name(".work"),
        metavar="FOLDER",
        help="for downloads and speech that later runs use again (default: recipes/.work)",
    )
    add("--skip", action="append", default=[], type=_model, metavar="MODEL", help="keep it (repeatable)")
    add(
        "--set",
        action="append",
        default=[],
        type=_setting,
        metavar="MODEL.NAME=VALUE",
        help="a keyword of the recipe's fit(), such as vad.epochs=5 (repeatable)",
    )
    arguments = parser.parse_intermixed_args(argv)
    output: Path = arguments.output
    if not arguments.data.is_dir():
        parser.error(f"{arguments.data}: no such folder")
    is_in_use = any(output.iterdir()) if output.is_dir() else output.exists()
    if is_in_use and not (output / manifest.NAME).is_file():
        parser.error(f"{output}: exists and is no folder of models: name a new folder")
    return arguments


def _model(name: str) -> str:
    if name not in RECIPES:
        raise ArgumentTypeError(f"{name!r} is not one of {', '.join(RECIPES)}")
    return name


def _setting(text: str) -> tuple[str, str, int | str]:
    name, _, value = text.partition("=")
    model, _, key = name.partition(".")
    if not (key and value):
        raise ArgumentTypeError(f"{text!r} is not MODEL.NAME=VALUE")
    return _model(model), key, int(value) if value.isdecimal() else value


if __name__ == "__main__":
    sys.exit(main())
