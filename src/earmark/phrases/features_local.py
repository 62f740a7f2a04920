"""How a candidate stands in its own stretch of the talk, so that a late or brief topic counts."""

import numpy as np

from earmark.phrases.candidates import CONTENT, KINDS, Candidates, Text
from earmark.phrases.features import Features, informativeness
from earmark.text.arrays import Array

_STRETCH = 100
_NEARBY = 30
_OPENING = 80
_RARE = 3.3
_SOUNDS = str.maketrans("cqgzxdbv", "kkksstpf", "aeiouyhw-.'")


def local_features(text: Text, candidates: Candidates, zipf: Array) -> Features:
    """`zipf` holds each token's frequency in the language."""
    size, first, last, words = len(text.tokens), candidates.first, candidates.last, candidates.words
    # Laying each candidate's or word's places on a line of its own turns counting neighbours into a search.
    places = candidates.owner * (size + _STRETCH) + first
    close = np.searchsorted(places, places + _STRETCH) - np.arange(len(places))
    places = text.stem * (size + _STRETCH) + np.arange(size)
    repeats = np.diff(
        np.searchsorted(np.sort(places), [places - _STRETCH // 2, places + _STRETCH // 2]), axis=0
    )[0]

    weights = np.sqrt(repeats) * informativeness(text, zipf)
    running = np.cumsum(np.r_[0, weights])
    start, end = np.maximum(first - _NEARBY, 0), np.minimum(last + _NEARBY, size)
    share = (running[last + 1] - running[first]) / (running[end] - running[start] + 1) * (end - start)
    heard = np.unique(text.stem, return_index=True)[1][text.stem]
    opens = np.roll(text.tokens.ends_sentence, 1)
    opens |= np.roll(opens & (text.kind == KINDS.index("article")), 1)
    # A recogniser spells an unknown name in several ways, which hides how often it was said.
    sounds = np.unique([_sound(word) for word in text.folded], return_inverse=True)[1][text.form]
    alike = np.bincount(sounds, zipf < _RARE)[sounds] * (zipf < _RARE)
    return {
        "repetition.close": candidates.highest(close),
        "repetition.nearby_least": candidates.highest(np.minimum(repeats[first], repeats[last])),
        "repetition.nearby_most": candidates.highest(np.maximum(repeats[first], repeats[last])),
        "repetition.alike": alike[words].max(axis=1),
        "repetition.alike_ratio": (alike / np.bincount(text.stem)[text.stem])[words].max(axis=1),
        "rarity.share_nearby": candidates.highest(share) / 6,
        "position.opens_sentence": candidates.total(opens[first]),
        "position.words_heard": heard[words].max(axis=1),
        "position.word_heard": np.where(text.kind == CONTENT, heard, size)[words].min(axis=1),
        "position.words_in_opening": (heard[words[:, [0, -1]]] < _OPENING).sum(axis=1),
    }


def _sound(word: str) -> str:
    return word.replace("ph", "f").replace("ce", "se").translate(_SOUNDS)[:5]
