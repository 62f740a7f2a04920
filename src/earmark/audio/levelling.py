"""Automatic gain for faint voices, which Whisper would take for background and leave out."""

import numpy as np
from numpy.typing import NDArray

from earmark.audio.frames import HOP, Spectrogram, frames_in, moving_max, moving_mean, runs
from earmark.audio.samples import Samples
from earmark.audio.vad import CLEAR_LOGIT, speech_logits

_FAINT = ((11.0, frames_in(3.0)), (17.0, frames_in(1.0)))
"""So many decibels below the loudest sound nearby, for so much speech. One voice seldom stays that low.

A shorter remark is heard again alone, if it gets no words: see `asides`.
"""
_ASIDE_DEPTH = 18.0
_LEAST_ASIDE = frames_in(0.3)
_SURE_LOGIT = 2 * CLEAR_LOGIT  # A breath seldom reaches it.
_ABOVE_PAUSES = 10.0  # The fading end of a word does not rise again.
_ASIDE_CLOSING = frames_in(0.5) + 1
_FADING = frames_in(0.4)
_MOST_GAIN = 50.0
_CLOSING = frames_in(1.0) + 1
_HANGOVER = frames_in(0.16)
_MARGIN = frames_in(0.5)


def gains(power: Spectrogram, level: NDArray[np.float64], speech: NDArray[np.bool_]) -> NDArray[np.float64]:
    """For each frame, the decibels to add. They are zero but for faint speech."""
    gain = np.zeros_like(level)
    target = _peak(level, 0.03)
    for depth, least_speech in _FAINT:
        raised = level + gain
        for first, stop in runs(_envelope(raised, _CLOSING) < target - depth):
            inner = slice(first + _HANGOVER, max(stop - _HANGOVER, 0))
            if speech[inner].sum() < least_speech:
                continue
            # Beside a loud voice, its breaths and fading ends pass for speech too. Alone, they do not.
            logits = speech_logits(power[inner])
            if (logits > CLEAR_LOGIT).sum() >= least_speech:
                spoken = inner.start + np.flatnonzero(speech[inner] | (logits > 0))
                voice = slice(max(spoken[0] - _MARGIN, first), min(spoken[-1] + _MARGIN, stop))
                gain[voice] += target - _peak(raised[spoken], 0.05)
    if not gain.any():
        return gain
    # The fading end of the loud voice must not be raised above it.
    headroom = target + 3 - moving_max(level, 5)
    return moving_mean(np.minimum(gain, headroom).clip(0, _MOST_GAIN), 3)


def asides(power: Spectrogram, level: NDArray[np.float64], voiced: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Utterances of any length that stand apart: between pauses, and far fainter than the sound around.

    Each ends short of that sound, so that it can be raised alone. `voiced` is audible, clear speech.
    """
    found = np.zeros(len(level), bool)
    for first, stop in runs(_envelope(level, _ASIDE_CLOSING) < _peak(level, 0.03) - _ASIDE_DEPTH):
        inner = slice(first + _HANGOVER, max(stop - _HANGOVER // 2, 0))
        if voiced[inner].sum() < _LEAST_ASIDE:
            continue
        logits = np.where(voiced[inner], speech_logits(power[inner]), 0)
        stands_apart = _prominence(level[first:stop])[_HANGOVER:][: len(logits)] > _ABOVE_PAUSES
        if (stands_apart & (logits > _SURE_LOGIT)).sum() < _LEAST_ASIDE:
            continue
        spoken = inner.start + np.flatnonzero(logits > CLEAR_LOGIT)
        louder = first + np.flatnonzero(level[first:stop] > _peak(level[spoken], 0.1) + 3)
        start = max(first, spoken[0] - _HANGOVER, *(louder[louder < first + _FADING] + 1))
        end = min(stop, spoken[-1] + _HANGOVER, *louder[louder >= inner.stop])
        found[start:end] = True
    return found


def levelled(samples: Samples, gain: NDArray[np.float64]) -> Samples:
    if not gain.any():
        return samples.copy()
    centres = (np.arange(len(gain)) + 0.5) * HOP
    return samples * np.interp(np.arange(len(samples)), centres, 10 ** (gain / 20)).astype(np.float32)


def _envelope(level: NDArray[np.float64], width: int) -> NDArray[np.float64]:
    """The syllables' peaks, joined across short pauses, with sharp edges where a voice changes."""
    return -moving_max(-moving_max(level, width), width)


def _prominence(level: NDArray[np.float64]) -> NDArray[np.float64]:
    """How far each frame rises above both the deepest pause before it and the deepest one after it."""
    before, after = np.minimum.accumulate(level), np.minimum.accumulate(level[::-1])[::-1]
    prominence: NDArray[np.float64] = level - np.maximum(before, after)
    return prominence


def _peak(level: NDArray[np.float64], share: float) -> float:
    """The level that the loudest `share` of the frames reach."""
    return float(np.sort(level)[-1 - int(share * len(level))])
