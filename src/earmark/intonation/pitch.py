"""Pitch and loudness of a stretch of audio, in a few large array operations.

Candidates are the peaks of the normalised cross-correlation of the low band. The best path through them,
with "unvoiced" as one more candidate, is the pitch. Nothing here depends on the gain.

The tracker is Earmark's own because Praat is under the GPL, and neural trackers are too slow to run beside
recognition.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from earmark.intonation.settings import Settings

Floats: TypeAlias = NDArray[np.floating]
Indices: TypeAlias = NDArray[np.intp]

HOP = 160
"""Samples from one reading to the next, at 16 kHz."""
REFERENCE_HERTZ = 100.0
SILENCE = -120.0
"""The loudness of digital silence, in decibels."""

_DECIMATION = 4
_LOW_RATE = 16000 // _DECIMATION
_LOW_HOP = HOP // _DECIMATION
_CUTOFF_HERTZ = 1300
_TAPS = 32
_SLOW = np.hanning(65)[:-1]
_DRIFT_STRIDE = 4
_QUICK = np.hanning(9)[:-1]
_BASS = np.hanning(25)[:-1]
_LEAST_BASS_SHARE = 0.003
_HALF_LAG_TAPS = np.array([-0.0119, 0.0511, -0.1558, 0.6157, 0.6157, -0.1558, 0.0511, -0.0119], np.float32)
_CANDIDATES = 5
_NEARBY = 100
_TINY = 10 ** (SILENCE / 10)

# What a path gains or pays, in units of correlation. Tuned on half of the FDA database.
_VOICING = 0.42
_SWITCH_COST = 0.28
_COST_PER_OCTAVE_JUMPED = 0.42
_GAIN_PER_OCTAVE = 0.02
_COST_PER_QUIET_DECIBEL = 0.007
_BACKGROUND_DECIBELS = 35
_COST_PER_BACKGROUND_DECIBEL = 0.05
_COST_PER_FADING_DECIBEL = 0.015
_COST_PER_SWELLING_DECIBEL = 0.022
_COST_PER_STRAY_SEMITONE = 0.045
_HUM_COST = 1.0
_IMPOSSIBLE = -9.0


def track(samples: Floats, settings: Settings) -> tuple[Floats, Floats]:
    """Pitch in semitones above 100 Hz (NaN where unvoiced) and loudness in decibels.

    Reading k is centred on sample `k * HOP`. The number of samples must be a multiple of `HOP`.
    """
    low = _low_band(samples)
    power = _power(low, _LOW_HOP)
    # Differences restore the fricatives that the low band lacks, without rumble or an offset.
    loudness = _decibels(power + _power(np.diff(samples, prepend=samples[0]), HOP) / 2)
    pitches, gains = _candidates(_with_beats(low) if _lacks_bass(low) else low, settings)
    pitch = _best_path(pitches, gains, _unvoiced_gain(_decibels(power), pitches[0], gains[0]))
    return median_filter(pitch, settings.median), loudness


def median_filter(pitch: Floats, width: int) -> Floats:
    """The median of the voiced readings around each voiced reading."""
    windows = np.sort(sliding_window_view(np.pad(pitch, width // 2, constant_values=np.nan), width))
    voiced = np.count_nonzero(~np.isnan(windows), axis=1)
    rows = np.arange(len(pitch))
    middle = (windows[rows, (voiced - 1) // 2] + windows[rows, voiced // 2]) / 2
    return np.where(np.isnan(pitch), pitch, middle)


def running_maximum(values: Floats, reach: int) -> Floats:
    """The greatest value within `reach` places of each."""
    widest = np.pad(values, reach, mode="edge")
    covered = 1
    while covered <= 2 * reach:
        shift = min(covered, 2 * reach + 1 - covered)
        widest = np.maximum(widest[:-shift], widest[shift:])
        covered += shift
    return widest


def running_floor(level: Floats, reach: int) -> Floats:
    """The lowest level that holds for a tenth of a second within `reach` readings of each."""
    return -running_maximum(-running_maximum(level, 5), reach)


def running_sum(values: Floats, reach: int) -> Floats:
    """The sum of the values within `reach` places of each."""
    sums: Floats = np.concatenate([np.zeros(reach + 1), values, np.zeros(reach)]).cumsum()
    return sums[2 * reach + 1 :] - sums[: -2 * reach - 1]


def _low_band(samples: Floats) -> Floats:
    """The first few harmonics, at 4 kHz, without rumble."""
    offsets = np.arange(_TAPS) - _TAPS // 2
    lowpass = np.sinc(offsets * 2 * _CUTOFF_HERTZ / 16000) * np.hamming(_TAPS + 1)[:-1]
    low = _smooth(samples, lowpass, _DECIMATION)
    return low - _drift(low)


def _lacks_bass(low: Floats) -> bool:
    """Whether there is next to nothing below 300 Hz, as on a telephone."""
    return bool(np.mean(_smooth(low, _BASS, 5) ** 2) < _LEAST_BASS_SHARE * np.mean(low**2))


def _with_beats(low: Floats) -> Floats:
    """Add the envelope, which beats at the pitch even where the fundamental is missing."""
    # Tilt the band first, or the harmonic at its edge and the filter's own ringing would dominate.
    low = low - _smooth(low, _QUICK, 1)
    squares = low * low
    mean = _drift(squares)
    mixed: Floats = low + (_smooth(squares, _QUICK, 1) - mean) / np.sqrt(mean + _TINY)
    return mixed


def _drift(low: Floats) -> Floats:
    """What lies below any voice. It changes so slowly that straight lines can join every fourth sample."""
    knots = _smooth(low, _SLOW, _DRIFT_STRIDE)
    steps, drift = np.diff(knots, append=knots[-1:]) / _DRIFT_STRIDE, np.empty_like(low)
    for offset in range(_DRIFT_STRIDE):
        drift[offset::_DRIFT_STRIDE] = knots + offset * steps
    return drift


def _smooth(samples: Floats, taps: Floats, stride: int) -> Floats:
    half = len(taps) // 2
    windows = sliding_window_view(np.pad(samples, (half, half - 1)), len(taps))[::stride]
    # Unlike a matrix product, einsum wakes no BLAS threads to compete with the recogniser.
    smooth: Floats = np.einsum("st,t->s", windows, (taps / taps.sum()).astype(np.float32))
    return smooth


def _power(samples: Floats, hop: int) -> Floats:
    """Mean square over the hop before and the hop after each reading."""
    hops = samples.reshape(-1, hop)
    sums = np.einsum("hs,hs->h", hops, hops)
    power: Floats = (sums + np.append(sums[:1], sums[:-1])) / (2 * hop)
    return power


def _decibels(power: Floats) -> Floats:
    decibels: Floats = 10 * np.log10(power + _TINY)
    return decibels


def _correlations(low: Floats, longest: int) -> Floats:
    """Normalised correlation by lag (from 0, at least to `longest`) and reading.

    The two windows move apart by half the lag each, so that every lag is centred on its reading.
    """
    reach = longest // 2 + 1
    count = len(low) // _LOW_HOP
    padded = np.pad(low, _LOW_HOP + reach)
    hops = sliding_window_view(padded, _LOW_HOP)
    # shifted[reach + s, h] is hop h - 1, moved by s samples.
    shifted = sliding_window_view(hops, 2 * reach + 1, axis=0)[::_LOW_HOP].transpose(2, 0, 1)[:, : count + 1]
    earlier = shifted[reach:0:-1]
    products = np.empty((reach, 2, count + 1), np.float32)
    for odd in (0, 1):
        np.einsum("lhs,lhs->lh", earlier, shifted[reach + odd : 2 * reach + odd], out=products[:, odd])
    scales = 1 / np.sqrt(_sliding_sums(padded * padded, 2 * _LOW_HOP) + _TINY)
    scale = np.ascontiguousarray(sliding_window_view(scales, 2 * reach + 1)[::_LOW_HOP][:count].T)
    correlations = _over_window(products)
    correlations *= scale[reach:0:-1, None]
    correlations[:, 0] *= scale[reach:-1]
    correlations[:, 1] *= scale[reach + 1 :]
    return correlations.reshape(2 * reach, count)


def _sliding_sums(values: Floats, width: int) -> Floats:
    """Of every run of that width. Differences of a running sum would lose faint sound that follows loud."""
    if width == 1:
        return values
    half = _sliding_sums(values, width // 2)
    sums = half[: -(width // 2)] + half[width // 2 :]
    return sums[:-1] + values[width - 1 :] if width % 2 else sums


def _over_window(sums: Floats) -> Floats:
    """Join the hop before each reading and the hop after it into a window of 20 ms."""
    return sums[..., :-1] + sums[..., 1:]


def _at_half_lags(correlations: Floats) -> Floats:
    """Interpolate between lags, losing three at each end. Otherwise a narrow peak loses to its double."""
    count = len(correlations) - 7
    finer = np.empty((2 * count + 1, correlations.shape[1]), np.float32)
    finer[::2] = correlations[3:-3]
    np.einsum("lrt,t->lr", sliding_window_view(correlations, 8, axis=0), _HALF_LAG_TAPS, out=finer[1::2])
    return finer


def _candidates(low: Floats, settings: Settings) -> tuple[Floats, Floats]:
    """The best few pitches for each reading and their gains, both by candidate and reading."""
    shortest = int(_LOW_RATE / settings.pitch_ceiling)
    longest = math.ceil(_LOW_RATE / settings.pitch_floor)
    correlations = _at_half_lags(_correlations(low, longest + 4)[shortest - 4 : longest + 5])
    before, here, after = correlations[:-2], correlations[1:-1], correlations[2:]
    places = np.flatnonzero((here > 0.3) & (here > before) & (here >= after))
    left, peak, right = before.take(places), here.take(places), after.take(places)
    half_lags, readings = np.divmod(places, here.shape[1])
    offset = (left - right) / (2 * ((left - peak) + (right - peak)))
    height = peak - (left - right) * offset / 4
    hertz = _LOW_RATE / (shortest - 1 + (half_lags + 1 + offset) / 2)
    octaves = np.log2(hertz / REFERENCE_HERTZ)
    gain = np.minimum(height, 1) + _GAIN_PER_OCTAVE * octaves
    gain[(hertz < settings.pitch_floor) | (hertz > settings.pitch_ceiling)] = _IMPOSSIBLE

    order = np.argsort(readings * 16.0 - gain)
    readings = readings[order]
    peaks = np.bincount(readings, minlength=here.shape[1])
    ranks = np.arange(len(order)) - (np.cumsum(peaks) - peaks)[readings]
    kept = ranks < _CANDIDATES
    pitches = np.zeros((_CANDIDATES, here.shape[1]), np.float32)
    gains = np.full_like(pitches, _IMPOSSIBLE)
    pitches[ranks[kept], readings[kept]] = 12 * octaves[order[kept]]
    gains[ranks[kept], readings[kept]] = gain[order[kept]]
    return pitches, gains


def _unvoiced_gain(level: Floats, best_pitch: Floats, best_gain: Floats) -> Floats:
    """The correlation that voicing must beat at each reading."""
    quiet = running_maximum(level, _NEARBY) - level
    # Beside a louder sound, the window borrows that sound's periodicity.
    padded = np.pad(level, 2, mode="edge")
    fading, swelling = np.maximum(padded[:-4] - level, 0), np.maximum(padded[4:] - level, 0)
    # A weak period far above the speaker's voice is a ringing formant.
    sure = np.maximum(best_gain - 0.7, 0) * (quiet < 15)
    voice = running_sum(sure * best_pitch, _NEARBY) / (running_sum(sure, _NEARBY) + 1e-6)
    stray = np.clip(best_pitch - voice - 5, 0, 7)
    # Mains hum is periodic too, but lies on the floor of the recording, well below its speech.
    above_floor = level - running_floor(level, _NEARBY)
    hum = np.clip(1 - above_floor / 7, 0, 1) * np.clip((level.max() - level - 18) / 5, 0, 1)
    gain: Floats = (
        _VOICING
        + _COST_PER_QUIET_DECIBEL * quiet
        + _COST_PER_BACKGROUND_DECIBEL * np.maximum(quiet - _BACKGROUND_DECIBELS, 0)
        + _COST_PER_FADING_DECIBEL * fading
        + _COST_PER_SWELLING_DECIBEL * swelling
        + _COST_PER_STRAY_SEMITONE * stray
        + _HUM_COST * hum
    )
    return gain


def _best_path(pitches: Floats, gains: Floats, unvoiced: Floats) -> Floats:
    count = pitches.shape[1]
    steps = np.full((_CANDIDATES + 1, _CANDIDATES + 1, count - 1), -_SWITCH_COST, np.float32)
    steps[0, 0] = 0
    steps[1:, 1:] = -_COST_PER_OCTAVE_JUMPED / 12 * np.abs(pitches[:, None, :-1] - pitches[None, :, 1:])
    steps += np.vstack([unvoiced, gains])[None, :, 1:]
    # The same for every path, so it changes no choice. It keeps the totals small enough for single precision.
    steps -= steps.max(axis=(0, 1))
    totals = _best_totals(steps) + _best_totals(steps.transpose(1, 0, 2)[..., ::-1])[:, ::-1]
    chosen = totals.argmax(axis=0)
    return np.where(chosen > 0, pitches[chosen - 1, np.arange(count)], np.float32(np.nan))


def _best_totals(steps: Floats) -> Floats:
    """Viterbi's best total by state and time, given gains by state left, state entered and step.

    Joining steps in pairs halves the problem, so the work takes a dozen rounds and no loop over time.
    """
    totals = np.zeros((len(steps), steps.shape[2] + 1), np.float32)
    if steps.shape[2]:
        first, second = np.ascontiguousarray(steps[..., ::2]), np.ascontiguousarray(steps[..., 1::2])
        totals[:, ::2] = _best_totals((first[:, :, None, : second.shape[2]] + second).max(axis=1))
        totals[:, 1::2] = (totals[:, None, :-1:2] + first).max(axis=0)
    return totals
