"""The four-point model of a tone (after Johnson and Kang 2016; the rule for its legs is a reconstruction)."""

from itertools import groupby, pairwise

import numpy as np

from earmark.core.records import Tone
from earmark.intonation.pitch import Floats

_TONE_BY_LEGS: dict[tuple[bool, ...], Tone] = {
    (): "level",
    (True,): "rise",
    (False,): "fall",
    (True, False): "rise-fall",
    (False, True): "fall-rise",
}


def four_points(pitch: Floats) -> list[int]:
    """The places of the first, the highest and lowest in their order, and the last voiced reading."""
    voiced = np.flatnonzero(~np.isnan(pitch))
    return sorted(map(int, (voiced[0], np.nanargmax(pitch), np.nanargmin(pitch), voiced[-1])))


def four_point_tone(pitch: Floats, min_leg: float) -> Tone:
    """The tone of a stretch with at least one voiced reading. Legs under `min_leg` semitones do not count."""
    legs = [after - before for before, after in pairwise(pitch[four_points(pitch)].tolist())]
    legs = [leg for leg in legs if leg and abs(leg) >= min_leg]
    if len(legs) == 3:
        del legs[0 if abs(legs[0]) < abs(legs[2]) else 2]
    return _TONE_BY_LEGS[tuple(rising for rising, _ in groupby(leg > 0 for leg in legs))]
