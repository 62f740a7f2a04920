"""When each cue comes and goes: with its speech, but for long enough to be read, and never two at once.

A cue that lacks time takes it from the silence around it, and then a little from its neighbours. Each cue has
a few possible starts, and the Viterbi algorithm picks the series that costs least. Times are in milliseconds.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from earmark.core.types import Seconds
from earmark.export.subtitles.limits import LINGERING, LONGEST_CUE, READING_SPEED, SHORTEST_CUE
from earmark.export.subtitles.partition import Cue
from earmark.text.arrays import Array

_LONGEST_SHIFT = 400
_STEP = 40
_MOST_STEPS_LATE = 40
_HOLD = 300
"""A cue stays this long after its last word."""
_FLICKER = 200
"""A shorter gap between two cues is closed."""
_SHORTEST, _LONGEST, _LINGERING = (round(1000 * time) for time in (SHORTEST_CUE, LONGEST_CUE, LINGERING))
# The costs of each second that a cue is moved into silence or over speech, and that it lacks.
_IN_SILENCE, _OVER_SPEECH, _LACKING = 1.0, 4.0, 2.0
_TOO_SHORT, _TOO_FAST, _OUT_OF_ORDER = 12.0, 2.0, 1e4


class _Wish(NamedTuple):
    start: int
    end: int
    reading: int
    """How long it takes to read."""
    after: int
    """When the speech of all earlier cues has ended."""


def display_times(cues: Sequence[Cue], duration: Seconds | None) -> list[tuple[Seconds, Seconds]]:
    if not cues:
        return []
    wishes, reached = [], 0
    for cue in cues:
        start, end = round(1000 * cue.start), round(1000 * cue.end)
        # One more, so that no rounding puts the speed over the limit.
        wishes.append(_Wish(start, end, math.ceil(1000 * cue.width / READING_SPEED) + 1, reached))
        reached = max(reached, end)
    finish = max(math.floor(1000 * duration), reached) if duration else reached + _LINGERING
    starts = _best_starts(wishes, finish)
    for index in range(1, len(starts)):
        starts[index] = max(starts[index], starts[index - 1] + 1)
    limits = [*starts[1:], max(finish, starts[-1] + 1)]
    return [
        (start / 1000, _end(wish, start, limit) / 1000)
        for wish, start, limit in zip(wishes, starts, limits, strict=True)
    ]


def _best_starts(wishes: Sequence[_Wish], finish: int) -> list[int]:
    """The end of the recording stands for the start of a cue after the last."""
    choices = [*map(_possible_starts, wishes), np.array([finish])]
    totals, origins = np.zeros(len(choices[0])), []
    for wish, starts, next_starts in zip(wishes, choices, choices[1:], strict=False):
        lengths = np.minimum(next_starts[:, None], _latest_end(wish, starts)) - starts
        costs = totals + _moving(wish, starts) + _hurry(wish, lengths)
        origins.append(costs.argmin(axis=1))
        totals = costs.min(axis=1)
    path, choice = [], 0
    for starts, origin in zip(choices[-2::-1], reversed(origins), strict=True):
        choice = origin[choice]
        path.append(int(starts[choice]))
    return path[::-1]


def _possible_starts(wish: _Wish) -> Array:
    """Where people talk at once, a cue may also wait until the others have finished."""
    starts = wish.start + np.arange(-_LONGEST_SHIFT, _LONGEST_SHIFT + 1, _STEP)
    if wish.after > wish.start:
        late = np.linspace(starts[-1], wish.after + _LONGEST_SHIFT, _MOST_STEPS_LATE)
        starts = np.append(starts, late.astype(int))
    return np.asarray(np.maximum(starts, 0))


def _moving(wish: _Wish, starts: Array) -> Array:
    shifts = np.abs(starts - wish.start)
    in_silence = np.clip(wish.start - np.maximum(starts, wish.after), 0, None)
    return np.asarray((_IN_SILENCE * in_silence + _OVER_SPEECH * (shifts - in_silence)) / 1000)


def _hurry(wish: _Wish, lengths: Array) -> Array:
    lacking = np.maximum(max(wish.reading, _SHORTEST) - lengths, 0) / 1000
    faults = _TOO_SHORT * (lengths < _SHORTEST) + _TOO_FAST * (lengths < wish.reading)
    return np.asarray(faults + _LACKING * lacking * (1 + 2 * lacking) + _OUT_OF_ORDER * (lengths <= 0))


def _latest_end(wish: _Wish, starts: Array) -> Array:
    lingering = np.maximum(wish.end + _LINGERING, starts + _SHORTEST)
    return np.asarray(np.minimum(lingering, starts + max(_LONGEST, wish.end - wish.start)))


def _end(wish: _Wish, start: int, limit: int) -> int:
    wanted = max(wish.end + _HOLD, start + wish.reading, start + _SHORTEST)
    return min(limit if limit - wanted < _FLICKER else wanted, int(_latest_end(wish, np.array(start))))
