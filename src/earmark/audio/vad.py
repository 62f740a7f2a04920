"""Voice activity detection: a small convolutional network that tells speech from music and noise.

It sees the shape of each frame's spectrum and how that changes, never its level, so a faint voice counts
like a loud one. `recipes/vad.py` trains it.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from earmark.audio.frames import DIGITAL_SILENCE, Spectrogram

SHIPPED = Path(__file__).parent.parent / "data" / "vad.npz"
CLEAR_LOGIT = 2.0
DILATIONS = (1, 2, 4, 8, 16, 32)

# Single bins where the harmonics of a voice stand apart, and wider bands above.
_BAND_STARTS = [*range(2, 24), *range(24, 44, 2), *range(44, 76, 4)]
_DYNAMIC_RANGE = 1e-5
_LARGEST_CHANGE = 3.0

Features = NDArray[np.float32]


def features(power: Spectrogram) -> Features:
    """For each frame, its bands against their mean, and against the frame before, in bels."""
    bands = np.add.reduceat(power, _BAND_STARTS, axis=1)
    floor = bands.max(1, keepdims=True) * _DYNAMIC_RANGE + DIGITAL_SILENCE / 10
    levels = np.log10(bands + floor, dtype=np.float32)
    shape = levels - levels.mean(1, keepdims=True)
    change = np.diff(levels, axis=0, prepend=levels[:1]).clip(-_LARGEST_CHANGE, _LARGEST_CHANGE)
    return np.concatenate([shape, change], axis=1)


def speech_logits(power: Spectrogram, model: Path = SHIPPED) -> NDArray[np.float32]:
    """For each frame, the log-odds that someone is speaking. It looks about 1.3 s to either side."""
    weights = _load(model)
    hidden = np.maximum(features(power) @ weights["input"] + weights["input_bias"], 0)
    for dilation, kernel, bias in zip(DILATIONS, weights["kernels"], weights["biases"], strict=True):
        convolved = hidden @ kernel[1] + bias
        convolved[dilation:] += hidden[:-dilation] @ kernel[0]
        convolved[:-dilation] += hidden[dilation:] @ kernel[2]
        hidden += np.maximum(convolved, 0)
    logits: NDArray[np.float32] = hidden @ weights["output"] + weights["output_bias"]
    return logits


@cache
def _load(model: Path) -> dict[str, NDArray[np.float32]]:
    with np.load(model) as arrays:
        return dict(arrays)
