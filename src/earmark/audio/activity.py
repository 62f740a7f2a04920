"""Speech detection: where sound rises above the background in the bands that a voice fills."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark.audio.samples import RATE, Samples

HOP = 320
STEP = HOP / RATE

_BAND_EDGES = [2, 10, 24, 68]  # In bins of 50 Hz: voicing, the first formant, the higher ones.
_TAPER = np.hanning(HOP).astype(np.float32)
_DIGITAL_SILENCE = 1e-7  # About the rounding noise of 16-bit sound, in one band.
_ABOVE_BACKGROUND = 10 ** (6.0 / 10)
_BELOW_SPEECH = 10 ** (-22.0 / 10)


@dataclass(frozen=True)
class Activity:
    """One reading every `STEP` seconds."""

    level: NDArray[np.float64]
    """Decibels, from no fixed zero."""
    audible: NDArray[np.bool_]
    """Anything but silence and steady noise. Only what fails this is thrown away unheard."""
    loud: NDArray[np.bool_]
    """Audible, and not far below the loudest speech nearby."""

    def between(self, first: int, last: int) -> "Activity":
        return Activity(self.level[first:last], self.audible[first:last], self.loud[first:last])


def measure(samples: Samples) -> Activity:
    """Judge up to about a minute of sound against its own background."""
    frames = np.pad(samples, (0, -len(samples) % HOP)).reshape(-1, HOP)
    power = np.abs(np.fft.rfft(frames * _TAPER)[:, : _BAND_EDGES[-1]]) ** 2
    bands = np.add.reduceat(power, _BAND_EDGES[:-1], axis=1).T.astype(float) + _DIGITAL_SILENCE
    steady = np.stack([moving_mean(band, 7) for band in bands])
    # Sorting, since the first call of np.percentile imports for longer than a short clip can spare.
    background = np.sort(steady)[:, len(frames) // 12, None]
    audible = (steady / background).max(0) > _ABOVE_BACKGROUND
    total = (bands - background).clip(_DIGITAL_SILENCE).sum(0)
    loud = audible & (total > np.sort(total)[-1 - len(total) // 20] * _BELOW_SPEECH)
    return Activity(10 * np.log10(bands.sum(0)), audible, loud)


def moving_mean(values: NDArray[np.float64], width: int) -> NDArray[np.float64]:
    """Centred on each value; `width` is odd."""
    return np.convolve(np.pad(values, width // 2, "edge"), np.full(width, 1 / width), "valid")


def deepest_pause(level: NDArray[np.float64], first: int, last: int, *, lean: float = 0.0) -> int:
    """The best step to cut at, from `first` up to `last`. Each second later is worth `lean` decibels."""
    quiet = (moving_mean(level, 9) + moving_mean(level, 25))[first:last] / 2
    return first + int((quiet - lean * STEP * np.arange(len(quiet))).argmin())
