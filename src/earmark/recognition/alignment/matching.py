"""Which letter of the speech each letter of a script is."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from earmark.recognition.alignment.anchors import Anchor, find_anchors
from earmark.recognition.alignment.letters import Border, Letters
from earmark.text.sounds import blur

Integers = NDArray[np.int32]

_SAME, _ALIKE, _OTHER, _GAP = 2, 0, -2, 3
_JUMP_BY_SIZE = 1.5
"""Times the logarithm of the table's size: about what the best match by chance scores in it."""
_JUMP_AT = {Border.PARAGRAPH: 0, Border.SENTENCE: 0, Border.CLAUSE: 2, Border.WORD: 4}
_JUMP_IN_A_WORD = 8
_LOOSE_END = 12
_REACH = 600
"""How far from an anchor a weaker match is looked for, which keeps the work linear."""


def match_letters(script: Letters, heard: str) -> Integers:
    """For each letter of the script, its place in `heard`, or -1. The places never run backwards."""
    written, said = _codes(script.text), _codes(heard)
    tolls = np.full(len(script.text) + 1, _JUMP_IN_A_WORD, np.int32)
    np.minimum.at(tolls, script.offsets, [_JUMP_AT[border] for border in script.borders])
    places = np.full(len(script.text), -1, np.int32)
    last = Anchor(0, 0, 0)
    for anchor in (*map(_trimmed, find_anchors(script.text, heard)), Anchor(len(heard), len(script.text), 0)):
        rows, columns = _near(last.written_end, anchor.written), _near(last.heard_end, anchor.heard)
        if len(rows) and len(columns):
            same, alike = written[:, rows, None] == said[:, None, columns]
            fit = np.where(same, _SAME, np.where(alike, _ALIKE, _OTHER)).astype(np.int32)
            for row, column in _best_path(fit, tolls[np.r_[rows, anchor.written]]):
                places[rows[row]] = columns[column]
        places[anchor.written : anchor.written_end] = range(anchor.heard, anchor.heard_end)
        last = anchor
    return places


def _codes(text: str) -> NDArray[np.uint32]:
    """A row of the letters, and a row of their kinds."""
    return np.stack([np.frombuffer(one.encode("utf-32-le"), np.uint32) for one in (text, *blur([text]))])


def _trimmed(anchor: Anchor) -> Anchor:
    """An anchor's ends may match by chance, as when a cut paragraph and the next both start with "The"."""
    loose = min(anchor.length // 3, _LOOSE_END)
    return Anchor(anchor.heard + loose, anchor.written + loose, anchor.length - 2 * loose)


def _near(first: int, stop: int) -> NDArray[np.intp]:
    places = np.arange(first, stop)
    return places if len(places) <= 2 * _REACH else np.concatenate([places[:_REACH], places[-_REACH:]])


def _best_path(fit: Integers, tolls: Integers) -> Iterator[tuple[int, int]]:
    """The matches of Needleman and Wunsch's alignment, with one more move: a jump over any text and speech.

    A jump has a fixed cost, and a toll for the rows where it leaves and lands.
    """
    table = _scores(fit, tolls)
    row, column = fit.shape
    while row and column:
        score, step = table[row, column], fit[row - 1, column - 1]
        if score == table[row - 1, column - 1] + step:
            row, column = row - 1, column - 1
            if step != _OTHER:
                yield row, column
        elif score == table[row - 1, column] - _GAP:
            row -= 1
        elif score == table[row, column - 1] - _GAP:
            column -= 1
        else:
            origins = table[: row + 1, : column + 1] - tolls[: row + 1, None]
            row, column = divmod(int(origins.argmax()), column + 1)


def _scores(fit: Integers, tolls: Integers) -> Integers:
    jump = 1 + round(_JUMP_BY_SIZE * math.log(fit.size))
    slope = _GAP * np.arange(fit.shape[1] + 1, dtype=np.int32)
    table = np.empty((len(fit) + 1, len(slope)), np.int32)
    scores, departures = -slope, -slope - tolls[0]
    for row, toll in enumerate(tolls):
        if row:
            scores = table[row - 1] - _GAP
            scores[1:] = np.maximum(scores[1:], table[row - 1, :-1] + fit[row - 1])
            scores = np.maximum.accumulate(scores + slope) - slope
        departures = np.maximum(departures, np.maximum.accumulate(scores) - toll)
        table[row] = np.maximum(scores, departures - (jump + toll))
    return table
