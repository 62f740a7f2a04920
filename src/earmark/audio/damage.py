"""Keeping the clock true across damaged bytes, where packets have no timestamps.

That is so in a bare stream, such as MP3 or AAC, and in AVI. FFmpeg counts the packets, and so closes up
every hole.
"""

import mmap
from bisect import bisect_left
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, BinaryIO

from earmark.audio.container import open_container, sound_track
from earmark.audio.framing import MUCH_BYTES, TAG, has_index_or_tag, mapped, read_at, tag_end
from earmark.audio.lengths import stated_length
from earmark.core.types import Seconds, StrPath

if TYPE_CHECKING:
    from av import AudioStream, Packet

_PACKETS_TO_RECOVER = 8  # Noise now and then passes for a frame or two.
_OVERSIZED = 3
_LEAST_USUAL_BYTES = 500  # At a varying bit rate, an opening silence has tiny packets.
_NEGLIGIBLE: Seconds = 0.1
_CHUNK_HEADER = 8


class Holes:
    """Is shown every packet in turn, undecoded, so that skipping keeps the same clock.

    This one is for files with timestamps, which need no help.
    """

    total: Seconds = 0.0
    is_unsure = False
    """Whether there was a hole whose length cannot be known."""
    last_byte = 0
    """Where the last good packet ends, if that was surveyed. After a hole, FFmpeg can misplace packets."""

    def time_before(self, packet: "Packet[Any]", skipped: range) -> Seconds | None:
        """How long the hole before this packet is, if there is one. `skipped` has bytes of no packet."""
        return None

    def is_filler(self, packet: "Packet[Any]") -> bool:
        """Whether a packet that cannot be decoded is a tag or padding, and so no loss."""
        return False


class AviHoles(Holes):
    """The index at the end of the file has the true time of each chunk."""

    def __init__(self, path: StrPath, track: "AudioStream") -> None:
        self._path, self._index = path, track.index_entries
        self._counted = 0
        last, ticks = self._index[-1] if len(self._index) else None, track.frames or 1
        # Without one, FFmpeg makes its own as it reads, by counting.
        self._has_index = last is not None and last.timestamp > ticks / 2
        # For sound of a fixed sample size, such as PCM, the index counts bytes.
        self._per_tick = round((last.timestamp + last.size) / ticks) if last and last.timestamp > ticks else 1

    def time_before(self, packet: "Packet[Any]", skipped: range) -> Seconds | None:
        counted = max(self._counted, packet.pts or 0)
        self._counted = counted + (packet.duration or 0)
        if not skipped:
            return None
        chunk = skipped.stop - _CHUNK_HEADER
        number = bisect_left(range(len(self._index)), chunk, key=lambda n: self._index[n].pos)
        if self._has_index and number < len(self._index) and self._index[number].pos == chunk:
            true = self._index[number].timestamp / self._per_tick
            missing = (true - counted) * float(packet.time_base) - self.total
            if missing < _NEGLIGIBLE:
                return None
            self.total += missing
            return missing
        if skipped.start and len(skipped) > MUCH_BYTES:
            with mapped(self._path) as content:
                if not has_index_or_tag(content[skipped.start : skipped.stop]):
                    self.is_unsure = True
                    return 0.0
        return None


class StreamHoles(Holes):
    """At the first sign of damage, the whole stream is surveyed."""

    def __init__(self, path: StrPath, file: BinaryIO | None, *, has_header: bool) -> None:
        """`file` is for a format whose reader drops damaged bytes, and does not pass them on as a packet."""
        self._path, self._file = path, file
        self._start = None if has_header else tag_end(TAG.match(read_at(path, 0, 32)))
        self._missing: list[tuple[int, Seconds]] | None = None
        self._packets = self._bytes = self._tag_end = 0

    def time_before(self, packet: "Packet[Any]", skipped: range) -> Seconds | None:
        if self._start is None:
            self._start = packet.pos or 0
        if self._missing is None and self._looks_damaged(packet, self._start):
            survey = _survey(self._path, self._start)
            by_packet, self.is_unsure = _missing_time(survey)
            self.last_byte = survey.last_byte
            self._missing = sorted(by_packet.items(), reverse=True)
        missing = None
        if self._missing and self._missing[-1][0] <= self._packets:
            missing = self._missing.pop()[1]
            self.total += missing
        self._packets, self._bytes = self._packets + 1, self._bytes + packet.size
        return missing

    def is_filler(self, packet: "Packet[Any]") -> bool:
        content, place = bytes(packet), packet.pos or 0
        if tag := TAG.search(content):
            # Bits of a cover pass for frames, and the last of them can swallow the start of a real one.
            self._tag_end = place + tag_end(tag) + MUCH_BYTES
        return place < self._tag_end or len(set(content)) == 1 or content.startswith((b"TAG", b"LYRICS"))

    def _looks_damaged(self, packet: "Packet[Any]", start: int) -> bool:
        if not self._packets:
            return (packet.pos or 0) + packet.size - start > MUCH_BYTES
        if self._file is not None and packet.pos is not None:
            self._file.seek(packet.pos)
            if self._file.read(packet.size) != bytes(packet):
                return True
        return packet.size > _OVERSIZED * max(self._bytes / self._packets, _LEAST_USUAL_BYTES)


