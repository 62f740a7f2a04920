"""One track's packets, decoded in order, with what is known of any loss between them."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from earmark.audio.damage import AviHoles, Holes, StreamHoles
from earmark.audio.framing import MUCH_BYTES, has_first_chunk, is_whole, read_at
from earmark.audio.lengths import BARE_STREAMS, Extent
from earmark.core.types import Seconds, StrPath

if TYPE_CHECKING:
    from av import AudioFrame, AudioStream, Packet
    from av.container import InputContainer

JITTER: Seconds = 0.06
"""Timestamps wobble by a packet or two; only a larger step is a gap."""

_NONE_SKIPPED = range(0)
_MAX_FAILED_READS = 1000
_GAPLESS = {"ogg", "flac"}  # Their only gaps are what was lost.
_FRAMED_CODECS = {"mp2", "mp3", "ac3"}  # In a WAV file, they are a bare stream behind a header.
_FRAMING_BYTES = 48  # More than a container puts around one packet.


class Piece(NamedTuple):
    time: Seconds | None
    length: Seconds
    frame: "AudioFrame | None"
    damaged: bool = False
    after_loss: bool = False
    """Any gap before it is damage, and no pause in the recording."""


class TrackReader:
    def __init__(self, path: StrPath, container: "InputContainer", track: "AudioStream") -> None:
        import av

        self._error = av.FFmpegError
        self.extent = Extent()
        self._path, self._container, self._track = path, container, track
        self._kind = container.format.name
        self._tick = float(track.time_base or 0)
        self._holes = Holes()
        self._skipped = _SkippedBytes()
        self._expected_time: Seconds | None = None
        self._start_is_lost = False

    @property
    def clock_is_unsure(self) -> bool:
        """Whether sound of unknown length was lost."""
        return self._holes.is_unsure or self._start_is_lost

    def pieces(self, wanted: Callable[[], bool]) -> Iterator[Piece]:
        """The whole track in order, whether or not each piece of it can be decoded."""
        index = self._track.index
        with ExitStack() as stack:
            self._holes = self._holes_for_kind(stack)
            for _ in range(_MAX_FAILED_READS):
                try:
                    for packet in self._container.demux():
                        if packet.stream_index == index:
                            yield from self._pieces_of(packet, wanted)
                        else:
                            self._skipped.count(packet)
                            ticks = (packet.pts or 0) + (packet.duration or 0)
                            self.extent.include(packet.pos, packet.size, ticks * float(packet.time_base or 0))
                    if self.extent.place is not None:
                        self.extent.place = max(self.extent.place, self._holes.last_byte)
                    return
                except (self._error, IndexError):  # PyAV raises IndexError when a stream appears midway.
                    yield Piece(None, 0.0, None, damaged=True)

    def _holes_for_kind(self, stack: ExitStack) -> Holes:
        if self._kind == "avi":
            return AviHoles(self._path, self._track)
        is_wrapped = self._kind == "wav" and self._track.codec.canonical_name in _FRAMED_CODECS
        if self._kind not in BARE_STREAMS and not is_wrapped:
            return Holes()
        file = stack.enter_context(Path(self._path).open("rb")) if self._kind == "aac" else None  # noqa: SIM115
        return StreamHoles(self._path, file, has_header=is_wrapped)

    def _pieces_of(self, packet: "Packet[Any]", wanted: Callable[[], bool]) -> Iterator[Piece]:
        holes, tick = self._holes, self._tick
        time, length = None if packet.pts is None else packet.pts * tick, (packet.duration or 0) * tick
        skipped = self._skipped.before(packet)
        if self._expected_time is None and self._is_after_lost_start(packet):
            self._start_is_lost = True
            yield Piece(None, 0.0, None, damaged=True)
        after_loss = self._is_after_loss(time, skipped)
        end = self._expected_time = (time or 0.0) + length
        if (missing := holes.time_before(packet, skipped)) is not None:
            yield Piece(None, missing, None, damaged=True)
        if length and not wanted():
            self.extent.include(packet.pos, packet.size, end)
            yield Piece(None if time is None else time + holes.total, length, None)
            return
        try:
            frames: list[Any] = packet.decode()
        except self._error:
            yield Piece(None, length, None, damaged=not holes.is_filler(packet))
            return
        self.extent.include(packet.pos, packet.size, end)
        # In a WAV file the mark means only that the last packet is short.
        damaged = packet.is_corrupt and self._kind != "wav"
        for frame in frames:
            time = None if frame.pts is None else frame.pts * tick + holes.total
            yield Piece(time, frame.samples / frame.sample_rate, frame, damaged, after_loss)

    def _is_after_loss(self, time: Seconds | None, skipped: range) -> bool:
        if self._kind in _GAPLESS:
            return True
        if not skipped or time is None or time <= (self._expected_time or time) + JITTER / 2:
            return False
        return not is_whole(self._path, self._kind, skipped.start, skipped.stop)

    def _is_after_lost_start(self, first: "Packet[Any]") -> bool:
        """These kinds open without the start of their sound, and the clock then counts from what is left."""
        place = first.pos or 0
        if self._kind == "avi":
            return place > 0 and not has_first_chunk(self._path, place)
        if self._kind == "mpeg":
            return place > MUCH_BYTES and b"\0\0\1" not in read_at(self._path, 0, MUCH_BYTES)
        if self._kind == "mpegts":
            return place > MUCH_BYTES and not is_whole(self._path, self._kind, 0, place)
        return self._kind == "flac" and first.size > MUCH_BYTES and not bytes(first).startswith(b"\xff")


class _SkippedBytes:
    """Notices bytes that belong to no packet of any track: FFmpeg passes over damage in silence."""

    def __init__(self) -> None:
        self._place = self._accounted_for = 0

    def count(self, packet: "Packet[Any]") -> None:
        self._accounted_for += packet.size + _FRAMING_BYTES

    def before(self, packet: "Packet[Any]") -> range:
        """From the track's packet before, or the start of the file, to this one, if such bytes lie there."""
        if packet.pos is None:
            self.count(packet)
            return _NONE_SKIPPED
        skipped = range(self._place, packet.pos) if packet.pos > self._accounted_for else _NONE_SKIPPED
        self._place, self._accounted_for = packet.pos, packet.pos + packet.size + 2 * _FRAMING_BYTES
        return skipped
