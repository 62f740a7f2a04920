"""Going back to a few stretches of a recording, to see where they hold speech."""

from collections.abc import Sequence

import numpy as np

from earmark.audio.activity import measure
from earmark.audio.frames import STEP, frames_in, runs
from earmark.audio.recording import Recording
from earmark.audio.spans import Span
from earmark.core.types import Seconds

_PIECE: Seconds = 30.0
_CONTEXT: Seconds = 1.5  # The detector looks about so far to either side.
_WITHIN_A_WORD = frames_in(0.2)


def speech_within(recording: Recording, spans: Sequence[Span]) -> list[list[Span]]:
    """For each of the spans, which are in order, the parts where someone speaks."""
    pieces = [
        (index, first, min(first + _PIECE, end))
        for index, (start, end) in enumerate(spans)
        for first in np.arange(start, end, _PIECE).tolist()
    ]
    sounds = recording.excerpts([(max(start - _CONTEXT, 0), end + _CONTEXT) for _, start, end in pieces])
    found: list[list[Span]] = [[] for _ in spans]
    for (index, start, end), samples in zip(pieces, sounds, strict=True):
        if len(samples):
            activity, lead = measure(samples), frames_in(min(start, _CONTEXT))
            spoken = (activity.clear_speech & activity.loud)[lead : lead + int((end - start) / STEP)]
            parts = runs(spoken, bridge=_WITHIN_A_WORD)
            found[index] += [(start + first * STEP, start + stop * STEP) for first, stop in parts]
    return found
