"""Gives each timed word a tone, a prominence and a sketch of its pitch."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from earmark.core.records import Tone, Transcript
from earmark.intonation.listener import Intonation
from earmark.intonation.pitch import Floats, Indices
from earmark.intonation.polynomial import TONES, fit_rows
from earmark.intonation.settings import STEP

_BATCH = 250
# In readings. Recognisers give some words no length at all, and stretch others over a pause.
_SHORTEST_WORD = 10
_LONGEST_WORD = 150
_SKETCH = np.linspace(0, 1, 5)
_AUDIBLE_DECIBELS = 25
_RECENT_WORDS = 30
# The usual spread between words of peak pitch (semitones), peak loudness (decibels) and log length.
# It counts as a few words, so that a speaker's first words are not judged by a chance spread.
_USUAL_SPREAD = np.array([2.5, 4.0, 0.55])
_USUAL_WEIGHT = 5


def annotate(transcript: Transcript, intonation: Intonation) -> Transcript:
    """Set the prominence of each word that has times within the audio, and its tone and pitch if voiced."""
    words = list(transcript.words)
    times = np.array([(word.start, word.end) for word in words], dtype=float).reshape(-1, 2)
    timed = np.flatnonzero((times[:, 0] < intonation.duration) & (times[:, 1] >= 0))
    if not len(timed) or not intonation.duration:
        return transcript
    spans = np.rint(times[timed].clip(0, intonation.duration) / STEP).astype(np.intp)
    tones: list[Tone | None] = []
    sketches: list[list[float]] = []
    cues = np.empty((len(timed), 3))
    for first in range(0, len(timed), _BATCH):
        pitch, loudness = _readings(intonation, *spans[first : first + _BATCH].T)
        peak = _vowel_loudness(pitch, loudness)
        cues[first : first + _BATCH] = _cues(pitch, loudness, peak)
        faint = loudness < peak[:, None] - _AUDIBLE_DECIBELS
        pitch, lengths = _voiced_part(np.where(faint, np.nan, pitch))
        indices = fit_rows(pitch, lengths).tones(intonation.settings.threshold)
        tones += [TONES[index] if length else None for index, length in zip(indices, lengths, strict=True)]
        sketches += _sketches(pitch, lengths).round(1).tolist()
    speakers = [words[index].speaker for index in timed]
    changes = [0, *(at for at, pair in enumerate(pairwise(speakers), 1) if pair[0] != pair[1])]
    prominences = _prominences(cues, np.repeat(changes, np.diff([*changes, len(timed)]))).round(2).tolist()
    for index, tone, prominence, sketch in zip(timed.tolist(), tones, prominences, sketches, strict=True):
        words[index] = replace(
            words[index], tone=tone, prominence=prominence, pitch=tuple(sketch) if tone else None
        )
    return replace(transcript, words=tuple(words))


def _readings(intonation: Intonation, starts: Indices, ends: Indices) -> tuple[Floats, Floats]:
    """Pitch and loudness with a row for each word, filled out with NaN."""
    lengths = (ends - starts).clip(_SHORTEST_WORD, _LONGEST_WORD)
    starts = np.minimum(starts, (starts + ends - lengths) // 2)
    columns = np.arange(lengths.max())
    places = (starts[:, None] + columns).clip(0, len(intonation.pitch) - 1)
    filling = np.where(columns < lengths[:, None], 0.0, np.nan)
    return intonation.pitch[places] + filling, intonation.loudness[places] + filling


def _vowel_loudness(pitch: Floats, loudness: Floats) -> Floats:
    """Each word's peak among its voiced readings, if it has any: a hiss can be louder than the vowel."""
    voiced: Floats = np.fmax.reduce(np.where(np.isnan(pitch), np.nan, loudness), axis=1)
    peak: Floats = np.where(np.isnan(voiced), np.fmax.reduce(loudness, axis=1), voiced)
    return peak


def _cues(pitch: Floats, loudness: Floats, peak: Floats) -> Floats:
    """Each word's peak pitch, peak loudness and the logarithm of its audible length."""
    below_peak = peak[:, None] - loudness
    # Pitch is heard in the vowel; at the word's quiet edges it belongs to consonants and neighbours.
    height = np.fmax.reduce(np.where(below_peak < 10, pitch, np.nan), axis=1)
    return np.stack([height, peak, np.log(np.sum(below_peak < _AUDIBLE_DECIBELS, axis=1))], axis=1)


def _voiced_part(pitch: Floats) -> tuple[Floats, Indices]:
    """Move each row's first voiced reading to the front, and count the readings up to its last."""
    voiced = ~np.isnan(pitch)
    width = pitch.shape[1]
    first = voiced.argmax(axis=1)
    lengths = (width - voiced[:, ::-1].argmax(axis=1) - first) * voiced.any(axis=1)
    return np.take_along_axis(pitch, (first[:, None] + np.arange(width)) % width, axis=1), lengths


def _sketches(pitch: Floats, lengths: Indices) -> Floats:
    """A few evenly spaced readings of each row, drawn straight across unvoiced gaps."""
    voiced = np.flatnonzero(~np.isnan(pitch))
    places = np.arange(len(pitch))[:, None] * pitch.shape[1] + (lengths[:, None] - 1) * _SKETCH
    sketches: Floats = np.interp(places, voiced, pitch.ravel()[voiced]) if len(voiced) else 0.0 * places
    return sketches


def _prominences(cues: Floats, turn_starts: Indices) -> Floats:
    """The mean of each word's standard scores among the recent words of the same turn."""
    known = ~np.isnan(cues)
    values = np.where(known, cues, 0)
    # A turn's first words have no past, so they are compared with its opening as a whole.
    turn_ends = np.searchsorted(turn_starts, turn_starts, side="right")
    firsts = np.maximum(np.arange(len(cues)) + 1 - _RECENT_WORDS, turn_starts)
    lasts = np.minimum(firsts + _RECENT_WORDS, turn_ends)
    sums = np.pad(np.cumsum([known, values, values**2], axis=1), ((0, 0), (1, 0), (0, 0)))
    count, total, squares = sums[:, lasts] - sums[:, firsts]
    mean = total / np.maximum(count, 1)
    variance = (squares - total * mean + _USUAL_WEIGHT * _USUAL_SPREAD**2) / (count + _USUAL_WEIGHT)
    prominences: Floats = (known * (values - mean) / np.sqrt(variance)).clip(-3, 3).mean(axis=1)
    return prominences
