"""One track's packets, decoded in order, with what is known of any loss between them."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from earmark.audio.damage import Holes
from earmark.audio.lengths import BARE_STREAMS
from earmark.core.types import Seconds, StrPath

if TYPE_CHECKING:
    from av import AudioFrame, AudioStream, Packet
    from av.container import InputContainer

_MAX_FAILED_READS = 1000
_GAPLESS = {"ogg", "flac"}  # Their only gaps are what was lost.
_FRAMING_BYTES = 48  # More than a container puts around one packet.


class Piece(NamedTuple):
    time: Seconds | None
    length: Seconds
    frame: "AudioFrame | None"
    damaged: bool = False
    after_loss: bool = False
    """Any gap before it is damage, and no pause in the recording."""


def pieces(
    path: StrPath, container: "InputContainer", track: "AudioStream", wanted: Callable[[], bool]
) -> Iterator[Piece]:
    """The whole track in order, whether or not each piece of it can be decoded."""
    with Path(path).open("rb") if container.format.name == "aac" else nullcontext() as file:
        yield from _pieces(container, track, wanted, Holes(path, file))


def _pieces(
    container: "InputContainer", track: "AudioStream", wanted: Callable[[], bool], holes: Holes
) -> Iterator[Piece]:
    import av

    tick = float(track.time_base or 0)
    is_bare, is_gapless = container.format.name in BARE_STREAMS, container.format.name in _GAPLESS
    # In a WAV file the mark means only that the last packet is short.
    trusts_marks = container.format.name != "wav"
    skipped = _SkippedBytes()
    for _ in range(_MAX_FAILED_READS):
        try:
            for packet in container.demux():
                if packet.stream_index != track.index:
                    skipped.count(packet)
                    continue
                after_loss = skipped.before(packet) or is_gapless
                if is_bare and (missing := holes.time_before(packet)):
                    yield Piece(None, missing, None, damaged=True)
                if packet.duration and not wanted():
                    time = None if packet.pts is None else packet.pts * tick + holes.total
                    yield Piece(time, packet.duration * tick, None)
                    continue
                try:
                    frames = cast("list[AudioFrame]", packet.decode())
                except av.FFmpegError:
                    yield Piece(None, (packet.duration or 0) * tick, None, damaged=True)
                    continue
                for frame in frames:
                    time = None if frame.time is None else frame.time + holes.total
                    length = frame.samples / frame.sample_rate
                    yield Piece(time, length, frame, packet.is_corrupt and trusts_marks, after_loss)
            return
        except (av.FFmpegError, IndexError):  # PyAV raises IndexError when a new stream appears midway.
            yield Piece(None, 0.0, None, damaged=True)


class _SkippedBytes:
    """Notices bytes that belong to no packet of any track: FFmpeg passes over damage in silence."""

    def __init__(self) -> None:
        self._accounted_for: int | None = None

    def count(self, packet: "Packet[Any]") -> None:
        if self._accounted_for is not None:
            self._accounted_for += packet.size + _FRAMING_BYTES

    def before(self, packet: "Packet[Any]") -> bool:
        place, accounted_for = packet.pos, self._accounted_for
        if place is None:
            self.count(packet)
            return False
        self._accounted_for = place + packet.size + 2 * _FRAMING_BYTES
        return accounted_for is not None and place > accounted_for
