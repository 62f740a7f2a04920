"""The flags that set `Options`, shared by every command that recognises or ranks."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from dataclasses import fields
from typing import Any, get_args

from earmark.core.types import Device
from earmark.pipeline.options import DEFAULT_MODEL, Filter, Method, Options

_ANY_INPUT = "audio, video, a transcript, a folder, or - for standard input"

LIST_FLAGS = ("vocabulary", "exclude", "corrections")
"""Each names a file of entries, and may be repeated."""


def add_files(parser: ArgumentParser, formats: Sequence[str], *, inputs: str = _ANY_INPUT) -> None:
    """Inputs and outputs. The first format is the default."""
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help=inputs)
    add(
        "-f",
        "--format",
        action="append",
        choices=formats,
        type=str.lower,
        metavar="F",
        help=f"{formats[0]} (default), {', '.join(formats[1:])}",
    )
    add(
        "-o",
        "--output",
        action="append",
        metavar="PATH",
        help="a file, whose extension sets the format (repeatable); or a folder, for a file from each input",
    )
    add(
        "--transcript", metavar="FILE", help="use these words with the audio; a script gets its times from it"
    )


def add_options(parser: ArgumentParser, *, top: int = Options.top) -> None:
    """Every flag of the main job that applies to any number of inputs."""
    add_ranking_options(parser, top=top)
    add_recognition_options(parser)


def add_ranking_options(parser: ArgumentParser, *, top: int = Options.top) -> None:
    add = parser.add_argument_group("keyphrases").add_argument
    add("-n", "--top", type=int, metavar="N", help=f"how many phrases to list (default: {top})")
    add(
        "--method",
        choices=get_args(Method),
        type=str.lower,
        metavar="M",
        help="how to rank: hybrid (default), extractor, intonation or tone-moves",
    )
    add(
        "--filter",
        choices=get_args(Filter),
        type=str.lower,
        metavar="F",
        help="how to catch misheard phrases: auto (default), sum, max or none",
    )
    add("--threshold", type=float, metavar="K", help="for the sum and max filters, in per cent")
    add("--no-intonation", dest="intonation", action="store_false", help="rank by the text alone")
    add("--exclude", action="append", metavar="FILE", help="phrases never to list, one on each line")
    add("--sections", type=int, metavar="N", help="split into N sections (default: where the topic changes)")
    add("--summary", type=int, metavar="N", help="how many key sentences (default: follows the length)")
    add("--background", metavar="PATH", help="word statistics made by 'earmark background build'")
    add("--ranker", metavar="PATH", help="a model made by 'earmark train'")


def add_recognition_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("recognition").add_argument
    add("--language", metavar="CODE", help="such as en or de (default: detected)")
    models = "tiny, base, small, turbo, parakeet, or a Whisper checkpoint's hub id or folder"
    add("--model", metavar="NAME", help=f"{models} (default: {DEFAULT_MODEL})")
    add(
        "--vocabulary",
        action="append",
        metavar="FILE",
        help="names and jargon to listen for, one on each line",
    )
    add(
        "--corrections",
        action="append",
        metavar="FILE",
        help="lines such as 'Seth => Ceph' and 'Speaker 1 => Ann'",
    )
    add("--speakers", type=_speakers_value, metavar="N", help="tell voices apart: how many, or auto")
    add("--speaker-model", metavar="ID", help="a WeSpeaker or 3D-Speaker ONNX model's hub id or file")
    add("--track", type=int, metavar="N", help="a sound track, counted from 1 (default: the one with speech)")
    add(
        "--channel",
        type=channel_value,
        metavar="C",
        help="one side of a call (1, 2, left, right), or 'each' to treat every channel as a speaker",
    )
    add("--tier", metavar="NAME", help="the tier of a TextGrid that holds the words")
    add("--no-cache", dest="cache", action="store_false", help="neither read nor keep recognised speech")
    add("--threads", type=int, metavar="N", help="how many cores to use (default: all)")
    add(
        "--device",
        choices=get_args(Device),
        type=str.lower,
        metavar="D",
        help="where to recognise speech: cpu (default), or cuda with --model parakeet",
    )


def options_from(arguments: Namespace) -> dict[str, Any]:
    """The keywords for `earmark.extract` that the flags set, checked before any work starts."""
    given = {field.name: getattr(arguments, field.name, None) for field in fields(Options)}
    options = {name: value for name, value in given.items() if value is not None}
    for name in options.keys() & LIST_FLAGS:
        files = options[name]
        options[name] = files[0] if len(files) == 1 else entries_of(name, files)
    checked = Options(**options)
    return {name: getattr(checked, name) for name in options}


def entries_of(flag: str, files: Sequence[str]) -> list[str]:
    """What the files of a repeated flag hold, in their order."""
    from earmark.system.files import read_list

    if flag == "corrections":
        from earmark.corrections import read_rule_files

        return [rule.line for rule in read_rule_files(files)]
    return [entry for file in files for entry in read_list(file)]


def channel_value(text: str) -> int | str:
    name = text.lower()
    if name == "each":
        return name
    if name in ("left", "right"):
        return 1 if name == "left" else 2
    if not name.isdecimal():
        raise ArgumentTypeError(f"use a number from 1 up, left, right or each, not {text!r}")
    return int(name)


def _speakers_value(text: str) -> int | str:
    if text.lower() == "auto":
        return "auto"
    if not text.isdecimal():
        raise ArgumentTypeError(f"use auto or a number from 1 up, not {text!r}")
    return int(text)
