"""Tone units from the sound alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from earmark.core.records import Tone
from earmark.core.types import Seconds
from earmark.intonation.accent import Glide, closing_glide
from earmark.intonation.boundaries import Boundaries, find_boundaries
from earmark.intonation.listener import Intonation
from earmark.intonation.pitch import Indices
from earmark.intonation.settings import Settings, time_of
from earmark.intonation.stretches import find_speech
from earmark.text.arrays import logistic, prefix_sums

_SHORTEST = 0.8
"""In usual syllables. Less is the tail of the unit before, or the start of the next."""
_SHORTEST_LAST = 1.7
"""Before a pause, where a tail such as the rise of a fall-rise is drawn out."""


@dataclass(frozen=True, slots=True)
class Unit:
    """The speech between two boundaries, and its tone."""

    start: Seconds
    end: Seconds
    tone: Tone
    accent: Seconds
    """Where the tone begins: at the most prominent word or, without words, at the last accent."""
    boundary: float = 1.0
    """The strength of the boundary that ends it, from 0 to 1."""


def find_units(intonation: Intonation) -> list[Unit]:
    return [unit for unit, _ in units_with_glides(intonation)]


def units_with_glides(intonation: Intonation) -> Iterator[tuple[Unit, Glide]]:
    speech = find_speech(intonation)
    if not len(speech.spans):
        return
    boundaries = find_boundaries(speech)
    strengths = logistic(boundaries.odds)
    lasts = _last_syllables(boundaries, intonation.settings).tolist()
    for first, last in zip([0, *(last + 1 for last in lasts)], lasts, strict=False):
        start, end = int(boundaries.start[first]), int(boundaries.end[last])
        glide = closing_glide(*speech.between(start, end), intonation.settings, start)
        strength = round(float(strengths[last]), 2)
        yield Unit(time_of(start), time_of(end), glide.tone, time_of(glide.first), strength), glide


def _last_syllables(boundaries: Boundaries, settings: Settings) -> Indices:
    is_pause = boundaries.is_pause
    lasts = np.flatnonzero(is_pause | (logistic(boundaries.odds) > settings.min_boundary))
    lengths = prefix_sums(boundaries.length)
    while True:
        # The start of the speech is as firm as a pause.
        firmness = np.append(np.inf, np.where(is_pause[lasts], np.inf, boundaries.odds[lasts]))
        is_short = np.diff(lengths[lasts + 1], prepend=0) < np.where(
            is_pause[lasts], _SHORTEST_LAST, _SHORTEST
        )
        is_short &= np.isfinite(np.minimum(firmness[:-1], firmness[1:]))
        if not is_short.any():
            return lasts
        lasts = np.delete(lasts, np.flatnonzero(is_short) - (firmness[:-1] < firmness[1:])[is_short])
