"""Subtitles fit to publish, with keyphrases in bold."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from earmark.core.clock import timestamp
from earmark.core.records import Result
from earmark.core.types import Seconds
from earmark.export.subtitles.partition import Cue, Line, partition
from earmark.export.subtitles.timing import display_times
from earmark.export.subtitles.units import Seam, Unit, units_of, with_labels
from earmark.formatting.display import one_line
from earmark.text import view_of

# SRT has no escapes, so what a player would take for a tag or a timing gets a look-alike.
_SRT_MARKUP = re.compile(r"-->|<(?=\S)|\{(?=\\|\w:)")
_LOOK_ALIKES = {"-->": "→", "<": "‹", "{": "("}
# Players allow spaces in a tag, and would show "k < i and i > 0" as "k 0".
_SRT_SPACED_TAG = re.compile(r"<(?!/?b>)(?=[^<>]*>)")


class _Shown(NamedTuple):
    start: Seconds
    end: Seconds
    cue: Cue


def srt(result: Result) -> str:
    def escape(text: str) -> str:
        return _SRT_MARKUP.sub(lambda found: _LOOK_ALIKES[found[0]], text)

    blocks = []
    for number, (start, end, cue) in enumerate(_shown(result, names=True), 1):
        text = _SRT_SPACED_TAG.sub(_LOOK_ALIKES["<"], _text(cue, escape))
        blocks.append(f"{number}\n{timestamp(start, ',')} --> {timestamp(end, ',')}\n{text}\n\n")
    return "".join(blocks)


def webvtt(result: Result) -> str:
    def escape(text: str) -> str:
        return html.escape(text, quote=False)

    blocks = []
    for start, end, cue in _shown(result, names=False):
        voice = f"<v {escape(one_line(cue.speaker))}>" if cue.speaker else ""
        blocks.append(f"{timestamp(start)} --> {timestamp(end)}\n{voice}{_text(cue, escape)}\n\n")
    return "WEBVTT\n\n" + "".join(blocks)


def _shown(result: Result, *, names: bool) -> Iterator[_Shown]:
    units = units_of(result, view_of(result.transcript).language)
    if any(following.start < unit.start for unit, following in pairwise(units)):
        units = _by_time(partition(units))
    cues = partition(with_labels(units, names=names))
    for (start, end), cue in zip(display_times(cues, result.duration), cues, strict=True):
        yield _Shown(start, end, cue)


def _by_time(cues: Sequence[Cue]) -> list[Unit]:
    """An interjection or a translation is listed after what it overlaps. It moves up, between two cues."""
    order = sorted(range(len(cues)), key=lambda index: cues[index].start)
    units: list[Unit] = []
    for index, following in pairwise([*order, len(cues)]):
        units += chain.from_iterable(cues[index].lines)
        if following != index + 1:
            units[-1] = replace(units[-1], seam=Seam.PARAGRAPH)
    return units


def _text(cue: Cue, escape: Callable[[str], str]) -> str:
    return "\n".join(_line(line, escape) for line in cue.lines)


def _line(line: Line, escape: Callable[[str], str]) -> str:
    marked = ""
    for bold, group in groupby((part for unit in line for part in unit.parts), key=lambda part: part.bold):
        first, *others = group
        text = first.text + "".join(" " * part.spaced + part.text for part in others)
        core = text.rstrip(".,;:?!。，、？！")
        marked += " " * (first.spaced and bool(marked))
        marked += f"<b>{escape(core)}</b>{text[len(core) :]}" if bold and core else escape(text)
    return marked
