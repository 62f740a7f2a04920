"""Each size of Whisper's calibration, from the estimates of models that never saw the document."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from earmark.misheard.calibration import Calibration, whisper_size
from earmark.text.arrays import Array
from recipes.misheard_examples import Example

_PRIOR = np.array([25.0, 1.0])
"""How firmly the slope and the shift are held to no change, against the evidence of one word."""


def fit_calibrations(examples: Sequence[Example]) -> dict[str, Calibration]:
    """Each example's estimator must have adopted its estimates."""
    by_size = defaultdict(list)
    for example in examples:
        if size := whisper_size(example.document.recognised.recogniser):
            by_size[size].append(_outcomes(example))
    calibrations = {size: fit_line(*np.hstack(outcomes)) for size, outcomes in by_size.items()}
    print(calibrations)
    return calibrations


def _outcomes(example: Example) -> Array:
    """Of all its keywords, as the list alone holds too few errors."""
    return np.array([example.estimator.logits(example.terms), example.words.answers])


def fit_line(logits: Array, answers: Array) -> Calibration:
    unchanged = np.array(Calibration())

    def loss(line: Array) -> float:
        surprises = np.logaddexp(0, (1 - 2 * answers) * Calibration(*line).applied_to(logits))
        return float(surprises.sum() + _PRIOR @ (line - unchanged) ** 2 / 2)

    return Calibration(*minimize(loss, unchanged).x.round(3).tolist())
