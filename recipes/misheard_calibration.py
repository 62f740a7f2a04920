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


def fit_calibrations(examples: Sequence[Example], default: str) -> dict[str, Calibration]:
    """Each example's estimator must have adopted its estimates.

    The detector has learnt the `default` Whisper from far more speech than this sample. So that one's line
    only says how easy the sample is, and it is taken out of them all.
    """
    by_size = defaultdict(list)
    for example in examples:
        if size := whisper_size(example.document.recognised.recogniser):
            by_size[size].append(_outcomes(example))
    lines = {size: fit_line(*np.hstack(outcomes)) for size, outcomes in by_size.items()}
    reference = lines.get(whisper_size(default) or "", Calibration())
    calibrations = {size: relative_to(reference, line) for size, line in lines.items()}
    print(calibrations)
    return calibrations


def relative_to(reference: Calibration, line: Calibration) -> Calibration:
    """What must come before the reference, for the two to make this line."""
    slope, shift = line.slope / reference.slope, (line.shift - reference.shift) / reference.slope
    return Calibration(round(slope, 3), round(shift, 3))


def _outcomes(example: Example) -> Array:
    """Of all its keywords, as the list alone holds too few errors."""
    return np.array([example.estimator.logits(example.terms), example.words.answers])


def fit_line(logits: Array, answers: Array) -> Calibration:
    unchanged = np.array(Calibration())

    def loss(line: Array) -> float:
        surprises = np.logaddexp(0, (1 - 2 * answers) * Calibration(*line).applied_to(logits))
        return float(surprises.sum() + _PRIOR @ (line - unchanged) ** 2 / 2)

    return Calibration(*minimize(loss, unchanged).x.round(3).tolist())
