"""The detector's thresholds, each fitted on the estimates of forests that never saw the document."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from statistics import fmean
from typing import NamedTuple, TypeAlias

import numpy as np

from earmark.core.records import Keyphrase, Transcript
from earmark.misheard.confidence import LEAST_REPAIR_CONFIDENCE
from earmark.misheard.model import Thresholds
from earmark.misheard.screening import rate, sift
from earmark.misheard.suggestions import topic_words, urgencies
from earmark.phrases import hybrid
from recipes.misheard_data import CORRECT, DERIVED, SAMPLE, Reference, keywords, spaced
from recipes.misheard_examples import Example

Outcomes: TypeAlias = Sequence[tuple[float, bool]]
"""The chance that was given to each decision, and whether it was right."""

_TOP = 10
_JUDGED_EACH = 170
# The shares of good keywords that may go, and what each further share costs in errors removed.
_MOST_LOST, _MOST_LOST_IF_CORRECT, _PENALTY = 0.045, 0.01, 20
_LOSS_COSTS = (3, 2, 1, 0.3)
"""In each pass, what a loss below its limit must buy. Falling, it spends the allowance where it buys most."""
# How often each kind of decision must be right.
_REPAIRS_RIGHT, _OFFERS_RIGHT, _LOOKS_RIGHT, _REJECTIONS_RIGHT_OUTSIDE_ENGLISH = 0.8, 0.6, 0.6, 0.9
_STEPS = {
    "false_alarm_cost": (0.7, 0.85, 1.0, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.8, 2.0, 2.5, 3.0),
    "suspect": (0.1, 0.12, 0.14, 0.16, 0.18, 0.22, 0.26, 0.3, 0.4),
    "least_error_rate": (0.04, 0.07, 0.1, 0.14, 0.2),
    "refill_caution": (4, 8, 16),
}


def judged(examples: Sequence[Example]) -> list[Example]:
    """Some of each set, on whose lists the thresholds are fitted."""
    sets = defaultdict(list)
    for example in examples:
        if example.set not in (*DERIVED, SAMPLE):
            sets[example.set].append(example)
    return [one for some in sets.values() for one in spaced(some, _JUDGED_EACH) if one.terms and one.listed]


def fit_thresholds(examples: Sequence[Example], spellings: Outcomes, outside_english: Outcomes) -> Thresholds:
    """Each example's estimator must have adopted its estimates."""
    looks = [pair for example in examples if example.set == "whisper" for pair in _looks(example)]
    start = Thresholds(
        **{name: steps[len(steps) // 2] for name, steps in _STEPS.items()},
        suspect_outside_english=least_chance(outside_english, _REJECTIONS_RIGHT_OUTSIDE_ENGLISH),
        repair=max(least_chance(spellings, _REPAIRS_RIGHT), LEAST_REPAIR_CONFIDENCE),
        worth_a_look=least_chance(looks, _LOOKS_RIGHT),
        worth_offering=least_chance(spellings, _OFFERS_RIGHT),
    )
    return _climb(start, _cases(examples))


def least_chance(outcomes: Outcomes, precision: float) -> float:
    """The lowest threshold above which this share of the decisions are right; 1 if there is none."""
    chances, is_right = np.array(sorted(outcomes, reverse=True), float).reshape(-1, 2).T
    is_enough = np.cumsum(is_right) >= precision * np.arange(1, len(is_right) + 1)
    return round(float(chances[is_enough].min(initial=1.0)), 3)


def _looks(example: Example) -> Iterator[tuple[float, bool]]:
    urgency = urgencies(example.estimator, topic_words(example.estimator, example.phrases))
    return zip(urgency.values(), example.rows_of(list(urgency)).answers, strict=True)


@cache
def _best_keywords(manual: Transcript) -> set[str]:
    """Several recognisers heard each text."""
    return keywords(phrase.text for phrase in hybrid.rank(manual, _TOP))


@cache
def _keywords_of(phrase: str) -> set[str]:
    return keywords([phrase])


@dataclass(frozen=True)
class _Case:
    """A list to be screened, with what its keywords are worth."""

    example: Example
    rated: list[Keyphrase]
    spares: list[Keyphrase]
    errors: set[str]
    good: set[str]

    @classmethod
    def of(cls, example: Example) -> "_Case":
        texts, manual = [phrase.text for phrase in example.phrases], example.document.manual
        good = keywords(texts[:_TOP])
        if example.set != CORRECT:
            good &= _best_keywords(manual)
        errors = Reference(manual.text).unsaid([*texts, *(spare.text for spare in example.spares)])
        rated, spares = (rate(example.estimator, some) for some in (example.phrases, example.spares))
        return cls(example, rated, spares, errors, good)

    def counts(self, thresholds: Thresholds) -> list[int]:
        """Errors and keywords before, the same after, and good keywords lost and in all."""
        sifted, _ = sift(self.example.estimator, self.rated, lambda: self.spares, _TOP, thresholds)
        before, after = (
            {word for phrase in some[:_TOP] for word in _keywords_of(phrase.text)}
            for some in (self.rated, sifted)
        )
        return [
            *(len(before & self.errors), len(before), len(after & self.errors), len(after)),
            *(len(self.good - after), len(self.good)),
        ]


def _cases(examples: Sequence[Example]) -> dict[str, list[_Case]]:
    cases = defaultdict(list)
    for example in examples:
        cases[example.set].append(_Case.of(example))
    return cases


class _Outcome(NamedTuple):
    """The mean cut in kWER and share of good keywords lost over the sets, and that share on correct text."""

    cut: float
    loss: float
    loss_if_correct: float

    def merit(self, loss_cost: float) -> float:
        excess = max(self.loss - _MOST_LOST, 0) + max(self.loss_if_correct - _MOST_LOST_IF_CORRECT, 0)
        return self.cut - loss_cost * self.loss - _PENALTY * excess


def _outcome(cases: dict[str, list[_Case]], thresholds: Thresholds) -> _Outcome:
    cuts, losses = {}, {}
    for name, some in cases.items():
        errors, listed, left, relisted, lost, good = np.sum([one.counts(thresholds) for one in some], axis=0)
        cuts[name] = 1 - left / max(relisted, 1) * listed / errors if errors else 0.0
        losses[name] = lost / max(good, 1)
    del cuts[CORRECT]
    loss_if_correct = float(losses.pop(CORRECT))
    return _Outcome(fmean(cuts.values()), fmean(losses.values()), loss_if_correct)


def _climb(best: Thresholds, cases: dict[str, list[_Case]]) -> Thresholds:
    """Each threshold in turn moves along its steps for as long as that helps."""
    outcome = cache(partial(_outcome, cases))
    for loss_cost, name, direction in product(_LOSS_COSTS, _STEPS, (1, -1)):
        steps = _STEPS[name][::direction]
        for value in steps[steps.index(getattr(best, name)) + 1 :]:
            tried = best._replace(**{name: value})
            if outcome(tried).merit(loss_cost) <= outcome(best).merit(loss_cost):
                break
            best = tried
    print(best, outcome(best))
    return best
