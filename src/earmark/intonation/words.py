"""Gives each timed word its tone, its prominence, a sketch of its pitch, and the boundary after it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from earmark.core.records import Tone, Transcript
from earmark.intonation.accent import Glide, closing_glide
from earmark.intonation.accentability import accentability
from earmark.intonation.listener import Intonation
from earmark.intonation.phrasing import find_phrasing
from earmark.intonation.pitch import Floats, Indices
from earmark.intonation.polynomial import TONES, fit_rows
from earmark.intonation.prominence import prominences, stress_cues
from earmark.intonation.settings import STEP
from earmark.intonation.stretches import Speech, find_speech
from earmark.intonation.timing import fitted_spans
from earmark.text import TextView
from earmark.text.arrays import Flags

_BATCH = 250
# In readings. Recognisers give some words no length at all, and stretch others over a pause.
_SHORTEST_WORD = 10
_LONGEST_WORD = 150
_LONGEST_UNIT = 1500
_SKETCH = np.linspace(0, 1, 5)
_AUDIBLE_DECIBELS = 25


def annotate(transcript: Transcript, intonation: Intonation) -> Transcript:
    """Describe each word that has times within the audio. One with no voicing gets no tone or pitch."""
    return annotate_with_glides(transcript, intonation)[0]


def annotate_with_glides(transcript: Transcript, intonation: Intonation) -> tuple[Transcript, list[Glide]]:
    """Also the glide of each tone unit."""
    words = list(transcript.words)
    times = np.array([(word.start, word.end) for word in words], dtype=float).reshape(-1, 2)
    timed = np.flatnonzero((times[:, 0] < intonation.duration) & (times[:, 1] >= 0))
    if not len(timed) or not intonation.duration:
        return transcript, []
    said, speech = [words[index] for index in timed], find_speech(intonation)
    spans = np.rint(times[timed].clip(0, intonation.duration) / STEP).astype(np.intp)
    spans = fitted_spans(spans, speech) if len(speech.spans) else spans
    language = TextView(transcript).language
    expected = accentability([word.text for word in said], language)
    phrasing = find_phrasing(said, spans, speech, expected, language)
    tones, sketches, cues = _measures(intonation, spans)
    prominence = prominences(said, cues, expected, phrasing.is_pause).round(2)
    glides = dict(_glides(intonation, speech, spans, phrasing.ends_unit, prominence, tones))
    measured = zip(
        said, tones, sketches, prominence.tolist(), phrasing.strength.round(2).tolist(), strict=True
    )
    for at, (word, tone, sketch, standing, boundary) in enumerate(measured):
        words[timed[at]] = replace(
            word,
            tone=tone,
            prominence=standing,
            pitch=tuple(sketch) if tone else None,
            boundary=boundary,
            unit_tone=glides[at].tone if at in glides else None,
        )
    return replace(transcript, words=tuple(words)), list(glides.values())


def _measures(intonation: Intonation, spans: Indices) -> tuple[list[Tone | None], list[list[float]], Floats]:
    """Each word's tone, the sketch of its pitch, and its cues to stress."""
    tones: list[Tone | None] = []
    sketches: list[list[float]] = []
    cues = []
    for first in range(0, len(spans), _BATCH):
        starts, ends = spans[first : first + _BATCH].T
        _, pitch, loudness = _readings(intonation, starts, ends)
        cues.append(stress_cues(pitch, loudness, ends - starts))
        pitch, lengths = _voiced_part(pitch)
        indices = fit_rows(pitch, lengths).tones(intonation.settings.threshold)
        tones += [TONES[index] if length else None for index, length in zip(indices, lengths, strict=True)]
        sketches += _sketches(pitch, lengths).round(1).tolist()
    return tones, sketches, np.concatenate(cues)


def _glides(
    intonation: Intonation,
    speech: Speech,
    spans: Indices,
    is_last: Flags,
    prominence: Floats,
    tones: Sequence[Tone | None],
) -> Iterator[tuple[int, Glide]]:
    """Each unit's last word, and the move that closes it."""
    first = 0
    for last in np.flatnonzero(is_last).tolist():
        tonic = last - int(prominence[first : last + 1][::-1].argmax())
        end = int(spans[last, 1])
        start = max(int(spans[first, 0]), end - _LONGEST_UNIT)
        pitch, loudness = speech.between(start, end)
        glide = Glide(start, pitch, "level")
        if not np.isnan(pitch).all():
            glide = closing_glide(pitch, loudness, speech.contour.settings, start)
        # A flat ending is the tail of the move on the most prominent word.
        if glide.tone == "level" and (tone := tones[tonic]) and tone != "level":
            glide = _glide_of_word(intonation, spans[tonic], tone)
        yield last, glide
        first = last + 1


def _glide_of_word(intonation: Intonation, span: Indices, tone: Tone) -> Glide:
    """The readings that gave the word its tone, even those too faint to count as speech."""
    [first], [pitch], _ = _readings(intonation, span[:1], span[1:])
    voiced = np.flatnonzero(~np.isnan(pitch))
    return Glide(int(first + voiced[0]), pitch[voiced[0] : voiced[-1] + 1], tone)


def _readings(intonation: Intonation, starts: Indices, ends: Indices) -> tuple[Indices, Floats, Floats]:
    """Each word's first reading, and a row of its audible pitch and of its loudness, filled out with NaN."""
    lengths = (ends - starts).clip(_SHORTEST_WORD, _LONGEST_WORD)
    starts = np.minimum(starts, (starts + ends - lengths) // 2)
    columns = np.arange(lengths.max())
    places = (starts[:, None] + columns).clip(0, len(intonation.pitch) - 1)
    filling = np.where(columns < lengths[:, None], 0.0, np.nan)
    pitch, loudness = intonation.pitch[places] + filling, intonation.loudness[places] + filling
    faint = loudness < _vowel_loudness(pitch, loudness)[:, None] - _AUDIBLE_DECIBELS
    return starts, np.where(faint, np.nan, pitch), loudness


def _vowel_loudness(pitch: Floats, loudness: Floats) -> Floats:
    """Each word's peak among its voiced readings, if it has any: a hiss can be louder than the vowel."""
    voiced: Floats = np.fmax.reduce(np.where(np.isnan(pitch), np.nan, loudness), axis=1)
    peak: Floats = np.where(np.isnan(voiced), np.fmax.reduce(loudness, axis=1), voiced)
    return peak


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
