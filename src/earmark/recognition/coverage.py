"""Speech that got no words."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from earmark.audio.frames import STEP, frames_in, runs
from earmark.audio.spans import Span
from earmark.core.records import Word
from earmark.core.types import Seconds

_SLACK: Seconds = 0.3  # The detector lingers, and a word's times are not exact.
_SHORTEST_WORD: Seconds = 0.15
_LONGEST_SYLLABLE: Seconds = 0.8  # With the pause around it.
_TOUCHING: Seconds = 0.07
_LEAST_SPEECH = frames_in(1.0)
_LEAST_UTTERANCE = frames_in(0.5)
_WITHIN_AN_UTTERANCE = frames_in(0.6)


def wordless(speech: Sequence[Span], words: Sequence[Word], asides: Sequence[Span] = ()) -> list[Span]:
    """The stretches of `speech`, which is in order, that no word is near. Words with no times cover all.

    A short one counts only if it stands apart: by pauses, or as one of the `asides`, which are faint.
    """
    if not speech or any(word.start is None for word in words):
        return []
    times = [(word.start or 0.0, word.end or word.start or 0.0) for word in words]
    frames = frames_in(speech[-1][1])
    spoken = _marked(speech, frames)
    missed = spoken & ~_marked([(start - _SLACK, end + _SLACK) for start, end in times], frames)
    found = _lasting(missed, _LEAST_SPEECH)
    if words:  # With none, it is music or noise, of which a moment can pass for speech.
        apart = np.zeros(frames, bool)
        for first, stop in runs(spoken, bridge=_WITHIN_AN_UTTERANCE):
            if (missed[first:stop] == spoken[first:stop]).all():
                apart[first:stop] = missed[first:stop]
        found |= _lasting(apart, _LEAST_UTTERANCE)
        # A loud neighbour may touch an aside; a word that starts just before it is its own.
        in_word = _marked([(start, max(end, start + _SHORTEST_WORD)) for start, end in times], frames)
        ends = [end for _, end in times]
        remarks = [aside for aside in asides if not is_last_syllable(aside, ends)]
        for first, stop in runs(_marked(remarks, frames)):
            found[first:stop] |= not in_word[first + 1 : stop - 1].any()
    return [(first * STEP, stop * STEP) for first, stop in runs(found)]


def is_last_syllable(aside: Span, word_ends: Iterable[Seconds]) -> bool:
    """A voice that drops within a word has that word timed as ending where the faint part begins."""
    start, stop = aside
    return stop - start <= _LONGEST_SYLLABLE and any(abs(end - start) < _TOUCHING for end in word_ends)


def _lasting(speech: NDArray[np.bool_], least: int) -> NDArray[np.bool_]:
    """The utterances that have `least` frames of this speech, with the pauses in them."""
    found = np.zeros_like(speech)
    for first, stop in runs(speech, bridge=_WITHIN_AN_UTTERANCE):
        found[first:stop] = speech[first:stop].sum() >= least
    return found


def _marked(spans: Iterable[Span], frames: int) -> NDArray[np.bool_]:
    marked = np.zeros(frames, bool)
    for start, end in spans:
        marked[frames_in(max(start, 0)) : frames_in(max(end, 0))] = True
    return marked
