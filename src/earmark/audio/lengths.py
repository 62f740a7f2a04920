"""The length that a file states against what it holds: cut-off downloads, and stale headers."""

import os
import re
from io import FileIO
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from earmark.core.types import Seconds, StrPath

if TYPE_CHECKING:
    from av import AudioStream
    from av.container import InputContainer

BARE_STREAMS = {"mp3", "aac", "loas", "ac3", "eac3", "amr", "dts"}
"""Frames with no timestamps. FFmpeg guesses their length, unless an MP3 has an encoder's header."""

_LONGEST_OGG_PAGE = 65_307
_LAST_PAGE_FLAG = 4
_UNKNOWN_WAV_SIZE = 0x7FFF_0000  # Programs that write to a pipe claim about 2 or 4 GB.
_MATROSKA_LENGTH = re.compile(r"(\d{1,9}):(\d\d):(\d\d(?:\.\d+)?)")
# WAV and AIFF: the name of the chunk that holds the sound, and the order of the bytes of a size.
_CHUNKED: dict[bytes, tuple[bytes, Literal["little", "big"]]] = {
    b"RIFF": (b"data", "little"),
    b"FORM": (b"SSND", "big"),
}
_CHUNK_NAME = re.compile(rb"[ -~]{4}")
_APPENDED_TAG = re.compile(rb"ID3|TAG|APETAGEX")
_MOST_CHUNKS = 64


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


def is_cut_off(path: StrPath, container: "InputContainer", track: "AudioStream", reached: Seconds) -> bool:
    """FFmpeg measures Ogg and WAV files by what is there, so their own marks are read instead."""
    kind = container.format.name
    if kind not in ("ogg", "wav"):
        return stated_length(container, track) > reached * 1.01 + 1
    with Path(path).open("rb") as file:
        head, size = file.read(8), file.seek(0, os.SEEK_END)
        if kind == "wav":
            return head[:4] == b"RIFF" and size < int.from_bytes(head[4:], "little") < _UNKNOWN_WAV_SIZE
        file.seek(max(size - _LONGEST_OGG_PAGE, 0))
        flags = file.read().rpartition(b"OggS\0")[2][:1]
    return not (flags and flags[0] & _LAST_PAGE_FLAG)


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
