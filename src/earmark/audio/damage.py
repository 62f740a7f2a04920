"""Keeping the clock of a bare stream, such as MP3 or AAC, true across damaged bytes.

Such a stream has no timestamps. FFmpeg counts its packets, and so closes up every hole.
"""

import mmap
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from earmark.audio.container import open_container, sound_track
from earmark.audio.lengths import stated_length
from earmark.core.types import Seconds, StrPath

if TYPE_CHECKING:
    from av import Packet

# Where files were joined, the next one's tags and cover lie between two frames, and are no loss.
_TAGS = re.compile(rb"ID3[\x02-\x04]\x00|APETAGEX")
_TAGS_WITHIN = 8192
_PACKETS_TO_RECOVER = 8  # Noise now and then passes for a frame or two.
_OVERSIZED = 3
_LEAST_USUAL_BYTES = 500  # At a varying bit rate, an opening silence has tiny packets.


class Holes:
    """Is shown every packet in turn. It suspects damage undecoded, so skipping keeps the same clock."""

    def __init__(self, path: StrPath, file: BinaryIO | None) -> None:
        """`file` is for a format whose reader drops damaged bytes, and does not pass them on as a packet."""
        self.total: Seconds = 0.0
        self._path, self._file = path, file
        self._missing: list[tuple[int, Seconds]] | None = None
        self._packets = self._bytes = 0

    def time_before(self, packet: "Packet[Any]") -> Seconds:
        if self._missing is None and self._looks_damaged(packet):
            self._missing = sorted(_missing_time(self._path).items(), reverse=True)
        missing = 0.0
        while self._missing and self._missing[-1][0] <= self._packets:
            missing += self._missing.pop()[1]
        self.total += missing
        self._packets, self._bytes = self._packets + 1, self._bytes + packet.size
        return missing

    def _looks_damaged(self, packet: "Packet[Any]") -> bool:
        if self._file is not None and packet.pos is not None:
            self._file.seek(packet.pos)
            if self._file.read(packet.size) != bytes(packet):
                return True
        return bool(self._packets) and packet.size > _OVERSIZED * max(
            self._bytes / self._packets, _LEAST_USUAL_BYTES
        )


@dataclass
class _Hole:
    """Bytes that gave no sound."""

    first: int
    stop: int
    next_packet: int
    counted: Seconds
    """What the packets that FFmpeg saw there add to its clock."""


def _missing_time(path: StrPath) -> dict[int, Seconds]:
    """By the number of the packet after each hole, the time that FFmpeg's clock lacks there.

    This is exact at a constant bit rate, or for one hole in a file that states its length.
    """
    with Path(path).open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        holes, good_bytes, good_time, stated = _survey(path, content)
        holes = [
            hole
            for hole in holes
            if not _TAGS.search(content[hole.first : min(hole.stop, hole.first + _TAGS_WITHIN)])
        ]
    if not holes or not good_time:
        return {}
    seconds_a_byte = good_time / good_bytes
    by_stated_length = (stated - good_time) / sum(hole.stop - hole.first for hole in holes)
    # A file that is also cut off, or joined to another, states a length that says nothing of its holes.
    if 0.5 < by_stated_length / seconds_a_byte < 2:
        seconds_a_byte = by_stated_length
    return {h.next_packet: max((h.stop - h.first) * seconds_a_byte - h.counted, 0.0) for h in holes}


def _survey(path: StrPath, content: mmap.mmap) -> tuple[list[_Hole], int, Seconds, Seconds]:
    """The holes, the size and length of all that can be decoded, and the length that the file states."""
    holes: list[_Hole] = []
    good_bytes, good_time = 0, 0.0
    reached, clock, clock_at_reached, clock_at_hole = 0, 0.0, 0.0, 0.0
    with open_container(path) as container:
        track = sound_track(container, path)
        for number, packet in enumerate(container.demux(track)):
            length = float((packet.duration or 0) * (track.time_base or 0))
            if _decodes(packet) and (place := content.find(bytes(packet), reached)) >= 0:
                if good_bytes and place > reached:
                    if not holes or number - holes[-1].next_packet >= _PACKETS_TO_RECOVER:
                        holes.append(_Hole(reached, place, number, 0.0))
                        clock_at_hole = clock_at_reached
                    holes[-1] = _Hole(holes[-1].first, place, number, clock - clock_at_hole)
                good_bytes, good_time = good_bytes + packet.size, good_time + length
                reached, clock_at_reached = place + packet.size, clock + length
            clock += length
        return holes, good_bytes, good_time, stated_length(container, track)


def _decodes(packet: "Packet[Any]") -> bool:
    import av

    try:
        packet.decode()
    except av.FFmpegError:
        return False
    return packet.size > 0
