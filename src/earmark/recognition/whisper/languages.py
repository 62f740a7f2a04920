"""Which language is spoken where in a window.

The decoder names the language in its first step. Shown only one phrase of the encoder's output, it names
that phrase's. That costs one step for each phrase, and no second encoding.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.audio.activity import Activity, phrases
from earmark.audio.frames import Run, frames_in
from earmark.recognition.whisper.engine import Decoding, Read, Step
from earmark.recognition.whisper.spec import Spec

_PHRASE = frames_in(1.8)
_SHORT_PHRASE = frames_in(0.6)
_BEYOND_DOUBT = 0.995  # Even a short turn in another language lowers the whole window's probability.
_LIKELY = 0.9
_SUSPICIOUS = 0.65
_FLOOR = 0.02  # No phrase alone rules a language out.
# Languages change where speakers do, so a switch costs least in a long pause.
_SWITCH_COST, _SWITCH_COST_IN_A_PAUSE = 6.0, 2.0
_PAUSE_REACH = frames_in(0.4)


class Guess(NamedTuple):
    language: str
    probability: float


def guess_language(spec: Spec, first_step: Step) -> Guess:
    chances = _chances(spec, first_step)
    return Guess(list(spec.languages)[int(chances.argmax())], float(chances.max()))


def language_turns(spec: Spec, activity: Activity, whole: Guess) -> Decoding[list[Run]]:
    """The window cut where its language changes. The decoder is left as it was after the start token."""
    everything = [(0, len(activity.speech))]
    if whole.probability >= _BEYOND_DOUBT or len(coarse := phrases(activity, _PHRASE)) < 2:
        return everything
    if whole.probability >= _LIKELY:
        coarse = [*coarse[:-1:2], coarse[-1]]  # Each probe costs a step, and a turn spans several phrases.
    chances = yield from _probe(spec, coarse)
    likeliest = list(spec.languages).index(whole.language)
    rivals = {int(row.argmax()) for row in chances if row.max() >= _SUSPICIOUS} - {likeliest}
    if not rivals:
        return everything
    # Short phrases place the borders well, and can tell a few languages apart, though not a hundred.
    fine = phrases(activity, _SHORT_PHRASE)
    chances = (yield from _probe(spec, fine))[:, sorted({likeliest, *rivals})]
    sounding = [activity.loud[max(cut - _PAUSE_REACH, 0) : cut + _PAUSE_REACH].mean() for cut, _ in fine[1:]]
    costs = np.interp(sounding, [0, 1], [_SWITCH_COST_IN_A_PAUSE, _SWITCH_COST])
    path = _viterbi(np.log(chances + _FLOOR), costs)
    turns = [[run for run, _ in turn] for _, turn in groupby(zip(fine, path, strict=True), lambda p: p[1])]
    return [(turn[0][0], turn[-1][1]) for turn in turns]


def _probe(spec: Spec, parts: Sequence[Run]) -> Decoding[NDArray[np.float64]]:
    rows = []
    for part in parts:
        rows.append(_chances(spec, (yield Read(spec.start, 0, part))))
    yield Read(spec.start, 0)
    return np.array(rows)


def _chances(spec: Spec, first_step: Step) -> NDArray[np.float64]:
    chances = first_step.probabilities[list(spec.languages.values())].astype(float) + 1e-12
    return np.asarray(chances / chances.sum())


def _viterbi(scores: NDArray[np.float64], switch_costs: NDArray[np.float64]) -> list[int]:
    """For each row a column, such that their sum, less the cost of each switch, is highest."""
    totals = [scores[0]]
    for row, cost in zip(scores[1:], switch_costs, strict=True):
        totals.append(np.maximum(totals[-1], totals[-1].max() - cost) + row)
    path = [int(totals[-1].argmax())]
    for total, cost in zip(totals[-2::-1], switch_costs[::-1], strict=True):
        stays = total[path[-1]] >= total.max() - cost
        path.append(path[-1] if stays else int(total.argmax()))
    return path[::-1]
