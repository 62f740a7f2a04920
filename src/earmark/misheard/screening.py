"""Giving each phrase its confidence, and keeping the doubtful ones out of the list."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from earmark.coherence.filtering import remove_outliers
from earmark.core.records import Keyphrase, Rejection
from earmark.misheard.confidence import ConfidenceEstimator
from earmark.text.lexicon import shipped_lexicon
from earmark.text.tagger import TAGS

REASON = "misheard"

_LEAST_DOUBT = 0.25
_LEAST_NAME_DOUBT = 0.5
_LEAST_FOREIGN_DOUBT = 0.8
_CAUTION = 1.4
_LEAST_ERROR_RATE = 0.04
_REFILL_CAUTION = 8
_REFILLS_FOR_A_PLACE = 3
_COMMONEST_ALONE = 5.2
_NOUNS = [tag.startswith("NN") for tag in TAGS]


def screen(
    estimator: ConfidenceEstimator, ranked: Sequence[Keyphrase], top: int, exclude: Sequence[str] = ()
) -> tuple[list[Keyphrase], list[Rejection]]:
    """The new top, then the rest of the list less its doubtful phrases; and what left the top."""
    if not estimator.has_evidence:
        return list(ranked), []
    estimator.error_probabilities(
        [term for phrase in ranked for term in estimator.index.keywords_in(phrase.text)]
    )
    rated = [_rated(estimator, phrase) for phrase in ranked]
    judge = _Judge(estimator, rated[: _REFILLS_FOR_A_PLACE * top], top)
    kept: list[Keyphrase | None] = list(rated[:top])
    rejected: list[Rejection] = []
    for place, phrase in reversed(list(enumerate(rated[:top]))):
        others = [other for other in kept if other is not None and other is not phrase]
        if cut := judge.words_to_cut(phrase, others):
            kept[place] = _trimmed(estimator, phrase, cut, exclude)
            rejected.insert(0, Rejection(phrase.text, REASON, phrase.confidence, phrase.mentions))
    shown = [phrase for phrase in kept if phrase is not None]
    listed = {phrase.text.lower() for phrase in shown}
    worst = min((gone.score or 0 for gone in rejected), default=1)
    rest = [phrase for phrase in rated[top:] if phrase.text.lower() not in listed]
    is_safe = [_sureness(phrase) > 1 - max(judge.least_doubt, 0.5) for phrase in rest]
    # Passing over a refill loses nothing that the user would have seen, so only the safest will do.
    merits = [phrase.score * _sureness(phrase) ** _REFILL_CAUTION for phrase in rest]
    refills = sorted(np.argsort(np.negative(merits), kind="stable")[: len(rated[:top]) - len(shown)].tolist())
    refills = [place for place in refills if is_safe[place] or _sureness(rest[place]) > worst]
    others = [phrase for place, phrase in enumerate(rest) if is_safe[place] and place not in refills]
    return [*shown, *(rest[place] for place in refills), *others], rejected


def _rated(estimator: ConfidenceEstimator, phrase: Keyphrase) -> Keyphrase:
    if estimator.index.view.is_foreign[[mention.span[0] for mention in phrase.mentions]].all():
        return phrase
    doubts = estimator.error_probabilities(estimator.index.keywords_in(phrase.text))
    return replace(phrase, confidence=round(float(math.prod(1 - doubt for doubt in doubts)), 3))


def _sureness(phrase: Keyphrase) -> float:
    """A phrase in another language is not judged, and so not held back."""
    return 1.0 if phrase.confidence is None else phrase.confidence


class _Judge:
    """Weighs the errors that a cut would remove against the good keywords that it would lose.

    Each counts as a share of its kind. Where errors abound, one more matters little and a good word much.
    """

    def __init__(self, estimator: ConfidenceEstimator, phrases: Sequence[Keyphrase], top: int) -> None:
        self._estimator = estimator
        self._keywords_in = estimator.index.keywords_in
        self.least_doubt = _LEAST_DOUBT if estimator.is_english else _LEAST_FOREIGN_DOUBT
        terms = list({term for phrase in phrases for term in self._keywords_in(phrase.text)})
        error_rate = fmean(estimator.error_probabilities(terms) or [0])
        usual_score = fmean(phrase.score for phrase in phrases[:top]) + 1e-9
        self._worth = _CAUTION * (error_rate + _LEAST_ERROR_RATE) / (1.001 - error_rate) / usual_score

    def words_to_cut(self, phrase: Keyphrase, others: Sequence[Keyphrase]) -> list[str]:
        """None of its words, all of them, or those at one end."""
        if phrase.confidence is None or not any(map(self._is_suspect, self._keywords_in(phrase.text))):
            return []
        words = phrase.text.split()
        elsewhere = Counter(term for other in others for term in self._keywords_in(other.text))
        cuts: list[list[str]] = [[], words]
        for place in range(1, len(words)):
            for cut, rest in ((words[:place], words[place:]), (words[place:], words[:place])):
                if self._stands_alone(rest) and not all(
                    elsewhere[term] for term in self._keywords_in(" ".join(rest))
                ):
                    cuts.append(cut)

        def gain(cut: Sequence[str]) -> float:
            terms = self._keywords_in(" ".join(cut))
            return sum(
                doubt
                - self._worth * phrase.score * (1 - doubt) * (not elsewhere[term] or doubt > self.least_doubt)
                for term, doubt in zip(terms, self._estimator.error_probabilities(terms), strict=True)
            )

        return max(cuts, key=gain)

    def _is_suspect(self, term: int) -> bool:
        """A name is often rare and unsurely heard, yet right. It stays unless it is more likely wrong."""
        index, [doubt] = self._estimator.index, self._estimator.error_probabilities([term])
        if doubt < self.least_doubt or term in self._estimator.repaired:
            return False
        return doubt >= _LEAST_NAME_DOUBT or not (index.is_cased and index.capitals[index.places(term)].all())

    def _stands_alone(self, words: Sequence[str]) -> bool:
        """Whether what is left would be worth listing: it ends in a noun, and is no everyday word."""
        if not self._estimator.is_english or self._estimator.index.language.is_stop(words[0]):
            return False
        lexicon, head = shipped_lexicon(), [words[-1].lower()]
        is_noun = lexicon.tags(head, np.zeros(1, int), np.ones(1, bool))[0, _NOUNS].sum() > 0.5
        return bool(is_noun and (len(words) > 1 or lexicon.zipf(head)[0] < _COMMONEST_ALONE))


def _trimmed(
    estimator: ConfidenceEstimator, phrase: Keyphrase, cut: Sequence[str], exclude: Sequence[str]
) -> Keyphrase | None:
    if len(cut) == len(phrase.text.split()):
        return None
    index = estimator.index
    left, _ = remove_outliers([phrase], index.view, dict.fromkeys(cut, 0.0), index.language, exclude=exclude)
    return _rated(estimator, left[0]) if left and left[0].text != phrase.text else None
