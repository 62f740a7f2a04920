"""Giving each phrase its confidence, and keeping likely errors out of the list."""

import math
from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from itertools import compress
from statistics import fmean

import numpy as np

from earmark.coherence.filtering import remove_outliers
from earmark.core.records import Keyphrase, Rejection
from earmark.misheard.confidence import ConfidenceEstimator
from earmark.misheard.model import Thresholds
from earmark.text.arrays import descending
from earmark.text.lexicon import shipped_lexicon
from earmark.text.tagger import TAGS

REASON = "misheard"

RECURRING, ALL_BUT_CERTAIN = 5, 0.9
"""A word with so many mentions names a topic even if it is misspelt, and the list would miss it."""
_LIKELIER_WRONG = 0.5
"""The least doubt for which a name goes, or a word that a person may have typed."""
_ERROR_RATE_DEPTH = 3
"""The error rate is estimated on a list this many times as long as the top."""
_WORTH_POWER = 0.3
"""A phrase with half the score of another is still four fifths as likely to be in the right text's list."""
_LEAST_SPARE_CONFIDENCE = 0.85
"""A spare is a weak phrase, so it is worth listing only if it is safe."""
_COMMONEST_ALONE = 5.2
_NOUNS = [tag.startswith("NN") for tag in TAGS]


def screen(
    estimator: ConfidenceEstimator,
    ranked: Sequence[Keyphrase],
    top: int,
    exclude: Sequence[str] = (),
    spares: Callable[[], Sequence[Keyphrase]] = list,
) -> tuple[list[Keyphrase], list[Rejection]]:
    """The new top, then the rest of the list less its likely errors; and what left the top.

    `spares` gives phrases that the ranker found too weak to list. They only ever fill a vacancy.
    """
    if not estimator.has_evidence:
        return list(ranked), []
    rated, thresholds = rate(estimator, ranked), estimator.detector.thresholds
    return sift(estimator, rated, lambda: rate(estimator, spares()), top, thresholds, exclude)


def rate(estimator: ConfidenceEstimator, ranked: Sequence[Keyphrase]) -> list[Keyphrase]:
    estimator.error_probabilities(estimator.index.keywords_in(*(phrase.text for phrase in ranked)))
    return [_rated(estimator, phrase) for phrase in ranked]


def sift(
    estimator: ConfidenceEstimator,
    rated: list[Keyphrase],
    rated_spares: Callable[[], Sequence[Keyphrase]],
    top: int,
    thresholds: Thresholds,
    exclude: Sequence[str] = (),
) -> tuple[list[Keyphrase], list[Rejection]]:
    rule = _DecisionRule(estimator, rated[: _ERROR_RATE_DEPTH * top], top, thresholds)
    shown, rejected = rated[:top], list[Rejection]()
    for place, phrase in reversed(list(enumerate(shown))):
        if cut := rule.words_to_cut(phrase, shown[:place] + shown[place + 1 :]):
            shown[place : place + 1] = _trimmed(estimator, phrase, cut, exclude)
            rejected.insert(0, Rejection(phrase.text, REASON, phrase.confidence, phrase.mentions))

    rest, vacancies = _unlisted(rated[top:], shown), len(rated[:top]) - len(shown)
    is_safe = [_confidence(phrase) > 1 - max(rule.suspect_from, 0.5) for phrase in rest]
    worst_rejected = min((gone.score or 0 for gone in rejected), default=1)
    offers = [
        one for one, safe in zip(rest, is_safe, strict=True) if safe or _confidence(one) > worst_rejected
    ]
    if vacancies and len(rated) < _ERROR_RATE_DEPTH * top:
        weak = _unlisted(rated_spares(), [*shown, *rated])
        offers += [phrase for phrase in weak if _confidence(phrase) >= _LEAST_SPARE_CONFIDENCE]
    shown += _refills(offers, vacancies, thresholds.refill_caution)
    return [*shown, *_unlisted(list(compress(rest, is_safe)), shown)], rejected


def _unlisted(phrases: Sequence[Keyphrase], listed: Sequence[Keyphrase]) -> list[Keyphrase]:
    texts = {phrase.text.lower() for phrase in listed}
    return [phrase for phrase in phrases if phrase.text.lower() not in texts]


def _refills(offers: Sequence[Keyphrase], vacancies: int, caution: float) -> list[Keyphrase]:
    """Passing over an offer loses nothing that the user would have seen, so only the safest will do."""
    merits = np.array([phrase.score * _confidence(phrase) ** caution for phrase in offers])
    return [offers[place] for place in sorted(descending(merits)[:vacancies])]


def _rated(estimator: ConfidenceEstimator, phrase: Keyphrase) -> Keyphrase:
    if estimator.index.view.is_foreign[[mention.span[0] for mention in phrase.mentions]].all():
        return phrase
    errors = estimator.error_probabilities(estimator.index.keywords_in(phrase.text))
    return replace(phrase, confidence=round(float(math.prod(1 - error for error in errors)), 3))


