"""Signs that a word was misheard, in any language: repetition and the recogniser's doubt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from earmark.misheard.term_index import TermIndex
from earmark.text.arrays import Array
from earmark.text.sounds import likeness

Features: TypeAlias = dict[str, Array]

_MENTIONS = 12
_RIVALS = 400
_LEAST_CONFIDENCE = 0.005
_APART = 60
"""A recogniser copies its own recent mistakes. Mentions this many places apart are heard anew."""


@dataclass(frozen=True)
class Mentions:
    """The first mentions of some terms, one term after another."""

    terms: Array
    places: Array
    sizes: Array

    def mean(self, values: Array) -> Array:
        means: Array = self.reduce(np.add, values) / self.sizes
        return means

    def reduce(self, how: np.ufunc, values: Array) -> Array:
        return how.reduceat(values, np.cumsum(self.sizes) - self.sizes)

    def each(self, values: Array) -> Array:
        """A value for each term as one for each of its mentions."""
        return np.repeat(values, self.sizes, axis=0)


def first_mentions(index: TermIndex, terms: Sequence[int]) -> Mentions:
    places = {term: index.places(term)[:_MENTIONS] for term in set(terms)}
    sizes = np.array([len(places[term]) for term in terms])
    return Mentions(np.array(terms), np.concatenate([places[term] for term in terms]), sizes)


def portable_features(index: TermIndex, sample: Mentions) -> Features:
    names = [index.headwords[term] for term in sample.terms]
    written = [index.parts[part].written for part in index.sequence[sample.places]]
    forms = [len({index.parts[part].form for part in parts}) for parts in _split(sample, index.sequence)]
    capitals = index.capitals
    in_capitals = np.array([part.written.isupper() for part in index.parts])[index.sequence].mean() > 0.7
    counts = index.counts[sample.terms]
    features = {
        "count": np.log(counts),
        "once": counts == 1,
        "apart": np.log(sample.reduce(np.add, _heard_anew(sample).astype(int))),
        "forms": np.log(forms),
        "letters": np.log([len(name.form) for name in names]),
        "capital": sample.mean(capitals[sample.places].astype(float)),
        "acronym": sample.mean(np.array([text.isupper() and not in_capitals for text in written], float)),
        "beside_capital": sample.mean(_beside(capitals.astype(float), sample).max(axis=0)),
        "compound": sample.mean(
            (_beside(index.words, sample) == index.words[sample.places]).any(axis=0) * 1.0
        ),
        "length": np.full(len(names), np.log(len(index.terms))),
        "cased": np.full(len(names), index.is_cased),
    }
    return features | _rivals(index, sample) | _confidence(index, sample) | _pace(index, sample)


def _split(sample: Mentions, values: Array) -> list[Array]:
    return np.split(values[sample.places], np.cumsum(sample.sizes)[:-1])


def _heard_anew(sample: Mentions) -> Array:
    anew = np.diff(sample.places, prepend=0) > _APART
    anew[np.cumsum(sample.sizes) - sample.sizes] = True
    return anew


def _beside(values: Array, sample: Mentions, reach: int = 1) -> Array:
    """A row for each neighbour of the mentions."""
    steps = np.array([step for step in range(-reach, reach + 1) if step])
    return np.asarray(values.take(sample.places + steps[:, None], mode="wrap"))


def _rivals(index: TermIndex, sample: Mentions) -> Features:
    """A word that sounds like a commoner one of the same recording may be that word."""
    others = index.commonest(_RIVALS)
    alike = likeness(index.sounds(sample.terms), index.sounds(others)) * (sample.terms[:, None] != others)
    commoner = index.counts[others] > index.counts[sample.terms, None]
    return {"alike": alike.max(axis=1).clip(0.6), "alike_commoner": (alike * commoner).max(axis=1).clip(0.6)}


def _confidence(index: TermIndex, sample: Mentions) -> Features:
    given = index.confidences
    everywhere = np.ones(len(index.terms)) if given is None else given.clip(_LEAST_CONFIDENCE)
    own, anew = everywhere[sample.places], _heard_anew(sample)
    logs = np.log(own)
    return {
        "confident": np.full(len(sample.terms), given is not None),
        "sure_throughout": np.full(len(sample.terms), np.mean(everywhere > 0.9999)),
        "confidence_throughout": np.full(len(sample.terms), everywhere.mean()),
        "confidence": sample.mean(own),
        "certain": sample.mean((own > 0.9999) * 1.0),
        "doubt_least": np.log(1.001 - sample.reduce(np.maximum, own)),
        "confidence_least": sample.reduce(np.minimum, logs),
        "confidence_most": sample.reduce(np.maximum, logs),
        "confidence_anew": sample.reduce(np.maximum, own * anew),
        "confidence_beside": sample.mean(_beside(everywhere, sample).min(axis=0)),
        "confidence_near": sample.mean(_beside(everywhere, sample, 4).mean(axis=0)),
    }


def _pace(index: TermIndex, sample: Mentions) -> Features:
    """Mumbled words are misheard. The pace counts only where a recogniser timed and weighed each word."""
    words = [index.transcript.words[at] for at in index.words[sample.places]]
    timed = index.confidences is not None
    paces = [
        np.log(max(word.end - word.start, 0.02) / (0.05 * len(word.text) + 0.15))
        if timed and word.start is not None and word.end is not None and not word.estimated
        else 0.0
        for word in words
    ]
    return {"pace": sample.mean(np.array(paces))}
