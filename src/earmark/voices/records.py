"""What is kept of a recording's voices once its sound has gone by."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating]
Indexes: TypeAlias = NDArray[np.integer]

STEP = 0.04
"""The seconds of one frame."""
WINDOW_FRAMES = 250
SLOTS = 3
"""The most voices that the segmenter tells apart in a window."""
PIECE_SECONDS = 1.6


class Voices(NamedTuple):
    """A track is all that one voice says in one window. Each is cut into pieces, which have a vector each."""

    activity: NDArray[np.uint8]
    """For each frame and slot, how surely that voice speaks, up to 255."""
    vectors: NDArray[np.float16]
    """For each piece, of length 1."""
    tracks: NDArray[np.int32]
    """For each piece, its window times `SLOTS`, plus its slot. They never fall."""
    starts: NDArray[np.int32]
    """The first frame of each piece."""
    seconds: NDArray[np.float32]
    """How much speech each piece holds."""
