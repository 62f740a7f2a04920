"""Cut units into cues and lines, at the least cost over the whole transcript.

As in Knuth and Plass's line breaking, every cue that could be made has a cost, and dynamic programming finds
the cheapest series. The costs were chosen by eye: 1 is a slight blemish, and 10 is one that viewers notice.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from earmark.core.types import Seconds
from earmark.export.subtitles.limits import LINE_WIDTH, LINGERING, LONGEST_CUE, READING_SPEED, SHORTEST_CUE
from earmark.export.subtitles.units import Seam, Unit
from earmark.text.arrays import Array

Line: TypeAlias = Sequence[Unit]

_BREAKING = {
    Seam.PARAGRAPH: 0.0,
    Seam.SENTENCE: 0.0,
    Seam.CLAUSE: 1.0,
    Seam.PHRASE: 2.5,
    Seam.WORD: 3.5,
    Seam.LOOSE: 5.5,
    Seam.TIGHT: 8.0,
    Seam.LABEL: 3.0,
}
_STRANDED = 8.0
"""A break one word from either end of a sentence. It is a third of this for a clause, or for two words."""
_HALVING_PAUSE = 0.4
"""Seconds of pause that halve the cost of a break."""
_UNNOTICED_PAUSE = 0.4
_PAUSE_INSIDE = 4.0
"""For each square second by which a pause inside a cue is longer than that."""
_SENTENCE_INSIDE = 0.8
_LINE_BREAK = 0.5
"""A share of what it would cost to end the cue there."""
_CUE, _EMPTY_CUE, _UNEVEN_LINES = 0.5, 1.5, 4.0
_LONE_WORD, _LONE_WORD_ON_A_LINE = 16.0, 10.0
_TOO_SHORT, _TOO_FAST = 20.0, 6.0
_BORROWABLE = 0.6
"""A cue that lacks less than this many seconds can often have them from its neighbours."""
_BARE_LABEL = 1000.0


@dataclass(frozen=True, slots=True)
class Cue:
    lines: tuple[Line, ...]
    start: Seconds
    end: Seconds
    """These two are the times of its speech."""
    width: int
    speaker: str | None


def partition(units: Sequence[Unit]) -> list[Cue]:
    if not units:
        return []
    text = _Text(units)
    costs, cuts = (np.column_stack(table) for table in zip(*text.cues_by_size(), strict=True))
    # From the end backwards: the least cost of all that follows each unit, and the size of its first cue.
    most = costs.shape[1]
    remaining, sizes = np.zeros(len(units) + most), [0] * len(units)
    for first in reversed(range(len(units))):
        totals = costs[first] + remaining[first + 1 : first + 1 + most]
        best = int(totals.argmin())
        remaining[first], sizes[first] = totals[best], best + 1
    cues, first = [], 0
    while first < len(units):
        stop = first + sizes[first]
        cut = first + int(cuts[first, sizes[first] - 1])
        lines = tuple(line for line in (units[first:cut], units[cut:stop]) if line)
        end = max(unit.end for unit in units[first:stop])
        size = int(text.widths[stop - first][first]) + (len(lines) > 1 and not units[cut].parts[0].spaced)
        cues.append(Cue(lines, units[first].start, end, size, units[first].speaker))
        first = stop
    return cues


class _Text:
    """The units as arrays, so that all cues of one size are costed at once, each at its first unit."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self.count = len(units)
        self.starts = np.array([unit.start for unit in units])
        self.ends = np.array([unit.end for unit in units])
        self.next_starts = np.append(self.starts[1:], np.inf)
        sizes = np.array([unit.width for unit in units])
        self.rights = np.cumsum(sizes + [unit.parts[0].spaced for unit in units])
        self.lefts = self.rights - sizes
        self.words = np.cumsum([0, *(unit.words for unit in units)])
        self.widths: dict[int, Array] = {}
        self.line_costs: dict[int, Array] = {}

        seams = np.array([unit.seam for unit in units])
        turn_ends = np.array([*(a.speaker != b.speaker for a, b in pairwise(units)), True])
        walls = turn_ends | (self.next_starts < self.starts) | (seams == Seam.PARAGRAPH)
        sentence_ends = walls | (seams == Seam.SENTENCE)
        pauses = np.where(walls, 0.0, np.maximum(self.next_starts - self.ends, 0.0))
        breaking = np.array([_BREAKING[unit.seam] for unit in units])
        breaking += self._stranding(sentence_ends, sentence_ends | (seams == Seam.CLAUSE)) * (
            seams != Seam.LABEL
        )
        self.line_breaks = _LINE_BREAK * breaking - _SENTENCE_INSIDE * sentence_ends
        self.cue_breaks = breaking * ~walls / (1 + pauses / _HALVING_PAUSE) + _BARE_LABEL * (
            seams == Seam.LABEL
        )
        passing = _PAUSE_INSIDE * np.maximum(pauses - _UNNOTICED_PAUSE, 0.0) ** 2
        self.passing = np.where(walls, np.inf, passing + _SENTENCE_INSIDE * sentence_ends)

    def cues_by_size(self) -> Iterator[tuple[Array, Array]]:
        """For cues of one unit, of two and so on: the cost, and how many units the first line holds."""
        inside = np.zeros(self.count)
        for size in range(1, min(self.count, 2 * LINE_WIDTH) + 1):
            firsts, lasts = slice(self.count - size + 1), slice(size - 1, None)
            widths = self.widths[size] = (self.rights[lasts] - self.lefts[firsts]).astype(np.int16)
            is_lone = self.words[size:] - self.words[firsts] == 1
            on_a_line = np.where(widths > LINE_WIDTH, np.inf, _LONE_WORD_ON_A_LINE * is_lone)
            self.line_costs[size] = on_a_line.astype(np.float32)
            layout, cuts = self._best_lines(size)
            costs = layout + inside + self.cue_breaks[lasts] + _LONE_WORD * is_lone
            costs += _CUE + _EMPTY_CUE * (1 - widths / (2 * LINE_WIDTH)) ** 2
            costs += self._hurry(firsts, lasts, widths)
            if size > 1:
                # However long a word lasts, it can have a label.
                is_long = self.ends[lasts] - self.starts[firsts] > LONGEST_CUE
                costs[is_long & ~is_lone] = np.inf
            if np.isinf(costs).all():
                return
            missing = (0, size - 1)
            yield np.pad(costs.astype(np.float32), missing, constant_values=np.inf), np.pad(cuts, missing)
            inside = (inside + self.passing[lasts])[:-1]

    def _best_lines(self, size: int) -> tuple[Array, Array]:
        count = self.count - size + 1
        best = np.where(self.widths[size] <= LINE_WIDTH, 0.0, np.inf)
        cuts = np.full(count, size, np.uint8)
        for cut in range(1, size):
            upper, lower = self.line_costs[cut][:count], self.line_costs[size - cut][cut:]
            uneven = (self.widths[cut][:count] - self.widths[size - cut][cut:]) / LINE_WIDTH
            costs = upper + lower + _UNEVEN_LINES * uneven**2 + self.line_breaks[cut - 1 : cut - 1 + count]
            is_better = (costs < best) & (self.widths[size] > LINE_WIDTH)
            best[is_better], cuts[is_better] = costs[is_better], cut
        return best, cuts

    def _hurry(self, firsts: slice, lasts: slice, widths: Array) -> Array:
        """The cost of having too little time before the next cue."""
        ends = self.ends[lasts]
        available = np.clip(self.next_starts[lasts], ends, ends + LINGERING) - self.starts[firsts]
        short = np.maximum(SHORTEST_CUE - available, 0.0) / _BORROWABLE
        fast = np.maximum(widths / READING_SPEED - available, 0.0) / _BORROWABLE
        return np.asarray(_TOO_SHORT * np.minimum(short, 1) + _TOO_FAST * (np.minimum(fast, 1) + fast**2 / 8))

    def _stranding(self, sentence_ends: Array, clause_ends: Array) -> Array:
        """The cost of a break that parts a word or two from the rest of their sentence or clause."""
        from_sentence, from_clause = self._words_from(sentence_ends), self._words_from(clause_ends)
        is_slight = (from_clause == 1) | ((from_sentence == 2) & ~clause_ends)
        return np.where(from_sentence == 1, _STRANDED, _STRANDED / 3 * is_slight)

    def _words_from(self, ends: Array) -> Array:
        """From the seam after each unit to the nearest of these ends."""
        places = self.words[1:]
        marks = np.append(0, places[ends])
        after = marks.searchsorted(places)
        return np.asarray(np.minimum(marks[after] - places, np.abs(places - marks[after - 1])))
