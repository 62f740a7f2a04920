"""The length that a file states against what it holds: cut-off downloads, and stale headers."""

import os
import re
from dataclasses import dataclass
from io import FileIO
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from earmark.audio.framing import MUCH_BYTES, TAG, has_index_or_tag, read_at, tag_end
from earmark.core.types import Seconds, StrPath

if TYPE_CHECKING:
    from av import AudioStream
    from av.container import InputContainer

BARE_STREAMS = {"mp3", "aac", "loas", "ac3", "eac3", "amr", "dts"}
"""Frames with no timestamps. FFmpeg guesses their length, unless an MP3 has an encoder's header."""

_ONE_LENGTH = {"asf", "flv"}  # They state only the length of their longest track.
_STATING_THE_END = {
    "matroska,webm",
    "flac",
    "flv",
}  # The "length" counts from zero, wherever the sound starts.
_STREAMED = {"flv", "mpegts", "mpeg"}  # FFmpeg may take their length from the last packet that it finds.
_LONGEST_MP4_HEADER = 2**20
_MP3_HEADER = re.compile(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(?P<size>.{4})", re.DOTALL)
_LONGEST_OGG_PAGE = 65_307
_LAST_PAGE_FLAG = 4
_UNKNOWN_RIFF_SIZE = 0x7FFF_0000  # Programs that write to a pipe claim about 2 or 4 GB.
_MATROSKA_LENGTH = re.compile(r"(\d{1,9}):(\d\d):(\d\d(?:\.\d+)?)")
# WAV and AIFF: the name of the chunk that holds the sound, and the order of the bytes of a size.
_CHUNKED: dict[bytes, tuple[bytes, Literal["little", "big"]]] = {
    b"RIFF": (b"data", "little"),
    b"FORM": (b"SSND", "big"),
}
_CHUNK_NAME = re.compile(rb"[ -~]{4}")
_APPENDED_TAG = re.compile(rb"ID3|TAG|APETAGEX")
_MOST_CHUNKS = 64


@dataclass
class Extent:
    """How far the sound packets and those of any other track have reached."""

    place: int | None = None
    time: Seconds = 0.0

    def include(self, place: int | None, size: int, end: Seconds) -> None:
        """Called for every packet, so it takes plain numbers."""
        if place is None:
            self.place = self.place and self.place + size
        elif self.place is None or place + size > self.place:
            self.place = place + size
        if end > self.time:
            self.time = end


def stated_length(container: "InputContainer", track: "AudioStream") -> Seconds:
    """The length that the file vouches for, or zero."""
    if container.format.name in BARE_STREAMS and not track.start_time:
        return 0.0
    if track.duration and track.time_base:
        return float(track.duration * track.time_base)
    if len(container.streams) == 1:
        return (container.duration or 0) / 1e6
    tag = _MATROSKA_LENGTH.fullmatch(track.metadata.get("DURATION", ""))
    return 3600 * int(tag[1]) + 60 * int(tag[2]) + float(tag[3]) if tag else 0.0


def is_unreadable_after(
    path: StrPath, container: "InputContainer", track: "AudioStream", reached: Seconds, extent: Extent
) -> bool:
    """Whether much of the file lies unread after the last packet, and is neither an index nor a tag."""
    if extent.place is None:
        return False
    kind, one_second = container.format.name, extent.place / max(reached, 1.0)
    much = max(_LONGEST_OGG_PAGE if kind == "ogg" else MUCH_BYTES, one_second)
    unread = Path(path).stat().st_size - extent.place
    if unread < much or has_index_or_tag(read_at(path, extent.place, MUCH_BYTES)):
        return False
    if kind == "mp3" and (end := _outgrown_mp3_end(path)):
        return abs(extent.place - end) > MUCH_BYTES
    is_fragmented = "mp4" in kind and b"mvex" in read_at(path, 0, _LONGEST_MP4_HEADER)
    if kind in _STREAMED or is_fragmented or not stated_length(container, track):
        return True
    # Cameras and editors append data of their own to a file that has all that it states.
    return is_cut_off(path, container, track, reached, extent)


def is_cut_off(
    path: StrPath, container: "InputContainer", track: "AudioStream", reached: Seconds, extent: Extent
) -> bool:
    """FFmpeg measures Ogg and WAV files by what is there, so their own marks are read instead."""
    kind = container.format.name
    if kind == "mp3" and _outgrown_mp3_end(path):
        return False
    if kind == "avi" and int.from_bytes(read_at(path, 4, 4), "little") >= _UNKNOWN_RIFF_SIZE:
        return False
    if kind not in ("ogg", "wav"):
        stated, zero = stated_length(container, track), (container.start_time or 0) / 1e6
        if kind in _ONE_LENGTH:
            stated, reached = (container.duration or 0) / 1e6, max(reached, extent.time - zero)
        if kind in _STATING_THE_END and stated > zero > 0:
            stated -= zero
        return stated > reached * 1.01 + 1
    with Path(path).open("rb") as file:
        head, size = file.read(8), file.seek(0, os.SEEK_END)
        if kind == "wav":
            return head[:4] == b"RIFF" and size < int.from_bytes(head[4:], "little") < _UNKNOWN_RIFF_SIZE
        file.seek(max(size - _LONGEST_OGG_PAGE, 0))
        flags = file.read().rpartition(b"OggS\0")[2][:1]
    return not (flags and flags[0] & _LAST_PAGE_FLAG)


def _outgrown_mp3_end(path: StrPath) -> int | None:
    """Where an encoder's header says that the sound ends, if much follows: padding, or another file.

    FFmpeg then ignores the header, and guesses a length from the file's size.
    """
    start = tag_end(TAG.match(read_at(path, 0, 32)))
    if header := _MP3_HEADER.search(read_at(path, start, 64)):
        size = int.from_bytes(header["size"], "big")
        if Path(path).stat().st_size - start > size * 17 / 16:
            return start + size
    return None


def corrected_size(file: FileIO) -> tuple[int, bytes] | None:
    """Where a WAV or AIFF header understates its sound, and what it should say there.

    A recorder that crashes leaves the size that it last wrote. What follows is then more sound, not a chunk.
    """
    if (magic := file.read(4)) not in _CHUNKED:
        return None
    wanted, order = _CHUNKED[magic]
    total = file.seek(0, os.SEEK_END)
    place = 12
    for _ in range(_MOST_CHUNKS):
        file.seek(place)
        header = file.read(8)
        size = int.from_bytes(header[4:], order)
        if header[:4] == wanted:
            break
        place += 8 + size + size % 2
    else:
        return None
    end = place + 8 + size
    # Not every program pads an odd size, as it should.
    for after in {end, end + size % 2}:
        file.seek(after)
        header = file.read(8)
        is_chunk = _CHUNK_NAME.match(header) and after + int.from_bytes(header[4:], order) <= total
        if len(header) < 8 or is_chunk or _APPENDED_TAG.match(header):
            return None
    return place + 4, min(total - place - 8, 2**32 - 1).to_bytes(4, order)