@dataclass
class _Hole:
    """Bytes that gave no sound."""

    first: int
    stop: int
    next_packet: int
    counted: Seconds
    """What the packets that FFmpeg saw there add to its clock."""

    @property
    def size(self) -> int:
        return self.stop - self.first


@dataclass
class _Survey:
    start: int
    stated_length: Seconds
    holes: list[_Hole] = field(default_factory=list)
    last_byte: int = 0
    good_bytes: int = 0
    good_time: Seconds = 0.0
    usual_sizes: int = 0
    """The bytes in packets that are as long as the one before, as all are at a constant bit rate."""


def _missing_time(survey: _Survey) -> tuple[dict[int, Seconds], bool]:
    """By the number of the packet after each hole, the time that FFmpeg's clock lacks there.

    Also whether that is a guess. It is exact at a constant bit rate, or for one hole in a file that states
    its length.
    """
    holes, lacking = survey.holes, survey.stated_length - survey.good_time
    if not holes or not survey.good_time:
        return {}, False
    seconds_a_byte = survey.good_time / survey.good_bytes
    by_size = seconds_a_byte * sum(hole.size for hole in holes)
    is_exact = survey.usual_sizes > 0.98 * survey.good_bytes
    missing = {}
    # A file that is also cut off, or joined to another, states a length that says nothing of its holes.
    if 0.5 < lacking / by_size < 2:
        seconds_a_byte *= lacking / by_size
        is_exact |= len(holes) == 1
    elif holes[0].first == survey.start:
        # It may have been sound or a cover. Players start after it.
        missing, holes, is_exact = {holes[0].next_packet: 0.0}, holes[1:], False
    missing |= {hole.next_packet: max(hole.size * seconds_a_byte - hole.counted, 0.0) for hole in holes}
    return missing, not is_exact and by_size > _NEGLIGIBLE


def _survey(path: StrPath, start: int) -> _Survey:
    """Decodes all that it can. `start` is where the first frame should be."""
    reached, size_before = start, 0
    clock = clock_at_reached = clock_at_hole = 0.0
    with mapped(path) as content, open_container(path) as container:
        track = sound_track(container, path)
        survey = _Survey(start, stated_length(container, track))
        holes = survey.holes
        for number, packet in enumerate(container.demux(track)):
            length = float((packet.duration or 0) * (track.time_base or 0))
            if _decodes(packet) and (place := content.find(bytes(packet), reached)) >= 0:
                if place > reached + (0 if survey.good_bytes else MUCH_BYTES):
                    if not holes or number - holes[-1].next_packet >= _PACKETS_TO_RECOVER:
                        holes.append(_Hole(reached, place, number, 0.0))
                        clock_at_hole = clock_at_reached
                    holes[-1] = _Hole(holes[-1].first, place, number, clock - clock_at_hole)
                survey.good_bytes += packet.size
                survey.good_time += length
                survey.usual_sizes += packet.size * (abs(packet.size - size_before) <= 2)
                reached, size_before, clock_at_reached = place + packet.size, packet.size, clock + length
            clock += length
        survey.holes, survey.last_byte = _without_tags(holes, content), reached
    return survey


def _without_tags(holes: list[_Hole], content: mmap.mmap) -> list[_Hole]:
    """Where files were joined, the next one's tags and cover lie between two frames, and are no loss."""
    kept, end = [], 0
    for hole in holes:
        if tag := TAG.search(content[hole.first : min(hole.stop, hole.first + 2 * MUCH_BYTES)]):
            end = hole.first + tag_end(tag)
        elif hole.first >= end:
            kept.append(hole)
    return kept


def _decodes(packet: "Packet[Any]") -> bool:
    import av

    try:
        packet.decode()
    except av.FFmpegError:
        return False
    return packet.size > 0
