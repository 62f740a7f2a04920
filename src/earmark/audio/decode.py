"""Decoding a file in blocks, on the player's clock."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from earmark.audio.container import open_container, sound_track
from earmark.audio.convert import BLOCK_SECONDS, Converter, shape_of
from earmark.audio.endings import is_cut_off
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


class _Piece(NamedTuple):
    time: Seconds | None
    length: Seconds
    frame: "AudioFrame | None"
    damaged: bool = False


def decode_blocks(
    path: StrPath,
    *,
    channel: int | None = None,
    warn: Callable[[str], object] = lambda _: None,
    wanted: Callable[[Seconds], bool] = lambda _: True,
) -> Iterator[Samples]:
    """Yield the sound of `path` from time zero on, with silence where the track has gaps.

    `channel` counts from 1; without it the channels are mixed. `warn` hears of anything skipped.
    Times that are not `wanted` pass as silence, undecoded: unlike a seek, that keeps the clock exact.
    """
    with open_container(path) as container:
        track = sound_track(container, path)
        if channel is not None and channel > track.channels:
            raise InputError(f"{path}: there is no channel {channel}; it has {track.channels}")
        damaged: list[Seconds] = []
        converter: Converter | None = None
        position = written = 0.0
        zero = (container.start_time or 0) / 1e6
        longest_gap = container.duration / 1e6 if container.duration else _LONGEST_GAP
        pieces = _pieces(container, track, lambda: wanted(position))
        for time, length, frame, is_damaged in pieces:
            gap = 0.0 if time is None else time - zero - position
            if not -1 < gap <= longest_gap:
                zero += gap  # The timestamps start afresh, as where files were joined; players carry on.
            elif gap > _JITTER:
                if position and container.format.name == "ogg":  # It has no gaps but its lost pages.
                    damaged.append(position)
                position += gap
            if position > MAX_HOURS * 3600:
                raise InputError(f"{path}: it is longer than the limit of {MAX_HOURS} hours")
            if is_damaged:
                damaged.append(position)
            if frame is not None:
                if converter is None or position > written or shape_of(frame) != converter.shape:
                    yield from converter.flush() if converter else ()
                    yield from _silence(position - written)
                    converter = Converter(frame, channel)
                yield from converter.add(frame)
                written = position + length
            position += length
        if converter is not None:
            yield from converter.flush()
        elif damaged:
            raise InputError(f"{path}: none of its sound can be decoded")
        if damaged:
            warn(f"skipped {len(damaged)} damaged piece(s) of sound, the first at {damaged[0]:.1f} s")
        if is_cut_off(path, container, track, position):
            warn(f"the file is cut off at {position:.1f} s")


def _pieces(
    container: "InputContainer", track: "AudioStream", wanted: Callable[[], bool]
) -> Iterator[_Piece]:
    """The whole track in order, whether or not each piece of it can be decoded."""
    import av

    tick = float(track.time_base or 0)
    for _ in range(_MAX_FAILED_READS):
        try:
            for packet in container.demux(track):
                if packet.duration and not wanted():
                    yield _Piece(packet.pts and packet.pts * tick, packet.duration * tick, None)
                    continue
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    yield _Piece(None, (packet.duration or 0) * tick, None, damaged=True)
                    continue
                # In a WAV file the mark means only that the last packet is short.
                is_damaged = packet.is_corrupt and container.format.name != "wav"
                for frame in frames:
                    yield _Piece(frame.time, frame.samples / frame.sample_rate, frame, is_damaged)
            return
        except (av.FFmpegError, IndexError):  # PyAV raises IndexError when a new stream appears midway.
            yield _Piece(None, 0.0, None, damaged=True)


def _silence(length: Seconds) -> Iterator[Samples]:
    count, block = round(length * RATE), BLOCK_SECONDS * RATE
    for start in range(0, count, block):
        yield np.zeros(min(block, count - start), np.float32)
