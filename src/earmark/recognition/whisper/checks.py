"""Checking one pass of Whisper against the sound: what it made up, and what it passed over."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from earmark.audio.activity import Activity
from earmark.audio.frames import Run, frames_in, runs
from earmark.core.records import Word
from earmark.recognition.whisper.search import Draft
from earmark.recognition.whisper.timing import Spoken

_RUN = 6
_LEAST_FRAMES_A_WORD = 1.5
_SKIPPED_SOUND = frames_in(1.2)
_SKIPPED_SPEECH = frames_in(0.4)
_SLACK = frames_in(0.4)
_WITHIN_AN_UTTERANCE = frames_in(2.0)
_LONGEST_ECHO = 3
_WITHIN_A_WORD = frames_in(0.25)
_MARGIN = frames_in(0.3)


def is_speech(draft: Draft, margin: float) -> bool:
    """Whisper always writes something. On music and noise it doubts both the speech and its own words."""
    if not draft.tokens:
        return False
    sureness = math.exp(np.log(np.array(draft.confidences) + 1e-9).mean())
    return sureness > 0.08 + 0.6 * draft.no_speech + margin


def crammed(words: Sequence[Spoken]) -> set[int]:
    """Runs of words with too little sound to hold them: the model said something twice, or made it up."""
    return {
        index
        for first in range(len(words) - _RUN + 1)
        if words[first + _RUN - 1].start - words[first].start < _RUN * _LEAST_FRAMES_A_WORD
        for index in range(first, first + _RUN - 1)
    }


def skipped(words: Sequence[Spoken], activity: Activity) -> list[Run]:
    """Stretches without words that sound as if something was said in them."""
    frames = len(activity.loud)
    edges = [(0, 0), *((word.start, word.end) for word in words), (frames, frames)]
    found = []
    for (_, first), (last, _) in pairwise(edges):
        if last - first < _SKIPPED_SPEECH + _SLACK:
            continue
        gap = activity.between(first, last)
        unexplained = gap.clear_speech & gap.audible
        if first:
            unexplained[: _reach(gap.loud)] = False
        if last < frames:
            unexplained[-_reach(gap.loud[::-1]) :] = False
        utterances = [
            (max(first + start - _MARGIN, first), min(first + stop + _MARGIN, last))
            for start, stop in runs(gap.speech, bridge=_WITHIN_AN_UTTERANCE)
            if unexplained[start:stop].sum() >= _SKIPPED_SPEECH
        ]
        # The detector can miss speech, as under music, so a long loud gap is tried too.
        found += utterances or [(first, last)] * bool(words and gap.loud.sum() >= _SKIPPED_SOUND)
    return [run for run in found if run != (0, frames)]


def _reach(loud: NDArray[np.bool_]) -> int:
    """How far into a gap the word before it may last: a slow one runs past its times, to the next pause."""
    sounds = runs(loud, bridge=_WITHIN_A_WORD)
    return max(sounds[0][1] if sounds and sounds[0][0] <= _WITHIN_A_WORD else 0, _SLACK)


def is_echo(again: Sequence[Word], first_pass: Sequence[Word]) -> bool:
    """Whether a gap gave only words that stand beside it: they were mistimed, and not missed."""
    if not 0 < len(again) <= _LONGEST_ECHO:
        return False
    place = sum((word.start or 0) < (again[0].start or 0) for word in first_pass)
    beside = first_pass[max(place - _LONGEST_ECHO, 0) : place + _LONGEST_ECHO]
    return _spellings(again) <= _spellings(beside)


def _spellings(words: Sequence[Word]) -> set[str]:
    return {re.sub(r"\W", "", word.text.casefold()) for word in words}
