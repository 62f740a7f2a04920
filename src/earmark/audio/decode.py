"""Decoding a file in blocks, on the player's clock."""

from collections.abc import Callable, Iterator

import numpy as np

from earmark.audio.container import check_length, open_container, sound_track
from earmark.audio.convert import BLOCK_SECONDS, Converter, shape_of
from earmark.audio.lengths import is_cut_off, is_unreadable_after
from earmark.audio.packets import JITTER, TrackReader
from earmark.audio.samples import RATE, Samples
from earmark.audio.spans import Span, add_span, list_spans
from earmark.core.clock import clock
from earmark.core.errors import InputError
from earmark.core.types import Seconds, StrPath

_LONGEST_GAP = 3600.0


def decode_blocks(
    path: StrPath,
    *,
    track: int | None = None,
    channel: int | None = None,
    warn: Callable[[str], object] = lambda _: None,
    wanted: Callable[[Seconds], bool] = lambda _: True,
) -> Iterator[Samples]:
    """Yield the sound of `path` from time zero on, with silence where the track has gaps.

    `track` and `channel` count from 1; without them, the channels of the default track are mixed.
    `warn` hears of anything skipped.
    Times that are not `wanted` pass as silence, undecoded: unlike a seek, that keeps the clock exact.
    """
    with open_container(path) as container:
        stream = sound_track(container, path, track)
        if channel is not None and channel > stream.channels:
            raise InputError(f"{path}: there is no channel {channel}; it has {stream.channels}")
        lost: list[Span] = []
        converter: Converter | None = None
        position = written = 0.0
        zero = (container.start_time or 0) / 1e6
        longest_gap = container.duration / 1e6 if container.duration else _LONGEST_GAP
        reader = TrackReader(path, container, stream)
        pieces = reader.pieces(lambda: wanted(position))
        for time, length, frame, damaged, after_loss in pieces:
            gap = 0.0 if time is None else time - zero - position
            if not -1 < gap <= longest_gap:
                zero += gap  # The timestamps start afresh, as where files were joined; players carry on.
            elif gap > JITTER:
                if (after_loss and position) or (lost and lost[-1][1] >= position):
                    add_span(lost, (position, position + gap))
                position += gap
            check_length(path, position)
            if damaged:
                add_span(lost, (position, position + length))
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
        elif lost:
            raise InputError(f"{path}: none of its sound can be decoded")
        ending = None
        if is_unreadable_after(path, container, stream, position, reader.extent):
            end = lost.pop()[0] if lost and lost[-1][1] >= position - JITTER else position
            ending = f"the file is damaged, and nothing after {clock(end)} can be read"
        elif is_cut_off(path, container, stream, position, reader.extent):
            ending = f"the file is cut off at {clock(position)}"
        if lost:
            doubt = "; later times may be early or late" * reader.clock_is_unsure
            warn(f"the sound is damaged, and any words are lost, {list_spans(lost)}{doubt}")
        if ending:
            warn(ending)


def _silence(length: Seconds) -> Iterator[Samples]:
    count, block = round(length * RATE), BLOCK_SECONDS * RATE
    for start in range(0, count, block):
        yield np.zeros(min(block, count - start), np.float32)
