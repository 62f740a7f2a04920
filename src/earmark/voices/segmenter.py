"""pyannote's segmentation 3.0: which of up to three voices speak, moment by moment, within ten seconds."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from earmark.audio import RATE, Samples
from earmark.voices.filterbank import HOP
from earmark.voices.runtime import open_network, usable

KIND = "pyannote's segmentation 3.0 in ONNX"

# The model's classes: nobody, each voice alone, and each pair.
_MEMBERS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32)
# In samples: from one of its frames to the next, and how far each sees.
_STRIDE = 270
_REACH = 991


class Segmenter:
    def __init__(self, file: Path) -> None:
        with usable(file, KIND):
            self._network = open_network(file)
            self._input = self._network.get_inputs()[0].name
            self.activity(np.ones(RATE, np.float32))

    def activity(self, samples: Samples) -> NDArray[np.float32]:
        """For each frame of the filter bank, the probability that each voice speaks."""
        if not samples.any():
            return np.zeros((len(samples) // HOP, _MEMBERS.shape[1]), np.float32)
        padded = np.pad(samples, (0, max(RATE - len(samples), 0)))
        log_probabilities = self._network.run(None, {self._input: padded[None, None]})[0][0]
        centres = (np.arange(len(samples) // HOP) + 0.5) * HOP
        nearest = np.rint((centres - _REACH / 2) / _STRIDE).astype(int).clip(0, len(log_probabilities) - 1)
        return np.asarray(np.exp(log_probabilities[nearest]) @ _MEMBERS, np.float32)
