"""Finds the part of a tone unit that carries its tone: from the last accented vowel to the end.

The constants follow phonetics and docs/measurements/papers.md says which clips they were checked on.
"""

from collections.abc import Iterator
from functools import cache
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from earmark.core.records import Tone
from earmark.intonation.four_point import four_point_tone
from earmark.intonation.pitch import Floats, Indices, running_sum
from earmark.intonation.polynomial import TONES, fit, fit_whole, prefix_sums
from earmark.intonation.settings import STEP, Settings

# In decibels.
_AUDIBLE = 26
_ACCENTED = 14
_STRONG = 4
_SYLLABLE_DIP = 4
_VOWEL = 6
_LOUDER_PER_SEMITONE = 0.3
# In readings.
_SHORTEST_ACCENT = 12
_LONGEST_ACCENT = 200
_SUSTAINED = 20
_BRIDGED_GAP = 6
_STRAY = 10
_FALL = 40
_SHORTEST_LEG = 8
_LONGEST_VOWEL = 120
# In semitones.
_FRESH_PEAK = 5
_LEAST_LEG = 3
# No larynx moves this many semitones from one reading to the next.
_JUMP = 3
# The share of a syllable in which the pitch may still be climbing from a voiced consonant to a level tone.
_TRANSITION = 0.2
# A leg of less than this share of the other only leads into it, or out of it.
_EVEN_LEGS = 0.55


class Glide(NamedTuple):
    """The readings from which a unit's tone is told."""

    first: int
    pitch: Floats
    tone: Tone


def closing_glide(pitch: Floats, loudness: Floats, settings: Settings, first: int = 0) -> Glide:
    """From the last accent on. The readings have some voicing, and are numbered from `first`."""
    start, accent = last_accent(pitch, loudness, settings)
    if settings.model == "four-point":
        return Glide(first + start, accent, four_point_tone(accent, settings.min_leg))
    return Glide(first + start, accent, TONES[fit_whole(accent).tones(settings.threshold)])


def last_accent(pitch: Floats, loudness: Floats, settings: Settings) -> tuple[int, Floats]:
    """Where the last accent starts in a unit that has some voicing, and its audible pitch from there."""
    pitch = _audible(pitch, loudness)
    voiced = np.flatnonzero(~np.isnan(pitch))
    earliest = max(voiced[0], len(pitch) - _LONGEST_ACCENT)
    sonority = _sonority(pitch, loudness, voiced)
    if _is_lone_turn(pitch, sonority):
        return int(voiced[0]), pitch[voiced[0] :]
    start = earliest
    best_start = cache(lambda first: _best_start(pitch[first:], settings))
    for onset, height in _syllables_backwards(sonority):
        if onset <= earliest:
            break
        if height < -_ACCENTED or np.count_nonzero(voiced >= onset) < _SHORTEST_ACCENT:
            continue
        # A flat ending is the tail of an earlier move, unless it is long and strong enough for a level tone.
        sustained = len(pitch) - onset >= _SUSTAINED and height > -_STRONG
        if sustained or best_start(onset)[1]:
            start = onset
            break
    settled = start + int(_TRANSITION * (len(pitch) - start))
    climbs = pitch[voiced[voiced >= start][0]] < pitch[voiced[voiced >= settled]].mean()
    if climbs and not best_start(settled)[1]:
        start = settled
    start += best_start(start)[0]
    if TONES[fit_whole(pitch[start:]).shape] == "rise":
        start = _peak_before_rise(pitch, start)
    return int(start), pitch[start:]


def _is_lone_turn(pitch: Floats, sonority: Floats) -> bool:
    """Whether this is one syllable, whose vowel glides far one way and then back.

    It has no earlier pitch to come from, so both legs are meant. Yet where the turn is sharp, the last leg
    fits a template better than the whole does.
    """
    vowel = pitch[~np.isnan(pitch) & (sonority > -_VOWEL)]
    if not 0 < len(vowel) <= _LONGEST_VOWEL or len(list(islice(_syllables_backwards(sonority), 2))) > 1:
        return False
    arch = vowel if vowel[0] + vowel[-1] < 2 * vowel.mean() else -vowel
    peak = int(arch.argmax())
    smaller, larger = sorted(arch[peak] - arch[[0, -1]])
    is_glide = min(peak, len(arch) - peak) >= _SHORTEST_LEG
    return is_glide and bool(smaller >= max(_LEAST_LEG, _EVEN_LEGS * larger))


