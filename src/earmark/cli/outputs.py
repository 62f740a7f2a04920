"""Decide, before any work starts, where each result goes and in what format."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TypeAlias

from earmark.cli.console import say
from earmark.core.errors import OptionError, OutputError
from earmark.export import extension_of, format_for
from earmark.export.saving import check_place, distinct_stems
from earmark.inputs import Item
from earmark.system.files import folded_name

Identities: TypeAlias = set[tuple[int, int] | str]

# Several of these, one after another, are still readable as a whole.
_JOINABLE = ("table", "json", "csv", "notes", "markdown", "txt", "ctm", "rttm")
_ONLY_PRINTED = ("json",)  # As JSON Lines, which no reader would expect in a `.json` file.


@dataclass(frozen=True, slots=True)
class Target:
    path: Path | None
    """None is standard output."""
    format: str
    named: bool = True
    """The user typed this path, and so means to replace what is there."""
    shared: bool = False
    """It takes the results of several inputs, one after another."""


def plan(
    items: Sequence[Item],
    outputs: Sequence[str],
    formats: Sequence[str],
    extensions: Mapping[str, str],
    *,
    several: bool,
) -> list[list[Target]]:
    """Each item's targets. The first of `extensions` is the default format.

    `several` says that the inputs were many, or a folder of any size.
    """
    default = next(iter(extensions))
    targets: list[list[Target]] = [[] for _ in items]
    for output in outputs or ["-"]:
        if output != "-" and _is_folder(output, extensions, several=several):
            for own, stem in zip(
                targets, distinct_stems([item.folder / Path(item.name).name for item in items]), strict=True
            ):
                own += (
                    Target(Path(output, stem + extensions[format]), format, named=False)
                    for format in dict.fromkeys(formats or [default])
                )
            continue
        if len(set(formats)) > 1:
            raise OptionError("several formats need a folder to go in: add --output FOLDER/")
        chosen = formats[0] if formats else None
        if output == "-":
            target = Target(None, chosen or default, shared=len(items) > 1)
            if target.shared and target.format not in _JOINABLE:
                raise OptionError(f"{target.format} holds one recording: add --output FOLDER for several")
        else:
            format = _file_format(output, chosen, len(outputs) == 1, extensions)
            if several and (format not in _JOINABLE or format in _ONLY_PRINTED):
                raise OptionError(f"{output}: {format} holds one recording, so --output must be a folder")
            target = Target(Path(output), format, shared=several)
        for own in targets:
            own.append(target)
    _check_names(targets)
    return targets


def identities(paths: Iterable[Path]) -> Identities:
    """What tells these files from others, through any link or spelling of their names."""
    found: Identities = set()
    for path in paths:
        if os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises in a folder that is closed to us)
            status = path.stat()
            # Some network shares number every file 0.
            found.add((status.st_dev, status.st_ino) if status.st_ino else _place(path))
    return found


def writable(planned: Sequence[Sequence[Target]], inputs: Identities) -> list[list[Target]]:
    """Of each item's targets, those that are worth working for. Says why each of the others is not."""
    barred = set()
    for target in dict.fromkeys(chain.from_iterable(planned)):
        try:
            if target.path is not None:
                check_not_input(target.path, inputs)
                check_place(target.path, replace=target.named)
        except OutputError as error:
            say(error)
            barred.add(target)
    return [[target for target in own if target not in barred] for own in planned]


def check_not_input(path: Path, inputs: Identities) -> None:
    if identities([path]) & inputs:
        raise OutputError(f"{path}: is an input, and is never overwritten: choose another name or folder")


def _is_folder(output: str, extensions: Mapping[str, str], *, several: bool) -> bool:
    path = Path(output)
    if path.is_dir() or output.endswith(("/", os.sep)):
        return True
    return several and not (path.exists() or format_for(path, extensions))


def _check_names(targets: Sequence[Sequence[Target]]) -> None:
    """A shared target counts for the first item alone."""
    once = (target for at, own in enumerate(targets) for target in own if not (at and target.shared))
    paths = [target.path for target in once if target.path]
    places = Counter(map(_place, paths))
    for path in paths:
        if places[_place(path)] > 1:
            raise OptionError(f"{path}: two outputs would have this name")


def _file_format(output: str, chosen: str | None, only: bool, extensions: Mapping[str, str]) -> str:
    """--format decides for a lone file; among several, each one's extension does, where it can."""
    implied = format_for(output, extensions)
    if chosen and (only or extensions[chosen].endswith(extension_of(output, extensions))):
        return chosen
    if implied is None:
        raise OptionError(
            f"{output}: its extension names no format: add --format, or end it with / for a folder"
        )
    return implied


def _place(path: Path) -> str:
    return folded_name(os.path.realpath(path))
