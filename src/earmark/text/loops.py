"""Find where a recogniser got stuck and wrote the same words again and again."""

from collections.abc import Sequence

import numpy as np

_LONGEST_PERIOD = 60
_LOOP_COPIES = 3
# Only a machine repeats itself this often, and then even the first copy is suspect.
_INVENTED_COPIES = 5
_ENOUGH_LEFT = 20


def outside_loops(keys: Sequence[str]) -> list[bool]:
    """For each word, whether to keep it."""
    numbers: dict[str, int] = {}
    ids = np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.int32)
    repeated = np.zeros(len(ids), dtype=bool)
    invented = repeated.copy()
    for period in range(1, min(_LONGEST_PERIOD, len(ids) // _LOOP_COPIES) + 1):
        echoes = np.flatnonzero(ids[period:] == ids[:-period])
        needed = (_LOOP_COPIES - 1) * period
        if not (echoes[needed - 1 :] - echoes[: max(0, len(echoes) - needed + 1)] == needed - 1).any():
            continue
        for run in np.split(echoes, np.flatnonzero(np.diff(echoes) > 1) + 1):
            if len(run) >= needed:
                repeated[run[0] + period : run[-1] + period + 1] = True
            if len(run) >= (_INVENTED_COPIES - 1) * period:
                invented[run[0] : run[0] + period] = True
    dropped = repeated | invented
    kept: list[bool] = (~(dropped if (~dropped).sum() >= _ENOUGH_LEFT else repeated)).tolist()
    return kept
