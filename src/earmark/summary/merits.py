"""From the models' judgements to what may be quoted, and how much each candidate deserves it."""

from dataclasses import dataclass

import numpy as np

from earmark.summary.features import Features, sigmoid
from earmark.summary.model import Model
from earmark.text.arrays import Array, Flags

_KEY, _CLEAR = 0.5, 1.0
"""The weights of these judgements, where that of `good` is 1."""
_DECISION = 4.0
"""What a sure decision or task gains in a meeting."""
_TALK, _MEETING = 0.008, 0.025
"""The share of candidates that are decisions, up to which a text is no meeting and from which it is one."""
_DOUBT = 0.7
"""What a sentence loses for each word that the recogniser probably got wrong."""
_LEAST_CLEAR = -1.5
_MOST_ASIDE = 0.5


@dataclass(frozen=True, eq=False)
class Merits:
    """Each has a value for each candidate."""

    is_quotable: Flags
    clarity: Array
    """The log-odds that it can be understood alone."""
    worth: Array
    """About the log-odds that it is also worth knowing."""
    priority: Array
    """Its claim to a place in a summary."""


def weigh(features: Features, model: Model) -> Merits:
    judged, doubt = model.judge(features), _DOUBT * _misheard_words(features)
    clarity = judged.clear - doubt
    columns = features.columns
    is_quotable = (clarity > _LEAST_CLEAR) & ~columns["dangles"] & ~columns["courtesy"]
    worth = judged.good - doubt
    if features.meanings is not None:
        is_quotable &= ~columns["points at a verb"] & (columns["aside"] < _MOST_ASIDE)
        is_meeting = np.interp(sigmoid(judged.decision).mean(), (_TALK, _MEETING), (0, 1))
        settles = is_meeting * sigmoid(judged.decision) * sigmoid(clarity + 1)
    else:
        settles = np.zeros(len(worth))
    priority = worth + _KEY * judged.key - _CLEAR * np.logaddexp(0, -clarity) + _DECISION * settles
    return Merits(is_quotable, clarity, worth + settles, priority)


def _misheard_words(features: Features) -> Array:
    """More than in the usual candidate, since some recognisers doubt everything."""
    candidates = features.candidates
    words = candidates.view.transcript.words
    confidences = np.array([1 if word.confidence is None else word.confidence for word in words], float)
    counts = candidates.total_of_words((1 - confidences) ** 2 * candidates.is_fluent)
    return np.asarray(counts - np.median(counts))
