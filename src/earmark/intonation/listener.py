"""Follows decoded audio block by block and keeps only its pitch and loudness."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from earmark.core.types import Seconds
from earmark.intonation.pitch import HOP, Floats, track
from earmark.intonation.settings import DEFAULTS, STEP, Settings

# Audio is tracked in chunks at fixed places, so the callers' blocks cannot affect the result.
_CHUNK = 3000
_MARGIN = 110


@dataclass(frozen=True, eq=False)
class Intonation:
    """A recording's contour. Reading k belongs to time `k * STEP`."""

    pitch: Floats
    """Semitones above 100 Hz, median filtered; NaN where unvoiced."""
    loudness: Floats
    """Decibels from full scale."""
    settings: Settings = DEFAULTS

    @property
    def duration(self) -> Seconds:
        return round(len(self.pitch) * STEP, 2)


class Listener:
    """Feed it 16 kHz mono blocks of any size, in order, then call `finish` once."""

    def __init__(self, settings: Settings = DEFAULTS) -> None:
        self._settings = settings
        self._samples = np.zeros((_CHUNK + 2 * _MARGIN) * HOP, np.float32)
        self._filled = _MARGIN * HOP
        # Half precision is finer than the ear, and holds an hour in 1.4 MB.
        self._readings = bytearray()

    def feed(self, block: Floats) -> None:
        while len(block):
            taken = min(len(block), len(self._samples) - self._filled)
            self._samples[self._filled : self._filled + taken] = block[:taken]
            self._filled += taken
            block = block[taken:]
            if self._filled == len(self._samples):
                self._keep(self._samples, _CHUNK)
                self._filled = 2 * _MARGIN * HOP
                self._samples[: self._filled] = self._samples[-self._filled :]

    def finish(self) -> Intonation:
        rest = np.pad(self._samples[: self._filled], (0, -self._filled % HOP))
        self._keep(rest, len(rest) // HOP - _MARGIN)
        pitch, loudness = np.frombuffer(self._readings, np.float16).reshape(-1, 2).T
        return Intonation(pitch, loudness, self._settings)

    def _keep(self, samples: Floats, count: int) -> None:
        readings = np.stack(track(samples, self._settings), axis=1)
        self._readings += readings[_MARGIN : _MARGIN + count].astype(np.float16).tobytes()


def listen(blocks: Iterable[Floats], settings: Settings = DEFAULTS) -> Intonation:
    """The contour of a whole recording, such as `earmark.audio.decode_blocks(path)`."""
    listener = Listener(settings)
    for block in blocks:
        listener.feed(block)
    return listener.finish()
