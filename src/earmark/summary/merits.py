"""From the models' judgements to what may be quoted, and how much each candidate deserves it."""

from dataclasses import dataclass

import numpy as np

from earmark.summary.features import Features, sigmoid
from earmark.summary.model import Model
from earmark.text.arrays import Array, Flags

_KEY = 0.5
"""The weight of this judgement, where that of `good` is 1."""
_DECISION = 4.0
"""What a sure decision or task gains in a meeting."""
_TALK, _MEETING = 0.008, 0.025
"""The share of candidates that are decisions, up to which a text is no meeting and from which it is one."""
_DOUBT = 0.7
"""What a sentence loses for each word that the recogniser probably got wrong."""
_LEAST_CLEAR = -1.5
_MOST_ASIDE = 0.2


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
    judged, columns = model.judge(features), features.columns
    doubt = _DOUBT * _misheard_words(features)
    clarity, worth = judged.clear - doubt, judged.good - doubt
    is_unfit = columns["dangles"] | columns["courtesy"]
    if features.meanings is None:
        # Weights that were learnt on English can order another language's sentences, but not give their odds.
        clarity, worth = _lifted(clarity), _lifted(worth)
        settles = np.zeros(len(worth))
    else:
        is_unfit |= columns["points at a verb"] | (columns["aside"] > _MOST_ASIDE)
        is_meeting = np.interp(sigmoid(judged.decision).mean(), (_TALK, _MEETING), (0, 1))
        settles = is_meeting * sigmoid(judged.decision) * sigmoid(clarity + 1)
    priority = worth + _KEY * judged.key - np.logaddexp(0, -clarity) + _DECISION * settles
    return Merits((clarity > _LEAST_CLEAR) & ~is_unfit, clarity, worth + settles, priority)


def _lifted(odds: Array) -> Array:
    """So that at least half are more likely than not."""
    return odds - min(float(np.median(odds)) - 0.1, 0)


def _misheard_words(features: Features) -> Array:
    """More than in the usual candidate, since some recognisers doubt everything."""
    candidates = features.candidates
    words = candidates.view.transcript.words
    confidences = np.array([1 if word.confidence is None else word.confidence for word in words], float)
    counts = candidates.total_of_words((1 - confidences) ** 2 * candidates.is_fluent)
    return np.asarray(counts - np.median(counts))
