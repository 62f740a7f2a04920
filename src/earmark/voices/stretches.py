"""Stretches: runs of pieces that are taken for one voice, and what the segmenter says of pairs of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from earmark.voices.records import PIECE_SECONDS, SLOTS, WINDOW_FRAMES, Floats, Indexes, Voices

_BORDER_FRAMES = 8
_BORDER_ACTIVITY = 64
_CHANGE = 1.8
"""How many times further apart than by chance two parts of a track must lie, to be taken for two voices."""


@dataclass(frozen=True)
class Stretches:
    windows: Indexes
    of_piece: Indexes
    means: Floats
    weights: Floats
    """How much speech each holds, in pieces of the usual length."""
    spread: float
    """The mean squared distance of such a piece from its voice's mean. Every distance is judged by it."""
    rivals: Indexes
    """Pairs that the segmenter heard as different voices in one window."""
    sequels: Indexes
    """Pairs of which one speaks up to the end of a window, and the other from the start of the next."""


def stretches_of(voices: Voices) -> Stretches:
    """Each track is a stretch, unless its vectors show that the segmenter missed a change of speaker."""
    borders = [*np.unique(voices.tracks, return_index=True)[1].tolist(), len(voices.tracks)]
    spread = _spread(voices)
    firsts = [start for track in pairwise(borders) for start in _starts(voices, *track, spread)]
    counts = np.diff([*firsts, len(voices.tracks)])
    means = np.add.reduceat(voices.vectors, firsts, dtype=np.float32) / counts[:, None].astype(np.float32)
    weights = np.add.reduceat(voices.seconds, firsts) / PIECE_SECONDS
    tracks, of_piece = voices.tracks[firsts], np.arange(len(firsts)).repeat(counts)
    return Stretches(
        tracks // SLOTS, of_piece, means, weights, spread, _rivals(tracks), _sequels(voices, tracks)
    )


def _spread(voices: Voices) -> float:
    """From pieces that follow each other in a track. The median passes over the few with a change between."""
    later = np.flatnonzero(np.diff(voices.tracks) == 0) + 1
    if not len(later):
        later = np.arange(1, len(voices.tracks))
    cosines = np.einsum("ij,ij->i", voices.vectors[1:], voices.vectors[:-1], dtype=np.float32)[later - 1]
    return max(float(np.median((1 - cosines) * voices.seconds[later])) / PIECE_SECONDS, 1e-3)


def _starts(voices: Voices, first: int, stop: int, spread: float) -> Iterator[int]:
    """The first piece of each stretch among these."""
    if (count := stop - first) > 1:
        vectors, before = voices.vectors[first:stop].astype(np.float32), np.arange(1, count)
        excess = np.cumsum(vectors - vectors.mean(axis=0), axis=0)[:-1]
        scatter = np.square(excess).sum(axis=1) * count / (before * (count - before))
        if scatter.max() * voices.seconds[first] / PIECE_SECONDS > _CHANGE * spread:
            change = first + 1 + int(scatter.argmax())
            yield from _starts(voices, first, change, spread)
            yield from _starts(voices, change, stop, spread)
            return
    yield first


def _rivals(tracks: Indexes) -> Indexes:
    window_ends = np.searchsorted(tracks, (tracks // SLOTS + 1) * SLOTS)
    others = map(range, np.searchsorted(tracks, tracks, "right"), window_ends)
    return np.array([(one, other) for one, later in enumerate(others) for other in later], np.intp).reshape(
        -1, 2
    )


def _sequels(voices: Voices, tracks: Indexes) -> Indexes:
    borders = np.arange(WINDOW_FRAMES, len(voices.activity) - _BORDER_FRAMES, WINDOW_FRAMES)
    frames = borders[:, None, None] + np.arange(-_BORDER_FRAMES, _BORDER_FRAMES).reshape(2, -1)
    activity = voices.activity[frames].mean(axis=2)
    pairs = (frames[:, :, 0] // WINDOW_FRAMES) * SLOTS + activity.argmax(axis=2)
    is_clear = ((activity > _BORDER_ACTIVITY).sum(axis=2) == 1) & np.isin(pairs, tracks)
    ending, beginning = pairs[is_clear.all(axis=1)].T
    return np.stack(
        [np.searchsorted(tracks, ending, "right") - 1, np.searchsorted(tracks, beginning)], axis=1
    )
