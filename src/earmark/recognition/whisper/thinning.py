"""How many of its frames the encoder keeps at each depth.

Neighbouring frames of a vowel say the same thing, and those of a pause or of the padding after the sound say
nothing. Sampling those and merging the likest pairs saves most of the encoder's work, and most of the
decoder's reading of it. A frame that stands for several gets the attention of them all (Bolya et al. 2023).
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from earmark.audio.activity import Activity
from earmark.audio.frames import moving_max
from earmark.recognition.whisper.spec import Spec

Plan: TypeAlias = dict[int, float]
"""The share of frames left on entering a block. A layer is two: its attention, then its feed-forward part."""

# By the encoder's width and depth. Accuracy is measured for these only, so any other keeps every frame.
_PLANS: dict[tuple[int, int], Plan] = {
    (384, 4): {0: 0.85, 2: 0.72, 4: 0.62, 7: 0.45},
    (512, 6): {0: 0.8, 2: 0.68, 5: 0.58, 7: 0.5, 11: 0.45},
    (768, 12): {0: 0.85, 4: 0.72, 10: 0.62, 23: 0.45},
    (1280, 32): {0: 0.72},
}
_WIDEST_TO_SKIP_PAUSES = 512  # Turbo's encoder works in those frames, and loses words without them.
# Beyond so many frames from any sound, one in so many is kept.
_PAUSE_STRIDES = ((2, 2), (5, 4), (12, 8))
_FAINT_STRIDE = 2
_PAUSE_CREDIT = 0.5  # A pause would have merged first, so it leaves this much of its share to the speech.


class Care(NamedTuple):
    padding_kept: int
    padding_stride: int
    fewest_to_merge: int
    """A clip with fewer frames is cheap already, and merges less."""


FOR_WORDS = Care(50, 8, 700)
FOR_CHOICES = Care(10, 32, 450)
"""Coarser: enough to choose a language, or between a prompted term and what was heard."""


class Thinning(NamedTuple):
    frames: NDArray[np.int64]
    """Those that enter the encoder. Each stands for all up to the next."""
    merges: dict[int, int]
    """How many pairs merge before each block."""


def plan_for(spec: Spec) -> Plan:
    return _PLANS.get((spec.width, spec.encoder_layers), {})


def skips_pauses(spec: Spec) -> bool:
    return spec.width <= _WIDEST_TO_SKIP_PAUSES


def thin(
    plan: Plan, sounding: int, total: int, activity: Activity | None = None, care: Care = FOR_WORDS
) -> Thinning:
    """Keeps the sound, and a sample of the padding with its very end."""
    frames = np.arange(total, dtype=np.int64)
    if not plan:
        return Thinning(frames, {})
    frames = frames[(frames < sounding + care.padding_kept) | (frames[::-1] % care.padding_stride == 0)]
    with_pauses = len(frames)
    if activity is not None:
        frames = frames[frames % _strides(activity, total)[frames] == 0]
    whole = max(len(frames) + _PAUSE_CREDIT * (with_pauses - len(frames)), care.fewest_to_merge)
    merges, left = {}, len(frames)
    for block, share in plan.items():
        merges[block] = max(left - int(share * whole), 0)
        left -= merges[block]
    return Thinning(frames, merges)


def most_outputs(plan: Plan, total: int) -> int:
    return total - sum(thin(plan, total, total).merges.values())


def _strides(activity: Activity, total: int) -> NDArray[np.int64]:
    sound = (activity.loud | activity.hiss | activity.aside).astype(float)
    strides = np.ones(len(sound), np.int64)
    for reach, stride in _PAUSE_STRIDES:
        strides[moving_max(sound, 2 * reach + 1) == 0] = stride
    strides[activity.clear_speech & activity.audible & (strides > 1)] = _FAINT_STRIDE
    return np.concatenate([strides[: total - 1], np.ones(total, np.int64)])
