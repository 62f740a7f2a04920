"""How a candidate stands in its own stretch of the talk, so that a late or brief topic counts."""

import numpy as np

from earmark.phrases.candidates import Candidates
from earmark.phrases.features import Features, informativeness
from earmark.text import Tokens
from earmark.text.arrays import Array, counts_within, prefix_sums
from earmark.text.tokens import KINDS

_STRETCH = 100
_NEARBY = 30
_OPENING = 80


def local_features(tokens: Tokens, candidates: Candidates, zipf: Array) -> Features:
    """`zipf` holds each token's frequency in the language."""
    size, first, last, words = len(tokens), candidates.first, candidates.last, candidates.words
    close = counts_within(candidates.owner, first, 0, _STRETCH)
    repeats = counts_within(tokens.stem, np.arange(size), -_STRETCH // 2, _STRETCH // 2)
    weights = np.sqrt(repeats) * informativeness(tokens, zipf)
    running = prefix_sums(weights)
    start, end = np.maximum(first - _NEARBY, 0), np.minimum(last + _NEARBY, size)
    share = (running[last + 1] - running[first]) / (running[end] - running[start] + 1) * (end - start)
    first_said = tokens.stem_starts[tokens.stem]
    opens = np.roll(tokens.ends_sentence, 1)
    opens |= np.roll(opens & (tokens.kind == KINDS.index("article")), 1)
    return {
        "repetition.close": candidates.highest(close),
        "repetition.nearby_least": candidates.highest(np.minimum(repeats[first], repeats[last])),
        "repetition.nearby_most": candidates.highest(np.maximum(repeats[first], repeats[last])),
        "rarity.share_nearby": candidates.highest(share) / 6,
        "position.opens_sentence": candidates.total(opens[first]),
        "position.words_heard": first_said[words].max(axis=1),
        "position.word_heard": np.where(tokens.is_content, first_said, size)[words].min(axis=1),
        "position.words_in_opening": (first_said[words[:, [0, -1]]] < _OPENING).sum(axis=1),
    }
