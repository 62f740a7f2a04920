"""Find where a recogniser got stuck and wrote the same words again and again."""

import numpy as np

from earmark.text.arrays import Flags, Indexes

_LONGEST_PERIOD = 60
_LOOP_COPIES = 3
# Only a machine repeats itself this often, and then even the first copy is suspect.
_INVENTED_COPIES = 5
_ENOUGH_LEFT = 20


def outside_loops(ids: Indexes) -> Flags:
    """For each word, given as a number, whether to keep it."""
    repeated = np.zeros(len(ids), dtype=bool)
    invented = repeated.copy()
    for period in range(1, min(_LONGEST_PERIOD, len(ids) // _LOOP_COPIES) + 1):
        echoes = np.flatnonzero(ids[period:] == ids[:-period])
        opens = np.flatnonzero(np.diff(echoes, prepend=-2) > 1)
        lengths = np.diff(opens, append=len(echoes))
        loops = lengths >= (_LOOP_COPIES - 1) * period
        for start, length in zip(echoes[opens[loops]].tolist(), lengths[loops].tolist(), strict=True):
            repeated[start + period : start + length + period] = True
            if length >= (_INVENTED_COPIES - 1) * period:
                invented[start : start + period] = True
    dropped = repeated | invented
    return ~(dropped if (~dropped).sum() >= _ENOUGH_LEFT else repeated)
