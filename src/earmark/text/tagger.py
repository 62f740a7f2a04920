"""Parts of speech for English: a hidden Markov model that needs neither capitals nor punctuation."""

import numpy as np

from earmark.text.arrays import Array, batches

TAGS = (
    *("NN", "NNS", "NNP", "JJ", "JJR", "RB", "VB", "VBP", "VBZ", "VBD", "VBN", "VBG", "CD"),
    *("DT", "PRP$", "IN", "TO", "CC", "MD", "RP", "PRP", "WH", "UH", "BE", "HAVE", "SUBJECT+VERB", "X"),
)
"""The Penn Treebank's tags, with rare ones merged, and "be", "have" and words like "it's" set apart."""

_REACH = 3


def endings(word: str) -> list[str]:
    """What to guess an unknown word's tag from, the most telling first."""
    mark = "#" if any(map(str.isdigit, word)) else "=" if "-" in word else "*"
    return [mark + word[-size:] for size in (4, 3, 2, 1)]


def tag_probabilities(likelihoods: Array, sequence: Array, ends_run: Array, transitions: Array) -> Array:
    """Each token's tag probabilities. `sequence` holds its row of `likelihoods`, which are P(word | tag).

    `transitions[0]` holds P(tag | tag before) within a run, and `transitions[1]` across punctuation. This is
    the forward-backward algorithm cut off a few words each way, so that many tokens go through it at once.
    """
    probabilities = np.empty((len(sequence), len(TAGS)), likelihoods.dtype)
    for batch in batches(len(sequence)):
        margin = min(_REACH, batch.start)
        wider = slice(batch.start - margin, batch.stop + _REACH)
        found = _forward_backward(likelihoods[sequence[wider]], ends_run[wider], transitions)
        probabilities[batch] = found[margin : margin + batch.stop - batch.start]
    return probabilities


def _forward_backward(likelihoods: Array, ends_run: Array, transitions: Array) -> Array:
    crossing = np.flatnonzero(ends_run[:-1])
    forward = np.ones_like(likelihoods) * transitions[0].mean(axis=0)
    backward = np.ones_like(likelihoods)
    for _ in range(_REACH):
        forward[1:] = _step((forward * likelihoods)[:-1], crossing, transitions)
        backward[:-1] = _step((backward * likelihoods)[1:], crossing, transitions.transpose(0, 2, 1))
    joint = forward * likelihoods * backward
    probabilities: Array = joint / joint.sum(axis=1, keepdims=True)
    return probabilities


def _step(beliefs: Array, crossing: Array, transitions: Array) -> Array:
    beliefs /= beliefs.sum(axis=1, keepdims=True)
    moved: Array = beliefs @ transitions[0]
    moved[crossing] = beliefs[crossing] @ transitions[1]
    return moved
