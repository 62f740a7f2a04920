"""Cutting a stream of sound at its pauses into windows that a recogniser can take."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark.audio.activity import Activity, deepest_pause, measure
from earmark.audio.frames import HOP, STEP, runs
from earmark.audio.levelling import levelled
from earmark.audio.samples import RATE, Samples
from earmark.audio.spans import Span
from earmark.core.types import Seconds

LONGEST: Seconds = 30.0

_FULL = round(LONGEST * RATE)
_EARLIEST_CUT = round(18 / STEP)
_MARGIN = round(0.3 / STEP)
_LEAST_SOUND = round(0.1 / STEP)
_LEAN = 0.7


@dataclass(frozen=True, eq=False)
class Window:
    start: Seconds
    samples: Samples
    """With faint voices raised."""
    activity: Activity

    @classmethod
    def of(cls, start: Seconds, samples: Samples, activity: Activity | None = None) -> "Window":
        activity = activity or measure(samples)
        return cls(start, levelled(samples, activity.gain), activity)

    def between(self, first: int, last: int) -> "Window":
        """The part from one frame up to another."""
        samples = self.samples[first * HOP : last * HOP]
        return Window(self.start + first * STEP, samples, self.activity.between(first, last))

    @property
    def end(self) -> Seconds:
        return self.start + len(self.samples) / RATE

    @property
    def speech(self) -> list[Span]:
        return self._spans(self.activity.clear_speech)

    @property
    def asides(self) -> list[Span]:
        return self._spans(self.activity.aside)

    def _spans(self, marked: NDArray[np.bool_]) -> list[Span]:
        return [(self.start + first * STEP, self.start + stop * STEP) for first, stop in runs(marked)]


def speech_spans(blocks: Iterable[Samples]) -> list[Span]:
    return [span for window in cut_windows(blocks) for span in window.speech]


def cut_windows(blocks: Iterable[Samples]) -> Iterator[Window]:
    """Windows in order, leaving out only silence and steady noise. Block sizes have no effect on them."""
    stream = iter(blocks)
    held, start = np.zeros(0, np.float32), 0
    while True:
        while len(held) <= _FULL and (block := next(stream, None)) is not None:
            held = np.concatenate([held, block])
        if not len(held):
            return
        is_last = len(held) <= _FULL
        activity = measure(held[:_FULL])
        sounds = np.flatnonzero(activity.audible)
        cut = len(activity.level)
        if len(sounds) and (lead := int(sounds[0]) - _MARGIN) > 1 / STEP and not is_last:
            cut = lead  # Skip the pause and look again, so that the window is full of speech.
        else:
            if not is_last:
                cut = deepest_pause(activity.level, _EARLIEST_CUT, cut - _MARGIN, lean=_LEAN)
            if len(sounds := sounds[sounds < cut]) >= _LEAST_SOUND:
                first, last = max(int(sounds[0]) - _MARGIN, 0), min(int(sounds[-1]) + _MARGIN, cut)
                samples = held[first * HOP : last * HOP]
                yield Window.of((start + first * HOP) / RATE, samples, activity.between(first, last))
        held, start = held[cut * HOP :], start + cut * HOP
