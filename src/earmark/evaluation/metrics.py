"""Keyphrase precision, recall and F1, word error rates, and a paired bootstrap.

kWER and lost keywords follow Inkpen and Désilets (2004), "Extracting semantically-coherent keyphrases
from speech". Words match by Snowball stem, so case, punctuation and inflection never count as errors.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np
import Stemmer

from earmark.core.scripts import HAN, HIRAGANA, KATAKANA

_WORD = re.compile(r"\w+")
# Chinese and Japanese have no spaces, so their error rate goes by characters.
_UNSPACED = HAN + HIRAGANA + KATAKANA
_SPOKEN_UNIT = re.compile(rf"[{_UNSPACED}]|(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])+")


@dataclass(frozen=True, slots=True)
class Rate:
    """A count out of a total. Add rates up to pool documents: `sum(rates, Rate())`."""

    count: int = 0
    total: int = 0

    def __add__(self, other: "Rate") -> "Rate":
        return Rate(self.count + other.count, self.total + other.total)

    @property
    def percent(self) -> float | None:
        return 100 * self.count / self.total if self.total else None


@dataclass(frozen=True, slots=True)
class Scores:
    """One document's scores, each from 0 to 1."""

    precision: float
    recall: float
    f1: float


@dataclass(frozen=True, slots=True)
class Difference:
    """A mean difference with its 95% interval."""

    mean: float
    low: float
    high: float


def stems(text: str, language: str = "en") -> tuple[str, ...]:
    """Two phrases match when this is equal."""
    return tuple(_stemmer(language)(_WORD.findall(text.lower())))


@cache
def _stemmer(language: str) -> Callable[[list[str]], list[str]]:
    # Snowball alone, so that a change to the rankers' own stemming can never move the measure.
    try:
        stem_words: Callable[[list[str]], list[str]] = Stemmer.Stemmer(language).stemWords
    except KeyError:
        return list
    return stem_words


def scores(reference: Iterable[str], predicted: Iterable[str], top: int = 10, language: str = "en") -> Scores:
    """Score the first `top` phrases. A place that is empty or repeats an earlier one is a miss."""
    labels = {stems(phrase, language) for phrase in reference}
    found = len(labels.intersection(stems(phrase, language) for phrase in islice(predicted, top)))
    return Scores(found / top, found / len(labels) if labels else 0.0, 2 * found / (top + len(labels)))


def f1(reference: Iterable[str], predicted: Iterable[str], top: int = 10, language: str = "en") -> float:
    """F1 at `top` for one document, from 0 to 1. A set's F1 is the mean over its documents."""
    return scores(reference, predicted, top, language).f1


def keywords(phrases: Iterable[str], language: str = "en") -> set[str]:
    """The stems in the phrases, less numerals and very short words, which have no one spelling."""
    return {stem for stem in stems(" ".join(phrases), language) if stem.isalpha() and len(stem) >= 3}


def wrong_keywords(manual_transcript: str, phrases: Iterable[str], language: str = "en") -> set[str]:
    """The keywords that were never said."""
    return keywords(phrases, language).difference(stems(manual_transcript, language))


def keyword_errors(manual_transcript: str, phrases: Sequence[str], language: str = "en") -> Rate:
    """kWER: keywords that were never said, out of all keywords."""
    return Rate(len(wrong_keywords(manual_transcript, phrases, language)), len(keywords(phrases, language)))


def lost_keywords(
    from_manual: Iterable[str], unfiltered: Iterable[str], filtered: Iterable[str], language: str = "en"
) -> Rate:
    """Good keywords that a filter removed, out of all good ones.

    A keyword is good when the unfiltered method takes it from both the manual and the recognised words.
    """
    good = keywords(unfiltered, language).intersection(keywords(from_manual, language))
    return Rate(len(good.difference(keywords(filtered, language))), len(good))


def word_errors(manual_transcript: str, recognised: str) -> Rate:
    """WER: words substituted, dropped or inserted, out of those said. Case and punctuation are ignored."""
    import jiwer

    said, heard = (
        _SPOKEN_UNIT.findall(re.sub("['’]", "", text.casefold())) for text in (manual_transcript, recognised)
    )
    edits = jiwer.process_words(" ".join(said), " ".join(heard))
    return Rate(edits.substitutions + edits.deletions + edits.insertions, len(said))


def paired_bootstrap(
    first: Sequence[float],
    second: Sequence[float],
    *,
    groups: Sequence[str] | None = None,
    draws: int = 2000,
    seed: int = 0,
) -> Difference:
    """How far `first` is above `second` on the same documents. Whole `groups` are drawn together."""
    differences = np.subtract(first, second)
    group = np.arange(len(differences)) if groups is None else np.unique(groups, return_inverse=True)[1]
    sums, sizes = np.bincount(group, differences), np.bincount(group)
    random = np.random.default_rng(seed)
    picks = (random.integers(len(sums), size=len(sums)) for _ in range(draws))
    low, high = np.percentile([sums[pick].sum() / sizes[pick].sum() for pick in picks], [2.5, 97.5])
    return Difference(float(differences.mean()), float(low), float(high))
