"""Subtitles of readable length, with keyphrases in bold."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from earmark.core.clock import timestamp
from earmark.core.records import Result, joined, time_span
from earmark.core.types import Seconds
from earmark.export.words import SENTENCE_END, speaker_label
from earmark.formatting.display import one_line, width

LINE_WIDTH = 42
LONGEST_CUE = 7.0
_SHORTEST_CUE = 0.8
_PAUSE = 0.8
_CLAUSE_ENDS = tuple(",;:.?!，、。")
# SRT has no escapes, so what a player would take for a tag or a timing gets a look-alike.
_SRT_MARKUP = re.compile(r"-->|<(?=\S)|\{(?=\\|\w:)")
_LOOK_ALIKES = {"-->": "→", "<": "‹", "{": "("}


@dataclass(frozen=True, slots=True)
class _Unit:
    """A word, or a keyphrase that is kept on one line."""

    text: str
    start: Seconds
    end: Seconds
    speaker: str | None
    bold: bool = False
    closes: bool = False


def srt(result: Result) -> str:
    def escape(text: str) -> str:
        return _SRT_MARKUP.sub(lambda found: _LOOK_ALIKES[found[0]], text)

    return "".join(
        f"{number}\n{timestamp(start, ',')} --> {timestamp(end, ',')}\n{_text(units, escape)}\n\n"
        for number, (start, end, units) in enumerate(_timed_cues(result, labels=True), 1)
    )


def webvtt(result: Result) -> str:
    def escape(text: str) -> str:
        return html.escape(text, quote=False)

    cues = []
    for start, end, units in _timed_cues(result, labels=False):
        voice = f"<v {escape(one_line(units[0].speaker))}>" if units[0].speaker else ""
        cues.append(f"{timestamp(start)} --> {timestamp(end)}\n{voice}{_text(units, escape)}\n\n")
    return "WEBVTT\n\n" + "".join(cues)


def _timed_cues(result: Result, *, labels: bool) -> Iterator[tuple[Seconds, Seconds, list[_Unit]]]:
    cues = sorted(_cues(_units(result), labels=labels), key=lambda units: units[0].start)
    for index, units in enumerate(cues, 1):
        start, end = units[0].start, max(unit.end for unit in units)
        limit = cues[index][0].start if index < len(cues) else result.duration or end
        yield start, max(end, min(start + _SHORTEST_CUE, limit), start + 0.001), units


def _units(result: Result) -> Iterator[_Unit]:
    words = result.words
    mentions = [mention.span for phrase in result.keyphrases for mention in phrase.mentions]
    stops = dict(sorted(mentions))
    bold = {index for first, stop in mentions for index in range(first, stop)}
    # In a script without spaces one word can be a whole clause, of which the phrase is only a part.
    parts: dict[int, list[str]] = {}
    for mention in (mention for phrase in result.keyphrases for mention in phrase.mentions):
        first, stop = mention.span
        if stop == first + 1 and width(words[first].text) > max(
            len(words[first].text) + 1, width(mention.text) + 2
        ):
            parts.setdefault(first, []).append(re.escape(mention.text))
    first = 0
    while first < len(words):
        stop = max(stops.get(first, 0), first + 1)
        if stop > first + 1 and width(joined(word.text for word in words[first:stop])) > LINE_WIDTH:
            stop = first + 1
        text = one_line(joined(word.text for word in words[first:stop]))
        times = time_span(words[first], words[stop - 1])
        unit = _Unit(text, *times, words[first].speaker, first in bold, words[stop - 1].break_after)
        yield from _pieces(unit, parts.get(first)) if first in parts or width(text) > LINE_WIDTH else [unit]
        first = stop


def _pieces(unit: _Unit, phrases: Sequence[str] | None) -> Iterator[_Unit]:
    """Cut a unit around the phrases inside it, and into lengths that fit a line."""
    stretches = re.split(f"({'|'.join(phrases)})", unit.text) if phrases else [unit.text]
    size = LINE_WIDTH if unit.text.isascii() else LINE_WIDTH // 2
    pace, start = (unit.end - unit.start) / len(unit.text), unit.start
    for index, stretch in enumerate(stretches):
        for offset in range(0, len(stretch), size):
            text = stretch[offset : offset + size]
            end = start + pace * len(text)
            yield _Unit(text, start, end, unit.speaker, bool(index % 2) if phrases else unit.bold)
            start = end


def _cues(units: Iterator[_Unit], *, labels: bool) -> Iterator[list[_Unit]]:
    cue: list[_Unit] = []
    speaker = None
    for unit in units:
        if cue and (unit.speaker != speaker or _is_complete(cue, unit)):
            yield cue
            cue = []
        elif cue and not _fits([*cue, unit]):
            cut = _best_cut(cue, unit)
            yield cue[:cut]
            cue = cue[cut:]
        if unit.speaker != speaker and (labels or unit.speaker is None):
            label = one_line(speaker_label(unit.speaker)).rstrip()
            cue.append(replace(unit, text=label, bold=False, closes=False))
        speaker = unit.speaker
        cue.append(unit)
    if cue:
        yield cue


def _is_complete(cue: Sequence[_Unit], following: _Unit) -> bool:
    last = cue[-1]
    if last.closes or not following.start - last.start >= 0 or following.start - last.end >= _PAUSE:
        return True
    if SENTENCE_END.search(last.text):
        return _width(cue) >= LINE_WIDTH / 2
    return last.text.endswith(_CLAUSE_ENDS) and _width(cue) >= LINE_WIDTH * 1.3


def _width(units: Sequence[_Unit]) -> int:
    return width(joined([unit.text for unit in units]))


def _fits(units: Sequence[_Unit]) -> bool:
    lines, used = 1, -1
    for index, unit in enumerate(units):
        used += width(unit.text) + (not index or _spaced(units[index - 1].text, unit.text))
        if used > LINE_WIDTH and index:
            lines, used = lines + 1, width(unit.text)
    return lines <= 2 and units[-1].end - units[0].start <= LONGEST_CUE


def _spaced(before: str, after: str) -> bool:
    return after.isascii() or " " in joined([before[-1:], after[:1]])


def _best_cut(cue: Sequence[_Unit], following: _Unit) -> int:
    """Where to end a full cue: at a clause's end, or early enough not to leave a last word alone."""
    half = len(cue) // 2
    cuts = [cut for cut in range(len(cue), half, -1) if cue[cut - 1].text.endswith(_CLAUSE_ENDS)]
    if following.text.endswith(_CLAUSE_ENDS):
        cuts.append(half + 1)
    return next((cut for cut in cuts if _fits([*cue[cut:], following])), len(cue))


def _text(units: Sequence[_Unit], escape: Callable[[str], str]) -> str:
    """One line, or two of nearly equal length."""
    cuts = [0, len(units)]
    if len(units) > 1 and _width(units) > LINE_WIDTH:
        cuts.insert(
            1, min(range(1, len(units)), key=lambda cut: max(_width(units[:cut]), _width(units[cut:])))
        )
    return "\n".join(_line(units[first:stop], escape) for first, stop in pairwise(cuts))


def _line(units: Sequence[_Unit], escape: Callable[[str], str]) -> str:
    line = previous = ""
    for bold, group in groupby(units, key=lambda unit: unit.bold):
        text = joined(unit.text for unit in group)
        space = " " * (bool(previous) and _spaced(previous, text))
        core = text.rstrip(".,;:?!。，、")
        line += space + (f"<b>{escape(core)}</b>{text[len(core) :]}" if bold else escape(text))
        previous = text
    return line