def _confidence(phrase: Keyphrase) -> float:
    """A phrase in another language is not rated, and so not held back."""
    return 1.0 if phrase.confidence is None else phrase.confidence


class _DecisionRule:
    """Weighs the errors that a cut would remove against the good keywords that it would lose.

    Each counts as a share of its kind. Where errors abound, one more matters little and a good word much.
    """

    def __init__(
        self, estimator: ConfidenceEstimator, phrases: Sequence[Keyphrase], top: int, thresholds: Thresholds
    ) -> None:
        self._estimator = estimator
        self._keywords_in = estimator.index.keywords_in
        self.suspect_from = thresholds.suspect if estimator.is_english else thresholds.suspect_outside_english
        if estimator.index.looks_typed:
            self.suspect_from = max(self.suspect_from, _LIKELIER_WRONG)
        terms = self._keywords_in(*(phrase.text for phrase in phrases))
        error_rate = fmean(estimator.error_probabilities(terms) or [0])
        odds_of_error = (error_rate + thresholds.least_error_rate) / (1.001 - error_rate)
        self._usual_score = fmean(phrase.score for phrase in phrases[:top]) + 1e-9
        self._usual_cost = thresholds.false_alarm_cost * odds_of_error

    def words_to_cut(self, phrase: Keyphrase, others: Sequence[Keyphrase]) -> list[str]:
        """None of its words, all of them, or those at one end."""
        if phrase.confidence is None or not any(map(self._is_suspect, self._keywords_in(phrase.text))):
            return []
        words = phrase.text.split()
        elsewhere = set(self._keywords_in(*(other.text for other in others)))
        # The user may have corrected another of its wordings.
        is_corrected = self._has_correction([mention.text for mention in phrase.mentions])
        cuts: list[list[str]] = [[]] if is_corrected else [[], words]
        for place in range(1, len(words)):
            for cut, rest in ((words[:place], words[place:]), (words[place:], words[:place])):
                adds_a_keyword = not elsewhere.issuperset(self._keywords_in(*rest))
                if self._has_correction(rest) or (adds_a_keyword and self._stands_alone(rest)):
                    cuts.append(cut)
        cuts = [cut for cut in cuts if not self._has_correction(cut)]
        return max(cuts, key=lambda cut: self._expected_gain(cut, phrase.score, elsewhere))

    def _has_correction(self, words: Sequence[str]) -> bool:
        return not self._estimator.corrected.isdisjoint(self._estimator.index.terms_in(*words))

    def _expected_gain(self, cut: Sequence[str], score: float, elsewhere: Container[int]) -> float:
        """The errors that go, less the cost of the good keywords that leave the list with them."""
        terms, gain = self._keywords_in(*cut), 0.0
        cost = self._usual_cost * (score / self._usual_score) ** _WORTH_POWER
        for term, error in zip(terms, self._estimator.error_probabilities(terms), strict=True):
            stays_listed = term in elsewhere and error <= self.suspect_from
            loss = 0.0 if stays_listed else cost * (1 - error)
            gain += error - loss
        return gain

    def _is_suspect(self, term: int) -> bool:
        """A name is often rare and unsurely heard, yet right, and the list would miss it most."""
        index, [error] = self._estimator.index, self._estimator.error_probabilities([term])
        if error < self.suspect_from or term in self._estimator.repaired:
            return False
        if index.counts[term] >= RECURRING:
            return error >= ALL_BUT_CERTAIN
        return error >= _LIKELIER_WRONG or not (index.is_name(term) or index.has_inner_capitals(term))

    def _stands_alone(self, words: Sequence[str]) -> bool:
        """Whether what is left would be worth listing: it ends in a noun, and is no everyday word."""
        if not self._estimator.is_english or self._estimator.index.language.is_stop(words[0]):
            return False
        lexicon, head = shipped_lexicon(), [words[-1].lower()]
        [tags] = lexicon.tags(head, sequence=np.array([0]), ends_run=np.array([True]))
        is_noun = tags[_NOUNS].sum() > 0.5
        return bool(is_noun and (len(words) > 1 or lexicon.zipf(head)[0] < _COMMONEST_ALONE))


def _trimmed(
    estimator: ConfidenceEstimator, phrase: Keyphrase, cut: Sequence[str], exclude: Sequence[str]
) -> list[Keyphrase]:
    """What is left of the phrase, if anything."""
    if len(cut) == len(phrase.text.split()):
        return []
    index = estimator.index
    left, _ = remove_outliers([phrase], index.view, dict.fromkeys(cut, 0.0), index.language, exclude=exclude)
    return [_rated(estimator, rest) for rest in left if rest.text != phrase.text]
