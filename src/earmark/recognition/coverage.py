"""Speech that got no words."""

from collections.abc import Sequence

import numpy as np

from earmark.audio.frames import STEP, frames_in, runs
from earmark.audio.spans import Span
from earmark.core.records import Word
from earmark.core.types import Seconds

_SLACK: Seconds = 0.3  # The detector lingers, and a word's times are not exact.
_LEAST_SPEECH = frames_in(1.0)
_WITHIN_AN_UTTERANCE = frames_in(0.6)


def wordless(speech: Sequence[Span], words: Sequence[Word]) -> list[Span]:
    """The stretches of `speech`, which is in order, that no word is near. Words with no times cover all."""
    if not speech or any(word.start is None for word in words):
        return []
    missed = np.zeros(frames_in(speech[-1][1]), bool)
    for start, end in speech:
        missed[frames_in(start) : frames_in(end)] = True
    for word in words:
        start = word.start or 0.0
        missed[frames_in(max(start - _SLACK, 0)) : frames_in(max(word.end or start, 0) + _SLACK)] = False
    return [
        (first * STEP, stop * STEP)
        for first, stop in runs(missed, bridge=_WITHIN_AN_UTTERANCE)
        if missed[first:stop].sum() >= _LEAST_SPEECH
    ]
