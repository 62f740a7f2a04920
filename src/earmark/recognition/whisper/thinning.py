"""How many of its frames the encoder keeps at each depth.

Neighbouring frames of a vowel or a pause say the same thing, and the padding after the sound says nothing.
Merging the likest pairs saves most of the encoder's work, and most of the decoder's reading of it.
"""

import numpy as np
from numpy.typing import NDArray

from earmark.recognition.whisper.spec import Spec

# By the encoder's width and depth: the share of frames left on entering a layer and, last, the decoder.
# The effect on accuracy is measured for these sizes only, so any other keeps every frame.
_PLANS = {
    (384, 4): {0: 0.85, 1: 0.72, 2: 0.62, 4: 0.45},
    (512, 6): {0: 0.85, 1: 0.72, 3: 0.62, 6: 0.45},
    (768, 12): {0: 0.85, 2: 0.72, 5: 0.62, 12: 0.45},
}
_PADDING_KEPT = 50
_PADDING_STRIDE = 8
_FEWEST_TO_MERGE = 700


def plan_for(spec: Spec) -> dict[int, float]:
    return _PLANS.get((spec.width, spec.encoder_layers), {})


def frames_kept(plan: dict[int, float], sounding: int, total: int) -> NDArray[np.int64]:
    """The frames that enter the encoder: all of the sound, and a sample of the padding with its very end."""
    frames = np.arange(total, dtype=np.int64)
    sampled = frames[::-1] % _PADDING_STRIDE == 0
    return frames[(frames < sounding + _PADDING_KEPT) | sampled] if plan else frames


def merge_counts(plan: dict[int, float], entering: int) -> dict[int, int]:
    """How many pairs merge before each layer. A short clip is cheap already, and merges less."""
    counts, left = {}, entering
    for layer, share in plan.items():
        counts[layer] = max(left - int(share * max(entering, _FEWEST_TO_MERGE)), 0)
        left -= counts[layer]
    return counts
