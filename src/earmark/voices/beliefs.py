"""How likely each speaker is for each piece of speech, once the speakers are known."""

import numpy as np

from earmark.voices.clustering import centres, squared_distances
from earmark.voices.records import PIECE_SECONDS, Floats, Indexes, Voices
from earmark.voices.stretches import Stretches

_SHARPNESS = 12.0
"""The log odds that one `Stretches.spread` of distance is worth, for a piece of the usual length."""
# How far the segmenter is trusted: that rivals differ, that a sequel is the same voice, and that a stretch is
# all one voice.
_RIVALRY = 0.95
_CONTINUITY = 0.8
_UNITY = 0.98
_NEARBY = np.exp(-np.abs(np.arange(-12, 13)) / 3) * (np.arange(-12, 13) != 0)
"""How much the windows before and after tell of who is present."""
_PRESENCE = 0.5
_BATCH = 2000


def beliefs(voices: Voices, stretches: Stretches, labels: Indexes) -> Floats:
    """A row of probabilities for each piece."""
    own = _log_likelihoods(voices, stretches, labels)
    votes = np.log(_hedged(_normalised(own), _UNITY))
    totals = np.zeros((len(stretches.windows), own.shape[1]))
    np.add.at(totals, stretches.of_piece, votes)
    totals += _context(stretches, _normalised(totals))
    by_the_rest = _normalised(totals[stretches.of_piece] - votes)
    return _normalised(own + np.log(_hedged(by_the_rest, _UNITY)))


def _log_likelihoods(voices: Voices, stretches: Stretches, labels: Indexes) -> Floats:
    means, weights = centres(stretches, labels)
    batches = np.split(voices.vectors, range(_BATCH, len(voices.vectors), _BATCH))
    distances = np.concatenate([squared_distances(batch.astype(np.float32), means) for batch in batches])
    # The centre of a small cluster is itself off by chance.
    unlikeness = distances / stretches.spread - 1 / weights
    return np.asarray(-_SHARPNESS * unlikeness * voices.seconds[:, None] / PIECE_SECONDS)


def _context(stretches: Stretches, likely: Floats) -> Floats:
    """What the other stretches say of each: who speaks nearby, who it is not, and who it carries on from."""
    talk, reach = np.zeros((stretches.windows[-1] + 1, likely.shape[1])), len(_NEARBY) // 2
    np.add.at(talk, stretches.windows, likely)
    nearby = np.stack([np.convolve(column, _NEARBY)[reach:-reach] for column in talk.T], axis=1)
    context: Floats = _PRESENCE * np.log(nearby + talk.mean(axis=0) + 1e-3)[stretches.windows]
    for one, other in (stretches.rivals.T, stretches.rivals.T[::-1]):
        np.add.at(context, one, np.log(1 - _RIVALRY * likely[other]))
    for one, other in (stretches.sequels.T, stretches.sequels.T[::-1]):
        np.add.at(context, one, np.log(_hedged(likely[other], _CONTINUITY)))
    return context


def _hedged(probabilities: Floats, trust: float) -> Floats:
    return np.asarray(trust * probabilities + (1 - trust) / probabilities.shape[1])


def _normalised(logs: Floats) -> Floats:
    odds = np.exp(logs - logs.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
