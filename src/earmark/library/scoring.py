"""How well a passage answers a query: by its words and meaning, the words around it, and its labels.

A rough score of every passage in the library picks a few hundred, which are then weighed in full.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from earmark.library.nearness import Nearness, Sentences
from earmark.library.postings import Clues
from earmark.library.shelf import Shelf
from earmark.text.arrays import Array, Flags, Indexes, descending

WEIGHTS = {
    "words": 1.0,
    "words nearby": 1.5,
    "words just before": 1.5,
    "words before": 5.6,
    "words in the recording": 3.2,
    "pairs around": 3.6,
    "meaning": 6.3,
    "meaning of a sentence": 2.4,
    "speaker": 13.2,
    "section": 1.0,
    "name": 1.1,
}
"""Fitted by `benchmarks/library_questions.py --fit`."""


class _Window(NamedTuple):
    before: int
    after: int
    """In passages."""
    half: float
    """BM25's k1: the count at which a word has half of its worth. Passages are all of one length."""


# People name a subject and then discuss it, so what came before counts for more than what follows.
_WINDOWS = {
    "words": _Window(0, 0, 0.2),
    "words nearby": _Window(2, 2, 0.3),
    "words just before": _Window(3, 0, 0.3),
    "words before": _Window(8, 0, 0.5),
    "words in the recording": _Window(2**20, 2**20, 1.0),
}
_PAIRS = _Window(8, 8, 1.0)
_USUAL_RARITY = 20
"""Of a question's words together. Words count for more beside meaning as they pass this."""
_BATCH = 300
_ROUGH_BEFORE, _ROUGH_AFTER = 3, 1

# A further hit loses this much for each earlier one in its recording, and this much more if that lies close.
_REPEAT, _CROWDING, _CROWDING_PASSAGES = 0.1, 8.0, 1.5

_MOST_WORDS = 0.6
"""The share of a query's words, by their rarity, that makes a passage relevant whatever its meaning."""
_RELEVANT, _WORDS_WORTH = 0.47, 0.45
"""The likeness that does so, to which several of the words add."""
_LENIENCE = 0.05
"""Once one passage is relevant, the library knows the subject: others need this much less, and one word."""
_DOUBTFUL, _MOST_DOUBTFUL = 0.3, 30
"""The best few whose sentence is this alike are read, to see if they have synonyms of the words."""


class Weighed(NamedTuple):
    place: int
    clues: Clues
    """In the language that fits it best."""
    sentences: Sentences
    """Some of its recording's, with all those in and around it."""
    is_doubtful: bool


