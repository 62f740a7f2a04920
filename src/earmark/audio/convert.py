"""Decoded frames of any rate, format and layout to mono samples at one rate."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from earmark.audio.mixing import Mixer
from earmark.audio.samples import RATE, Samples

if TYPE_CHECKING:
    from av import AudioFrame

BLOCK_SECONDS = 10
_LOUDEST = 1e5  # Above any real sample, even integers stored as floats; keeps squares finite.


class Converter:
    """Converts frames that all share the first one's shape. Frames are tiny, so it works in blocks."""

    def __init__(self, first: "AudioFrame", channel: int | None) -> None:
        import av

        self.shape = shape_of(first)
        self._channel = channel
        self._mixer = Mixer(first.layout.nb_channels)
        self._block = BLOCK_SECONDS * first.sample_rate
        self._queue = av.AudioFifo()
        # Packed samples, because PyAV cannot read more than seven planes.
        self._resampler = av.AudioResampler(format="flt", rate=RATE)

    def add(self, frame: "AudioFrame") -> Iterator[Samples]:
        frame.pts = None
        self._queue.write(frame)
        while self._queue.samples >= self._block:
            yield from self._resample(self._queue.read(self._block))

    def flush(self) -> Iterator[Samples]:
        if self._queue.samples:
            yield from self._resample(self._queue.read())
        yield from self._resample(None)
        yield from self._mixer.flush()

    def _resample(self, frame: "AudioFrame | None") -> Iterator[Samples]:
        for resampled in self._resampler.resample(frame):
            channels = resampled.to_ndarray().astype(np.float32, copy=False).reshape(resampled.samples, -1).T
            if not np.abs(channels).max() < _LOUDEST:
                channels = np.nan_to_num(channels).clip(-1, 1)
            if self._channel is None:
                yield from self._mixer.add(channels)
            else:
                yield np.ascontiguousarray(channels[min(self._channel, len(channels)) - 1])


def shape_of(frame: "AudioFrame") -> tuple[int, str, str]:
    return frame.sample_rate, frame.format.name, frame.layout.name
