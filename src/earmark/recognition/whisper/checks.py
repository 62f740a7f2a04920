"""Checking one pass of Whisper against the sound: what it made up, and what it passed over."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from earmark.audio.activity import Activity
from earmark.audio.frames import STEP, Run, frames_in, runs
from earmark.core.records import Word
from earmark.recognition.coverage import is_last_syllable
from earmark.recognition.whisper.search import Draft
from earmark.recognition.whisper.timing import Spoken

_RUN = 6
_LEAST_FRAMES_A_WORD = 1.5
_SKIPPED_SOUND = frames_in(1.2)
_SKIPPED_SPEECH = frames_in(0.4)
_SKIPPED_ASIDE = frames_in(0.3)
_SLACK = frames_in(0.4)
_WITHIN_AN_UTTERANCE = frames_in(2.0)
_LONGEST_ECHO = 3
_WITHIN_A_WORD = frames_in(0.25)
_MARGIN = frames_in(0.3)
_EARLY = frames_in(0.1)
_LONG_WORD = frames_in(0.8)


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


def missed_asides(words: Sequence[Spoken], activity: Activity) -> list[Run]:
    """Faint utterances, or long parts of them, that hold no word.

    A word that reaches in from outside does not count: its times are stretched over what was left out.
    """
    free, unexplained = activity.aside.copy(), activity.clear_speech & activity.audible
    for first, stop in runs(activity.aside):
        for word in words:
            overlap = min(word.end, stop) - max(word.start, first - _EARLY)
            length = word.end - word.start
            if overlap == length or length <= min(2 * overlap, _LONG_WORD):
                free[word.start : word.end] = False
                unexplained[max(word.start - _SLACK, 0) : word.end + _SLACK] = False
    ends = [word.end * STEP for word in words]
    return [
        (first, stop)
        for first, stop in runs(free)
        if unexplained[first:stop].sum() >= _SKIPPED_ASIDE
        and not is_last_syllable((first * STEP, stop * STEP), ends)
    ]


def clear_of(asides: Sequence[Run], word: Spoken) -> Spoken:
    """The word, without any end that reaches into one of them."""
    for first, stop in asides:
        if word.start < stop and first < word.end:
            before, after = first - word.start, word.end - stop
            if max(before, after) > 0:
                word = replace(word, end=first) if before > after else replace(word, start=stop)
    return word


def skipped(words: Sequence[Spoken], activity: Activity, asides: Sequence[Run]) -> list[Run]:
    """Stretches without words that sound as if something was said in them. The missed `asides` are such."""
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
    # An aside is heard alone, as with the edge of a loud neighbour it could not be raised.
    # A longer passage is heard better whole.
    gaps = [
        gap for gap in found if gap != (0, frames) and not any(_is_all_of(a, gap, activity) for a in asides)
    ]
    alone = [aside for aside in asides if not any(_overlap(aside, gap) for gap in gaps)]
    return sorted([*gaps, *(aside for aside in alone if aside != (0, frames))])


def _overlap(one: Run, other: Run) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _is_all_of(aside: Run, gap: Run, activity: Activity) -> bool:
    """Whether the gap has no speech but the aside, and the edges of the words around it."""
    others = activity.clear_speech & activity.audible
    others[slice(*aside)] = False
    return _overlap(aside, gap) and others[gap[0] + _SLACK : gap[1] - _SLACK].sum() < _SKIPPED_SPEECH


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
