"""Choose sentences one by one, each for its merit and for what it adds to those before it."""

import heapq
from collections.abc import Iterator

import numpy as np

from earmark.summary.features import Features
from earmark.text import Tokens
from earmark.text.arrays import Array, Indexes, prefix_sums

# Gains and losses are in the log-odds of a merit.
_COVERAGE = 1.8
"""For new words. More would cram the sentences, at the cost of their clarity."""
_CROWDING, _CROWDED_SHARE = 0.4, 0.04
"""For each earlier sentence that lies within about this share of the whole."""
_ECHO, _UNRELATED = 3.0, 0.5
"""For the likeness to an earlier sentence, beyond that of two on different points."""
_SAME_WORDS, _SAME_MEANING = 0.7, 0.85
"""A sentence repeats another if they share so much of their content words, or their vectors are so alike."""
_MOST_COMPARED = 100
"""Only so many of the first are compared with the rest, which keeps a huge summary linear."""
_PARTS = 20
_LEADING_WORDS = 15
_SHORTEST = 8


def best_first(features: Features, merits: Array, among: Indexes, stretch: slice) -> Iterator[int]:
    """Of some candidates in a stretch of the tokens. Gains only fall, so few need working out again."""
    if not len(among):
        return
    cover = _Cover(features, stretch)
    queue = list(zip((-merits[among] - cover.most_gain(among)).tolist(), among.tolist(), strict=True))
    heapq.heapify(queue)
    while queue:
        _, index = heapq.heappop(queue)
        if (gain := cover.gain(index)) is None:
            continue
        score = float(merits[index]) + gain
        if queue and score < -queue[0][0]:
            heapq.heappush(queue, (-score, index))
        else:
            cover.add(index)
            yield index


def _word_weights(tokens: Tokens, stretch: slice) -> Array:
    """For each token, from 0 to 1: high for a long word that is said often, throughout, and mostly here."""
    _, stem, counts = np.unique(tokens.stem[stretch], return_inverse=True, return_counts=True)
    part = np.arange(len(stem)) * _PARTS // len(stem)
    spread = np.bincount(np.unique(stem * _PARTS + part) // _PARTS)
    letters = np.array([len(tokens.forms[form].text) for form in tokens.form[stretch].tolist()])
    share_here = counts[stem] / tokens.stem_counts[tokens.stem[stretch]]
    strength = (
        (counts * spread)[stem] ** 0.6 * np.minimum(letters / letters.mean(), 2.5) ** 2 * share_here**0.3
    )
    strength *= tokens.is_content[stretch]
    strongest = np.sort(np.bincount(stem, strength) / counts)[::-1]
    middling = strongest[min(_LEADING_WORDS, len(strongest) // 8)]
    weights: Array = strength / (strength + max(middling, 1e-6))
    return weights


class _Cover:
    """What the sentences so far have said, and where."""

    def __init__(self, features: Features, stretch: slice) -> None:
        self._candidates, self._meanings, self._start = features.candidates, features.meanings, stretch.start
        tokens = features.candidates.view.tokens
        self._stems, self._weights = tokens.stem[stretch], _word_weights(tokens, stretch)
        self._is_taken = np.zeros(len(self._stems), bool)
        self._covered: set[int] = set()
        self._said: set[frozenset[int]] = set()
        self._compared: dict[int, frozenset[int]] = {}

    def most_gain(self, among: Indexes) -> Array:
        sums, candidates = prefix_sums(self._weights), self._candidates
        weights = sums[candidates.last[among] + 1 - self._start] - sums[candidates.first[among] - self._start]
        gains: Array = _COVERAGE * weights / np.sqrt(np.maximum(candidates.lengths[among], _SHORTEST))
        return gains

    def gain(self, index: int) -> float | None:
        """None for one that repeats or overlaps an earlier one."""
        weights, likeness = self._content(index), self._likeness(index)
        if self._is_taken[self._tokens(index)].any() or likeness > _SAME_MEANING or self._repeats(weights):
            return None
        new = sum(weight for stem, weight in weights.items() if stem not in self._covered)
        first = self._candidates.first
        distances = np.abs(first[list(self._compared)] - first[index]) / len(self._stems)
        return float(
            _COVERAGE * new / np.sqrt(max(self._candidates.lengths[index], _SHORTEST))
            - _ECHO * max(likeness - _UNRELATED, 0)
            - _CROWDING * np.exp(-distances / _CROWDED_SHARE).sum()
        )

    def add(self, index: int) -> None:
        stems = frozenset(self._content(index))
        self._is_taken[self._tokens(index)] = True
        self._covered |= stems
        self._said.add(stems)
        if len(self._compared) < _MOST_COMPARED:
            self._compared[index] = stems

    def _tokens(self, index: int) -> slice:
        return slice(
            self._candidates.first[index] - self._start, self._candidates.last[index] + 1 - self._start
        )

    def _content(self, index: int) -> dict[int, float]:
        """The weight of each of its content words' stems."""
        own = self._tokens(index)
        pairs = zip(self._stems[own].tolist(), self._weights[own].tolist(), strict=True)
        return {stem: weight for stem, weight in pairs if weight}

    def _repeats(self, content: dict[int, float]) -> bool:
        stems = frozenset(content)
        return stems in self._said or any(
            len(stems & earlier) >= _SAME_WORDS * max(min(len(stems), len(earlier)), len(stems) / 2)
            for earlier in self._compared.values()
        )

    def _likeness(self, index: int) -> float:
        if self._meanings is None or not self._compared:
            return 0.0
        earlier = self._meanings[list(self._compared)].astype(np.float32)
        return float((earlier @ self._meanings[index].astype(np.float32)).max())
