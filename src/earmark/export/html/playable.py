"""A small copy of a recording that every browser plays: MP3, or H.264 and AAC in MP4.

The copy is encoded afresh from decoded sound and pictures, so none of the source's tags reach it.
Opus would be smaller, but only recent versions of Safari play it dependably.
"""

import heapq
import io
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, TypeAlias

import av
import numpy as np
from av.container import InputContainer, OutputContainer
from av.video.frame import PictureType
from av.video.reformatter import VideoReformatter

from earmark.audio import RATE, Samples, decode_blocks, open_container, probe

Packets: TypeAlias = Iterator["av.Packet[Any]"]

HOUR = 3600
SOUND_RATES = ((3, 32_000), (5, 24_000), (math.inf, 16_000))
"""Bits a second, for recordings of up to so many hours."""

PICTURE_BITS = 8 * 30_000_000
FASTEST_PICTURE_RATE = 400_000
LONGEST_SIDE = 854
FRAMES_A_SECOND = 12
LONGEST_MOVING_VIDEO = HOUR / 6
"""A longer video keeps only its key frames, which are far quicker to decode."""
LONGEST_VIDEO = 3 * HOUR
"""A longer video keeps only its sound."""
KEY_FRAME_SECONDS = 10
"""To seek, a browser decodes pictures and sound from the last key frame on."""
TICK = Fraction(1, 1000)


@dataclass(frozen=True, slots=True)
class Playable:
    content: bytes
    mime_type: str


def playable_copy(path: Path, *, track: int | None = None, channel: int | None = None) -> Playable:
    """Encode the recording on the same clock as its transcript."""
    media = probe(path)
    duration = max(media.duration or 0.0, 1.0)
    with_picture = media.has_video and duration <= LONGEST_VIDEO
    buffer = io.BytesIO()
    with av.open(buffer, "w", format="mp4" if with_picture else "mp3") as output:
        if with_picture:
            sound = output.add_stream("aac", rate=RATE, layout="mono", options={"aac_coder": "fast"})
        else:
            sound = output.add_stream("mp3", rate=RATE, layout="mono", options={"compression_level": "7"})
        # A constant rate lets browsers seek exactly in an MP3.
        sound.bit_rate = next(rate for hours, rate in SOUND_RATES if duration <= hours * HOUR)
        tracks = [_sound_packets(decode_blocks(path, track=track, channel=channel), sound)]
        if with_picture:
            tracks.append(_picture_packets(path, output, duration))
        for packet in heapq.merge(*tracks, key=lambda packet: (packet.dts or 0) * packet.time_base):
            output.mux(packet)
    return Playable(buffer.getvalue(), "video/mp4" if with_picture else "audio/mpeg")


def _sound_packets(blocks: Iterator[Samples], stream: av.AudioStream) -> Packets:
    position = 0
    for block in blocks:
        frame = av.AudioFrame.from_ndarray(block[None], format="fltp", layout="mono")
        frame.rate, frame.pts, frame.time_base = RATE, position, Fraction(1, RATE)
        position += len(block)
        yield from stream.encode(frame)
    yield from stream.encode(None)


def _picture_packets(path: Path, output: OutputContainer, duration: float) -> Packets:
    """Adds a picture track to `output` before the first packet, unless no picture can be decoded."""
    stream = None
    frames = _small_frames(path, key_frames_only=duration > LONGEST_MOVING_VIDEO)
    for frame in _with_key_frames(frames, duration):
        if stream is None:
            limit = round(min(FASTEST_PICTURE_RATE, PICTURE_BITS / duration))
            options = {"preset": "superfast", "crf": "29", "maxrate": str(limit), "bufsize": str(10 * limit)}
            stream = output.add_stream("libx264", rate=FRAMES_A_SECOND, options=options)
            stream.width, stream.height, stream.pix_fmt = frame.width, frame.height, "yuv420p"
            stream.codec_context.time_base = TICK
        yield from stream.encode(frame)
    if stream is not None:
        yield from stream.encode(None)


def _with_key_frames(frames: Iterator[av.VideoFrame], duration: float) -> Iterator[av.VideoFrame]:
    """At a steady pace, even where the source has no new picture for minutes."""
    step, end = round(KEY_FRAME_SECONDS / TICK), round(duration / TICK)
    due = 0
    for frame, following in pairwise(chain(frames, [None])):
        assert frame is not None and frame.pts is not None
        until = end if following is None else min(following.pts or 0, end)
        if frame.pts >= due:
            frame.pict_type, due = PictureType.I, frame.pts + step
        yield frame
        while due + step // 2 < until:
            again = _upright(frame, 0)
            again.pts, again.time_base, again.pict_type = due, TICK, PictureType.I
            due += step
            yield again


def _small_frames(path: Path, *, key_frames_only: bool) -> Iterator[av.VideoFrame]:
    with open_container(path) as container:
        track = next(t for t in container.streams.video if not t.disposition & t.disposition.attached_pic)
        if track.codec_context is None:
            return
        track.thread_type = "AUTO"
        track.codec_context.skip_frame = "NONKEY" if key_frames_only else "DEFAULT"
        zero = (container.start_time or 0) / av.time_base
        scaler, size, next_slot = VideoReformatter(), None, 0
        for time, frame in _timed_frames(container, track):
            if (slot := (time - zero) * FRAMES_A_SECOND + 0.01) >= next_slot:
                next_slot = int(slot) + 1
                size = size or _small_size(frame, track.sample_aspect_ratio or 1)
                small = _upright(scaler.reformat(frame, *size, format="yuv420p"), round(frame.rotation / 90))
                small.pts, small.time_base = round((time - zero) / TICK), TICK
                yield small


def _timed_frames(container: InputContainer, track: av.VideoStream) -> Iterator[tuple[float, av.VideoFrame]]:
    """Where the file is damaged or cut off, the last good picture stays on show."""
    with suppress(av.FFmpegError, IndexError):  # PyAV raises IndexError when a new stream appears midway.
        for packet in container.demux(track):
            with suppress(av.FFmpegError):
                for frame in packet.decode():
                    # AVI files store only the time of decoding.
                    if (ticks := frame.dts if frame.pts is None else frame.pts) is not None:
                        yield float(ticks * (track.time_base or TICK)), frame


def _small_size(frame: av.VideoFrame, pixel_shape: Fraction | int) -> tuple[int, int]:
    """A width and height in square pixels, both even."""
    sides = float(frame.width * pixel_shape), frame.height
    width, height = (2 * max(1, round(side * min(1, LONGEST_SIDE / max(sides)) / 2)) for side in sides)
    return width, height


def _upright(frame: av.VideoFrame, quarter_turns: int) -> av.VideoFrame:
    """A new frame with the same pixels and nothing else, turned as the camera was held."""
    pixels = np.asarray(frame.to_ndarray(), np.uint8).ravel()
    area = frame.width * frame.height
    brightness = pixels[:area].reshape(frame.height, frame.width)
    colours = pixels[area:].reshape(2, frame.height // 2, frame.width // 2)
    planes = [np.rot90(plane, quarter_turns) for plane in (brightness, *colours)]
    turned = np.concatenate([plane.ravel() for plane in planes]).reshape(-1, planes[0].shape[1])
    return av.VideoFrame.from_ndarray(turned, format="yuv420p")
