"""Whether a file ends before it should, as a cut-off download does."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.options import StrPath
from earmark.records import Seconds

if TYPE_CHECKING:
    from av import AudioStream
    from av.container import InputContainer

# FFmpeg guesses the length of these from the bit rate, unless an MP3 has an encoder's header.
_GUESSED_LENGTH = {"mp3", "aac", "ac3", "eac3", "amr", "dts"}
_LONGEST_OGG_PAGE = 65_307
_LAST_PAGE_FLAG = 4
_UNKNOWN_WAV_SIZE = 0x7FFF_0000  # Programs that write to a pipe claim about 2 or 4 GB.


def is_cut_off(path: StrPath, container: "InputContainer", track: "AudioStream", reached: Seconds) -> bool:
    """FFmpeg measures Ogg and WAV files by what is there, so their own marks are read instead."""
    kind = container.format.name
    if kind not in ("ogg", "wav"):
        return _stated_length(container, track) > reached * 1.01 + 1
    with Path(path).open("rb") as file:
        head, size = file.read(8), file.seek(0, os.SEEK_END)
        if kind == "wav":
            return head[:4] == b"RIFF" and size < int.from_bytes(head[4:], "little") < _UNKNOWN_WAV_SIZE
        file.seek(max(size - _LONGEST_OGG_PAGE, 0))
        flags = file.read().rpartition(b"OggS\0")[2][:1]
    return not (flags and flags[0] & _LAST_PAGE_FLAG)


def _stated_length(container: "InputContainer", track: "AudioStream") -> Seconds:
    """The length that the file vouches for, or zero."""
    if container.format.name in _GUESSED_LENGTH and not track.start_time:
        return 0.0
    if track.duration and track.time_base:
        return float(track.duration * track.time_base)
    return (container.duration or 0) / 1e6 if len(container.streams) == 1 else 0.0