@dataclass(frozen=True, eq=False)
class Scorer:
    shelf: Shelf
    clues: list[Clues]
    nearness: Nearness

    def ranked(self, places: Indexes, sift: Callable[[Indexes], Indexes]) -> Iterator[Weighed]:
        """Best first. If the first batch is not enough, only those of the rest that `sift` keeps follow."""
        for first in islice(self.batches(places), 1):
            yield from self._in_turn(first, only_relevant=False)
            for batch in self.batches(sift(np.setdiff1d(places, first, assume_unique=True))):
                yield from self._in_turn(batch, only_relevant=False)

    def relevant(self, allowed: Flags | None) -> Iterator[Weighed]:
        """Best first, for as long as there are any."""
        is_possible = (self._words > 0) | (self.nearness.rough > _DOUBTFUL / 2)
        for batch in self.batches(np.flatnonzero(is_possible if allowed is None else is_possible & allowed)):
            has_more = False
            for weighed in self._in_turn(batch, only_relevant=True):
                has_more |= not weighed.is_doubtful
                yield weighed
            if not has_more:
                return

    def batches(self, places: Indexes) -> Iterator[Indexes]:
        """The best few hundred, then the next. Each is in the order of the shelf, which settles ties."""
        while len(places) > _BATCH:
            scores = self._rough[places]
            is_best = scores > (last := np.partition(scores, -_BATCH)[-_BATCH])
            is_best[np.flatnonzero(scores == last)[: _BATCH - np.count_nonzero(is_best)]] = True
            yield places[is_best]
            places = places[~is_best]
        if len(places):
            yield places

    def signals(self, places: Indexes) -> tuple[dict[str, Array], Indexes, Sentences]:
        """Each of `WEIGHTS` and some more; which of the clues fit each place; and the sentences there."""
        by_language = [self._of_words(clues, places) for clues in self.clues]
        fitting = np.argmax([own["covered"] + own["words nearby"] for own in by_language], axis=0)
        signals = {
            name: np.array([own[name] for own in by_language])[fitting, np.arange(len(places))]
            for name in by_language[0]
        }
        passage, sentence, sentences = self.nearness.exactly(places)
        sentence = np.where(np.isnan(sentence), passage, sentence)
        signals["relevant"] = _is_relevant(signals, (passage + sentence) / 2)
        signals["doubtful"] = ~signals["relevant"] & (sentence >= _DOUBTFUL)
        for name, likeness in (("meaning", passage), ("meaning of a sentence", sentence)):
            signals[name] = _or_likely(likeness, signals["covered"])
        return signals, fitting, sentences

    def _in_turn(self, places: Indexes, *, only_relevant: bool) -> Iterator[Weighed]:
        signals, fitting, sentences = self.signals(places)
        scores = np.round(sum(weight * signals[name] for name, weight in WEIGHTS.items()), 4)
        is_doubtful = signals["doubtful"]
        if only_relevant:
            is_kept, doubtful = signals["relevant"].copy(), np.flatnonzero(is_doubtful)
            is_kept[doubtful[descending(signals["meaning of a sentence"][doubtful])[:_MOST_DOUBTFUL]]] = True
            scores[~is_kept] = -np.inf
        holding = self.shelf.holding(places)
        for at in spread_out(scores, places, holding):
            own = sentences.of(self.shelf.ids[holding[at]])
            yield Weighed(int(places[at]), self.clues[fitting[at]], own, bool(is_doubtful[at]))

    def _of_words(self, clues: Clues, places: Indexes) -> dict[str, Array]:
        at, scale = self.shelf.holding(places), _scale(clues)
        first, stop = self.shelf.starts[at], self.shelf.starts[at + 1]

        def within(window: _Window) -> tuple[Array, Array]:
            return np.maximum(places - window.before, first), np.minimum(places + window.after + 1, stop)

        names = (*_WINDOWS, "pairs around", "speaker", "section", "name", "covered", "said")
        signals: dict[str, Array] = {name: np.zeros(len(places)) for name in names}
        for word, share in zip(clues.words, clues.shares, strict=True):
            for name, window in _WINDOWS.items():
                signals[name] += scale * word.rarity * _saturated(word.said.between(*within(window)), window)
            is_covered = word.said.between(places, places + 1) > 0
            signals["said"] += is_covered
            for kind, flags in word.labelled.items():
                signals[kind] += scale * word.rarity * flags[places]
                is_covered |= flags[places]
            signals["covered"] += share * is_covered
        for pair, rarity in clues.pairs:
            signals["pairs around"] += scale * rarity * _saturated(pair.between(*within(_PAIRS)), _PAIRS)
        return signals

    @cached_property
    def _words(self) -> Array:
        words = np.zeros(self.shelf.size, np.float32)
        for clues in self.clues:  # Their terms differ, so they seldom meet in a passage.
            for tally, rarity in [*((word.said, word.rarity) for word in clues.words), *clues.pairs]:
                words[tally.places] += _scale(clues) * rarity * _saturated(tally.counts, _WINDOWS["words"])
        return words

    @cached_property
    def _rough(self) -> Array:
        """On about the scale of the full score."""
        words = self._words
        meaning = np.float32(WEIGHTS["meaning"] + WEIGHTS["meaning of a sentence"])
        rough: Array = meaning * _or_likely(self.nearness.rough, words) + 4 * words
        lent = np.float32(1.5) * words
        for step in range(1, _ROUGH_BEFORE + 1):
            rough[step:] += lent[:-step]
        for step in range(1, _ROUGH_AFTER + 1):
            rough[:-step] += lent[step:]
        for clues in self.clues:
            for word in clues.words:
                for kind, flags in word.labelled.items():
                    rough[flags] += _scale(clues) * word.rarity * WEIGHTS[kind]
        return rough


def spread_out(scores: Array, places: Indexes, recordings: Indexes) -> Iterator[int]:
    """The positions of the finite scores, best first, with other moments and recordings given their turn."""
    scores = scores.astype(float)
    for _ in range(np.count_nonzero(np.isfinite(scores))):
        yield (best := int(scores.argmax()))
        closeness = np.exp(-abs(places - places[best]) / _CROWDING_PASSAGES)
        scores -= (recordings == recordings[best]) * (_REPEAT + _CROWDING * closeness)
        scores[best] = -np.inf


def _is_relevant(signals: dict[str, Array], likeness: Array) -> Flags:
    """One word of several is no evidence: "moon landing" is not about land."""
    said, covered = signals["said"], signals["covered"]
    has_all = np.isclose(covered, 1) & (said > 0)
    has_most = (covered >= _MOST_WORDS) & (said > np.where(np.isnan(likeness), 1, 2))
    words, pairs = signals["words before"] + signals["speaker"], signals["pairs around"]

    def nearness(fewest: int) -> Array:
        return np.asarray(likeness + _WORDS_WORTH * (words * (said >= fewest) + pairs))

    is_relevant: Flags = has_all | has_most | (nearness(2) >= _RELEVANT)
    if is_relevant.any():
        is_relevant |= (nearness(1) >= _RELEVANT - _LENIENCE) & (said > 0)
    return is_relevant


def _scale(clues: Clues) -> float:
    return 1 / math.sqrt(_USUAL_RARITY * sum(word.rarity for word in clues.words) or 1)


def _saturated(counts: Array, window: _Window) -> Array:
    worth: Array = counts / (counts + window.half)
    return worth


def _or_likely(likeness: Array, words: Array) -> Array:
    """Without a vector, a passage is taken to be as near in meaning as its words make likely."""
    is_unread = np.isnan(likeness)
    return (
        np.where(is_unread, np.float32(0.1) + np.float32(0.4) * words, likeness)
        if is_unread.any()
        else likeness
    )
