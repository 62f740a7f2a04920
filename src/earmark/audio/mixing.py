"""Mixing channels down to one. Of more than two, those with speech stand out, whatever their labels say."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from earmark.audio.frames import HOP, STEP, frames_in, moving_max, moving_mean, spectrogram
from earmark.audio.samples import Samples
from earmark.audio.vad import CLEAR_LOGIT, DILATIONS, speech_logits
from earmark.core.types import Seconds

Channels: TypeAlias = NDArray[np.float32]
"""Of shape (channels, time)."""

_CANCELLING_CORRELATION = -0.5
_WITHOUT_SPEECH = 0.1  # Kept faint, in case the detector has missed someone.
_SYLLABLE = frames_in(0.08) + 1
_HELD_OPEN = frames_in(1.6) + 1
_FADE = frames_in(0.2) + 1
_CONTEXT_FRAMES = sum(DILATIONS) + (_SYLLABLE + _HELD_OPEN + _FADE) // 2 + 1

CONTEXT: Seconds = _CONTEXT_FRAMES * STEP
"""The mix at any time rests on so much sound to either side, and not on where blocks begin."""


class Mixer:
    """Takes a stream of blocks. It holds back their last `CONTEXT`, if there are more than two channels."""

    def __init__(self, channels: int) -> None:
        self._held: Channels = np.zeros((channels, 0), np.float32)
        self._given = 0  # What is held of the sound before, as context.

    def add(self, channels: Channels) -> Iterator[Samples]:
        if len(channels) <= 2:
            yield _sum(channels) / np.float32(len(channels))
            return
        self._held = np.concatenate([self._held, channels], axis=1)
        yield from self._give((self._held.shape[1] // HOP - _CONTEXT_FRAMES) * HOP)

    def flush(self) -> Iterator[Samples]:
        yield from self._give(self._held.shape[1])

    def _give(self, stop: int) -> Iterator[Samples]:
        if stop <= self._given:
            return
        places = np.arange(self._given, stop) / HOP - 0.5
        weights = [np.interp(places, np.arange(len(row)), row) for row in _weights(self._held)]
        yield _sum(self._held[:, self._given : stop] * np.array(weights, np.float32))
        self._given = min(stop, _CONTEXT_FRAMES * HOP)
        self._held = self._held[:, stop - self._given :]


def _weights(channels: Channels) -> NDArray[np.float64]:
    """For each channel and frame. Channels with speech share the full level, however loud each is."""
    speaking = np.array([_speaking(channel) for channel in channels])
    weights: NDArray[np.float64] = np.maximum(speaking, _WITHOUT_SPEECH) / np.maximum(speaking.sum(0), 1)
    return weights


def _speaking(samples: Samples) -> NDArray[np.float64]:
    """One in and around speech, fading to zero elsewhere."""
    logits = speech_logits(spectrogram(samples)).astype(float)
    lasting = -moving_max(-logits, _SYLLABLE) > CLEAR_LOGIT
    return moving_mean(moving_max(lasting.astype(float), _HELD_OPEN), _FADE)


def _sum(channels: Channels) -> Samples:
    """After flipping any channel that would cancel the loudest."""
    if len(channels) == 1:
        return np.ascontiguousarray(channels[0])
    channels = np.ascontiguousarray(channels)
    norms = np.sqrt(np.einsum("ct,ct->c", channels, channels))
    loudest = norms.argmax()
    products = np.einsum("ct,t->c", channels, channels[loudest])
    signs = np.where(products < _CANCELLING_CORRELATION * norms * norms[loudest], -1, 1)
    # The first of those that oppose keeps its sign, or the mix would flip whenever another is the loudest.
    signs *= -1 if (signs[:loudest] < 0).any() else 1
    mixed: Samples = np.einsum("c,ct->t", signs.astype(np.float32), channels)
    return mixed
