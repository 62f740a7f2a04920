"""How likely each speaker is for each piece of speech, once the speakers are known."""

import numpy as np

from earmark.voices.clustering import centres, squared_distances
from earmark.voices.records import PIECE_SECONDS, Floats, Indexes, Voices
from earmark.voices.stretches import Stretches

_SHARPNESS = 12.0
_RIVALRY = 0.95
_CONTINUITY = 0.8
_STRAY = 0.02
_NEARBY = 3.0
_PRIOR = 0.5
_BIAS = 1.0
_ROUNDS = 2
_BATCH = 2000


def beliefs(voices: Voices, stretches: Stretches, labels: Indexes) -> Floats:
    """A row of probabilities for each piece."""
    own = _log_likelihoods(voices, stretches, labels)
    # Now and then the segmenter takes two people for one, so a piece may stray from its stretch.
    chances = _normalised(own)
    votes = np.log((1 - _STRAY) * chances + _STRAY / own.shape[1])
    whole = np.zeros((len(stretches.windows), own.shape[1]))
    np.add.at(whole, stretches.of_piece, votes)
    total = whole
    for _ in range(_ROUNDS):
        total = whole + _context(stretches, _normalised(total), _normalised(whole))
    expected = (1 - _STRAY) * _normalised(total[stretches.of_piece] - votes) + _STRAY / own.shape[1]
    return _normalised(own + np.log(expected))


def _log_likelihoods(voices: Voices, stretches: Stretches, labels: Indexes) -> Floats:
    means, weights = centres(stretches, labels)
    batches = np.split(voices.vectors, range(_BATCH, len(voices.vectors), _BATCH))
    distances = np.concatenate([squared_distances(batch.astype(np.float32), means) for batch in batches])
    return np.asarray(
        -_SHARPNESS
        * voices.seconds[:, None]
        / PIECE_SECONDS
        * (distances / stretches.spread - _BIAS / weights)
    )


def _context(stretches: Stretches, likely: Floats, alone: Floats) -> Floats:
    """What the other stretches say of each: who speaks nearby, who it is not, and who it carries on from."""
    windows, speakers = stretches.windows, likely.shape[1]
    talk = np.zeros((windows[-1] + 1, speakers))
    np.add.at(talk, windows, likely)
    reach = round(4 * _NEARBY)
    offsets = np.arange(-reach, reach + 1)
    kernel = np.exp(-np.abs(offsets) / _NEARBY) * (offsets != 0)
    nearby = np.stack([np.convolve(column, kernel)[reach:-reach] for column in talk.T], axis=1)
    context: Floats = _PRIOR * np.log(nearby + talk.mean(axis=0) + 1e-3)[windows]
    for one, other in (stretches.rivals.T, stretches.rivals.T[::-1]):
        np.add.at(context, one, np.log(1 - _RIVALRY * alone[other]))
    for one, other in (stretches.sequels.T, stretches.sequels.T[::-1]):
        np.add.at(context, one, np.log(_CONTINUITY * alone[other] + (1 - _CONTINUITY) / speakers))
    return context


def _normalised(logs: Floats) -> Floats:
    odds = np.exp(logs - logs.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
