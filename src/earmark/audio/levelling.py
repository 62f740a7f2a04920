"""Automatic gain for faint voices, which Whisper would take for background and leave out."""

import numpy as np
from numpy.typing import NDArray

from earmark.audio.frames import HOP, Spectrogram, frames_in, moving_max, moving_mean, runs
from earmark.audio.samples import Samples
from earmark.audio.vad import CLEAR_LOGIT, speech_logits

_FAINT = ((11.0, frames_in(3.0)), (17.0, frames_in(1.0)))
"""So many decibels below the loudest sound nearby, for so much speech. One voice seldom stays that low.

A shorter remark is heard again alone, if it gets no words.
"""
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
        # The syllables' peaks, joined across short pauses, with sharp edges where a voice changes.
        envelope = -moving_max(-moving_max(raised, _CLOSING), _CLOSING)
        for first, stop in runs(envelope < target - depth):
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


def levelled(samples: Samples, gain: NDArray[np.float64]) -> Samples:
    if not gain.any():
        return samples.copy()
    centres = (np.arange(len(gain)) + 0.5) * HOP
    return samples * np.interp(np.arange(len(samples)), centres, 10 ** (gain / 20)).astype(np.float32)


def _peak(level: NDArray[np.float64], share: float) -> float:
    """The level that the loudest `share` of the frames reach."""
    return float(np.sort(level)[-1 - int(share * len(level))])
