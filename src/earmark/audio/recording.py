"""Sound that can be read from its start again and again, whether it is in a file or in memory."""

import hashlib
from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np
import xxhash
from numpy.typing import ArrayLike, NDArray

from earmark.audio.container import MediaInfo, probe
from earmark.audio.convert import BLOCK_SECONDS, Converter
from earmark.audio.decode import decode_blocks
from earmark.audio.mixing import CONTEXT
from earmark.audio.samples import RATE, Samples
from earmark.audio.spans import Span
from earmark.core.errors import InputError
from earmark.core.types import Seconds
from earmark.system.files import naming

_RATES = range(1_000, 768_001)
_MAX_CHANNELS = 8
_SETTLING = 0.5  # A decoder needs some packets before its output is right.


@dataclass(frozen=True, eq=False)
class Recording:
    content: Path | NDArray[np.generic]
    """A file, or samples of shape (time, channels)."""
    rate: int = 0
    track: int | None = None
    channel: int | None = None

    @classmethod
    def from_samples(cls, samples: ArrayLike, rate: int) -> "Recording":
        """Takes floats from -1 to 1 or PCM integers; mono, or with channels along either axis."""
        array = np.asarray(samples)
        if array.ndim == 1:
            array = array[:, None]
        if array.ndim == 2 and 0 < len(array) < array.shape[1]:
            array = array.T
        if array.ndim != 2 or array.dtype.kind not in "fiu" or not 0 < array.shape[1] <= _MAX_CHANNELS:
            raise InputError(f"samples must be numbers in 1 to {_MAX_CHANNELS} channels, not {array.shape}")
        if rate not in _RATES:
            raise InputError(f"the sample rate must be from {_RATES[0]} to {_RATES[-1]} Hz, not {rate!r}")
        return cls(array, int(rate))

    def info(self) -> MediaInfo:
        if isinstance(self.content, Path):
            return probe(self.content, self.track)
        if self.track not in (None, 1):
            raise InputError(f"there is no sound track {self.track}; samples have one")
        return MediaInfo(len(self.content) / self.rate, self.content.shape[1], has_video=False)

    def digest(self) -> str:
        """Names the content, whatever the file is called."""
        if not isinstance(self.content, Path):
            digest = xxhash.xxh3_128(f"{self.rate} {self.content.shape} {self.content.dtype}".encode())
            digest.update(np.ascontiguousarray(self.content).tobytes())
            return digest.hexdigest()
        with naming(self.content), self.content.open("rb") as file:
            return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()

    def stamp(self) -> tuple[int, ...]:
        """Changes if the file is replaced or written to, even if it is then put back as it was."""
        if not isinstance(self.content, Path):
            return ()
        with naming(self.content):
            status = self.content.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def blocks(
        self,
        warn: Callable[[str], object] = lambda _: None,
        wanted: Callable[[Seconds], bool] = lambda _: True,
    ) -> Iterator[Samples]:
        if isinstance(self.content, Path):
            return decode_blocks(
                self.content, track=self.track, channel=self.channel, warn=warn, wanted=wanted
            )
        return self._converted(self.content)

    def excerpts(self, spans: Sequence[Span]) -> Iterator[Samples]:
        """The sound of each span, decoding little else. The spans must be in order of their starts."""
        if not spans:
            return
        margin = _SETTLING + (CONTEXT if self.info().channels > 2 else 0.0)
        starts = [start - margin for start, _ in spans]
        ends = list(accumulate((end + margin for _, end in spans), max, initial=-1.0))
        blocks = self.blocks(wanted=lambda time: time < ends[bisect(starts, time)])
        held, held_end = np.zeros(0, np.float32), 0
        for start, end in spans:
            first, last = max(round(start * RATE), 0), round(end * RATE)
            while held_end < last and (block := next(blocks, None)) is not None:
                held = np.concatenate([held[max(first - held_end + len(held), 0) :], block])
                held_end += len(block)
            offset = held_end - len(held)
            yield held[first - offset : last - offset]

    def _converted(self, array: NDArray[np.generic]) -> Iterator[Samples]:
        import av

        channels = array.shape[1]
        if self.channel is not None and self.channel > channels:
            raise InputError(f"there is no channel {self.channel}; the samples have {channels}")
        converter = None
        for start in range(0, len(array), BLOCK_SECONDS * self.rate):
            block = _full_scale(array[start : start + BLOCK_SECONDS * self.rate])
            frame = av.AudioFrame.from_ndarray(
                block.reshape(1, -1), format="flt", layout=f"{channels} channels"
            )
            frame.sample_rate = self.rate
            converter = converter or Converter(frame, self.channel)
            yield from converter.add(frame)
        if converter is not None:
            yield from converter.flush()


def _full_scale(block: NDArray[np.generic]) -> NDArray[np.float32]:
    floats = np.ascontiguousarray(block, np.float32)
    if block.dtype.kind == "f":
        return floats
    # Python's integers arrive as 64 bits wide, and then hold 16-bit sound.
    half_range = 2.0 ** (8 * block.itemsize - 1) if block.itemsize < 8 else 2.0**15
    return floats / np.float32(half_range) - np.float32(block.dtype.kind == "u")