def _peak_before_rise(pitch: Floats, start: int) -> int:
    """Move the start back to a fresh peak just before the rise, if there is one.

    The voice steps up only for an accent, so the fall from such a peak is part of the tone. A mere descent
    from the earlier words to a low rise is not.
    """
    trough = start + int(np.nanargmin(pitch[start:]))
    first = max(trough - _FALL, 0)
    peak = first + int(np.nanargmax(pitch[first : trough + 1]))
    step_up = pitch[peak] - np.nanmin(pitch[max(peak - _FALL, 0) : peak + 1])
    # Only a glide counts: a jump down across a consonant is no fall.
    glide = -np.nansum(np.diff(pitch[peak : trough + 1]))
    return min(peak, start) if min(step_up, glide) >= _FRESH_PEAK else start


def _audible(pitch: Floats, loudness: Floats) -> Floats:
    """The pitch up to its last reading that listeners would follow."""
    pitch = np.where(loudness >= loudness[~np.isnan(pitch)].max() - _AUDIBLE, pitch, np.nan)
    voiced = np.flatnonzero(~np.isnan(pitch))
    heights = pitch[voiced]
    # A dying voice ends in an echo of its louder past or in creak: a brief leap against its direction.
    for back in range(min(_STRAY, len(voiced) - _STRAY), 0, -1):
        leap = heights[-back] - heights[-back - 1]
        if abs(leap) <= _JUMP:
            continue
        trend = heights[-back - 1] - heights[-back - 6]
        elapsed = voiced[-back] - voiced[-back - 1]
        fading = loudness[voiced[-back:]].max() < loudness[voiced[-back - 6 : -back]].max()
        if elapsed <= 3 and fading and leap * trend < 0:
            return pitch[: voiced[-back - 1] + 1]
    return pitch[: voiced[-1] + 1]


def _sonority(pitch: Floats, loudness: Floats, voiced: Indices) -> Floats:
    """A smooth curve, at most 0, that peaks in vowels and dips in consonants."""
    # Readings at the edge of voicing are half empty, and would make a dip of the briefest gap.
    inner = np.flatnonzero(running_sum(np.isnan(pitch), 1) == 0)
    known = inner if len(inner) else voiced
    # A voice softens as it sinks, which is no sign of a new syllable.
    level = loudness[known] - _LOUDER_PER_SEMITONE * pitch[known]
    places = np.arange(len(pitch))
    curve = np.interp(places, known, level - level.max())
    curve = running_sum(curve, 2) / running_sum(np.ones_like(curve), 2)
    gaps = (voiced - np.append(-_BRIDGED_GAP - 2, voiced[:-1]))[np.searchsorted(voiced, places)] - 1
    curve[np.isnan(pitch) & (gaps > _BRIDGED_GAP)] = -2 * _AUDIBLE
    return curve


def _syllables_backwards(sonority: Floats) -> Iterator[tuple[int, float]]:
    """The start of each vowel and its peak, last first."""
    peak = valley = -np.inf
    onset = len(sonority)
    # The padding closes the first syllable.
    for place, level in zip(count(len(sonority) - 1, -1), [*sonority[::-1].tolist(), -np.inf, 0.0]):
        if valley < peak - _SYLLABLE_DIP and level > valley + _SYLLABLE_DIP:
            yield onset, peak
            peak = -np.inf
        if level > peak:
            peak = valley = level
        valley = min(valley, level)
        if level > peak - _VOWEL and level <= valley + _SYLLABLE_DIP / 2:
            onset = place


def _best_start(pitch: Floats, settings: Settings) -> tuple[int, bool]:
    """The start of the best frame that runs to the end, and whether its pitch moves."""
    starts = np.arange(max(1, len(pitch) - round(settings.min_frame / STEP)))
    sums = prefix_sums(pitch)
    fits = fit(sums[:, -1:] - sums[:, starts], (starts + len(pitch) - 1) / 2)
    best = int(fits.merit.argmax())
    return best, bool(fits.strength[best] > settings.threshold)
