"""Decoding a file in blocks, on the player's clock."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from earmark.audio.container import open_container, sound_track
from earmark.audio.convert import BLOCK_SECONDS, Converter, shape_of
from earmark.audio.samples import RATE, Samples
from earmark.errors import InputError
from earmark.options import StrPath
from earmark.records import Seconds

if TYPE_CHECKING:
    from av import AudioFrame, AudioStream
    from av.container import InputContainer

MAX_HOURS = 100
_JITTER = 0.06  # Timestamps wobble by a packet or two; only a larger step is a gap.
_LONGEST_GAP = 3600.0
_MAX_FAILED_READS = 1000
# FFmpeg guesses the length of these from the bit rate, unless an MP3 has an encoder's header.
_GUESSED_LENGTH = {"mp3", "aac", "ac3", "eac3", "amr", "dts"}


def decode_blocks(
    path: StrPath, *, channel: int | None = None, warn: Callable[[str], object] = lambda _: None
) -> Iterator[Samples]:
    """Yield the sound of `path` from time zero on, with silence where the track has gaps.

    `channel` counts from 1; without it the channels are mixed. `warn` hears of anything skipped.
    """
    with open_container(path) as container:
        track = sound_track(container, path)
        if channel is not None and channel > track.channels:
            raise InputError(f"{path}: there is no channel {channel}; it has {track.channels}")
        damaged: list[Seconds] = []
        converter: Converter | None = None
        position = 0.0
        zero = (container.start_time or 0) / 1e6
        longest_gap = container.duration / 1e6 if container.duration else _LONGEST_GAP
        for frame in _frames(container, track):
            if frame is None:
                damaged.append(position)
                continue
            gap = 0.0 if frame.time is None else frame.time - zero - position
            if not -1 < gap <= longest_gap:
                # The timestamps start afresh, as where two files were joined; players carry straight on.
                zero, gap = zero + gap, 0.0
            if position + gap > MAX_HOURS * 3600:
                raise InputError(f"{path}: it is longer than the limit of {MAX_HOURS} hours")
            if converter is None or gap > _JITTER or shape_of(frame) != converter.shape:
                if converter is not None:
                    yield from converter.flush()
                converter = Converter(frame, channel)
                if gap > _JITTER:
                    yield from _silence(gap)
                    position += gap
            position += frame.samples / frame.sample_rate
            yield from converter.add(frame)
        if converter is not None:
            yield from converter.flush()
        elif damaged:
            raise InputError(f"{path}: none of its sound can be decoded")
        if damaged:
            warn(f"skipped {len(damaged)} damaged piece(s) of sound, the first at {damaged[0]:.1f} s")
        if (stated := _stated_length(container, track)) > position * 1.01 + 1:
            warn(f"the sound is cut off at {position:.1f} s of {stated:.1f} s")


def _frames(container: "InputContainer", track: "AudioStream") -> Iterator["AudioFrame | None"]:
    """Every frame that can be decoded, with None for each piece that cannot."""
    import av

    for _ in range(_MAX_FAILED_READS):
        try:
            for packet in container.demux(track):
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    yield None
                else:
                    yield from frames
                    if packet.is_corrupt:
                        yield None
            return
        except (av.FFmpegError, IndexError):  # PyAV raises IndexError when a new stream appears midway.
            yield None


def _silence(length: Seconds) -> Iterator[Samples]:
    count, block = round(length * RATE), BLOCK_SECONDS * RATE
    for start in range(0, count, block):
        yield np.zeros(min(block, count - start), np.float32)


def _stated_length(container: "InputContainer", track: "AudioStream") -> Seconds:
    """The length that the file vouches for, or zero."""
    if container.format.name in _GUESSED_LENGTH and not track.start_time:
        return 0.0
    if track.duration and track.time_base:
        return float(track.duration * track.time_base)
    return (container.duration or 0) / 1e6 if len(container.streams) == 1 else 0.0
