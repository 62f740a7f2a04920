"""The detector's English models. They learn from every keyword, so they owe nothing to the ranker."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.optimize import minimize

from earmark.audio import Recording
from earmark.misheard import AcousticRescorer
from earmark.misheard.model import Ensemble
from earmark.misheard.repair import WORTH_RESCORING, n_best_lists, rescored
from earmark.misheard.spellings import Proposal
from earmark.misheard.verdicts import AXIS
from earmark.phrases.network import compressed
from earmark.text.arrays import Array, logistic
from earmark.text.forest import Forest
from earmark.training import ranker_network
from recipes.forests import fit_forest
from recipes.misheard_answers import Remembering
from recipes.misheard_data import FOLDS, fold_of, is_held_out
from recipes.misheard_examples import Example, Respellings, Rows, respellings
from recipes.misheard_record import fit_record
from recipes.ranker_networks import fit_network

# Whisper's errors are few here and the commonest in use. A recogniser that errs on half its words is rare.
_WEIGHTS = {"whisper": 2.0, "earnings-kaldi-untuned": 0.5}

_Lesson = TypeVar("_Lesson")
_Model = TypeVar("_Model")


class Models(NamedTuple):
    english: Ensemble
    respelling: Forest


class Trees(NamedTuple):
    shipped: Models
    held_out: Models
    """These, and all that follows, know no held-out source."""
    folds: list[Ensemble]
    """For each fold, the English model that did not learn from it."""
    fusion: Array
    spellings: list[tuple[float, bool]]
    """The cross-validated chance of each suspect's best spelling, and whether that was right."""


def fit_trees(examples: Sequence[Example]) -> Trees:
    examples = [example for example in examples if example.terms]
    seen = [example for example in examples if not is_held_out(example.document.source)]
    unseen = [example for example in examples if is_held_out(example.document.source)]
    folds, english = for_each_fold(fit_english, seen, seen), fit_english(seen)
    for example in examples:
        example.adopt(english if is_held_out(example.document.source) else folds[fold(example)])

    respelt, more = (list(filter(None, map(respellings, some))) for some in (seen, unseen))
    respellers = for_each_fold(fit_respelling, respelt, [one.example for one in respelt])
    trials = [
        (one, respellers[fold(one.example)].logits(one.rows.features))
        for one in respelt
        if one.example.estimator.index.is_recognised
    ]
    return Trees(
        Models(fit_english(examples), fit_respelling([*respelt, *more])),
        Models(english, fit_respelling(respelt)),
        folds,
        fit_hearing(np.vstack([hearings(*trial) for trial in trials])),
        [outcome for trial in trials for outcome in _best_spellings(*trial)],
    )


def fold(example: Example) -> int:
    return fold_of(example.document.source)


def for_each_fold(
    fit: Callable[[Sequence[_Lesson]], _Model], lessons: Sequence[_Lesson], origins: Sequence[Example]
) -> list[_Model]:
    """Models that each learn from the lessons of the other folds."""
    return [
        fit([lesson for lesson, origin in zip(lessons, origins, strict=True) if fold(origin) != left_out])
        for left_out in range(FOLDS)
    ]


def fit_english(examples: Sequence[Example]) -> Ensemble:
    """Splits at random points do better than the best ones here, where many labels are noise."""
    record, lessons = fit_record(examples)
    sets = [(example.set, rows) for example, rows in zip(examples, lessons, strict=True)]
    forest = fit_sets(sets, trees=300, extra_trees=True, num_leaves=48, max_depth=8, feature_fraction=0.25)
    names = np.array(sets[0][1].names)
    table = np.vstack([compressed(rows.table) for _, rows in sets])
    whole = ranker_network.Rows(np.ascontiguousarray(table), *_answers_and_weights(sets))
    network = fit_network(names, whole, members=2, units=112, epochs=5, rng=np.random.default_rng(0))
    return Ensemble(record, forest, network)


def fit_respelling(lessons: Sequence[Respellings]) -> Forest:
    """Right spellings are few, so it may make smaller leaves."""
    sets = [(lesson.example.set, lesson.rows) for lesson in lessons]
    return fit_sets(sets, trees=200, min_data_in_leaf=30, lambda_l2=8, feature_fraction=0.25)


def fit_sets(sets: Sequence[tuple[str, Rows]], trees: int, **settings: float) -> Forest:
    is_read = np.array([not name.startswith(AXIS) for name in sets[0][1].names])
    table = np.vstack([rows.table[:, is_read] for _, rows in sets])
    names = list(compress(sets[0][1].names, is_read))
    answers, weights = _answers_and_weights(sets)
    return fit_forest(names, table, answers, weights, trees, **settings)


def _answers_and_weights(sets: Sequence[tuple[str, Rows]]) -> tuple[Array, Array]:
    answers = np.hstack([rows.answers for _, rows in sets])
    weights = np.repeat([_WEIGHTS.get(name, 1.0) for name, _ in sets], [len(rows.table) for _, rows in sets])
    return answers, weights


def _best_spellings(lesson: Respellings, logits: Array) -> Iterator[tuple[float, bool]]:
    is_right = dict(zip(lesson.proposals, lesson.rows.answers.tolist(), strict=True))
    for n_best in n_best_lists(lesson.proposals, logits):
        yield float(logistic(n_best.logits[0])), is_right[Proposal(n_best.term, n_best.spellings[0])]


def hearings(lesson: Respellings, logits: Array) -> Array:
    """A row for each spelling of one suspect: the text's log-odds, the sound's, and whether it is right.

    The `logits` must come from a forest that did not learn from this, or the text would seem to need no help.
    """
    rows: list[tuple[float, float, bool]] = []
    document, index = lesson.example.document, lesson.example.estimator.index
    if document.media and (whisper := document.recognised.recogniser):
        offers = n_best_lists(lesson.proposals, logits)
        offers = [offer for offer in offers if logistic(offer.logits[0]) > WORTH_RESCORING][:1]
        rescorer = AcousticRescorer(Recording(document.media), Remembering(whisper))
        is_right = dict(zip(lesson.proposals, lesson.rows.answers, strict=True))
        for offer, heard in rescored(index, offers, rescorer):
            answers = [is_right[Proposal(offer.term, spelling)] for spelling in offer.spellings]
            rows += zip(offer.logits, heard, answers, strict=True)
    return np.array(rows, np.float64).reshape(-1, 3)


def fit_hearing(rows: Array) -> Array:
    inputs, signs = np.column_stack([rows[:, :2], np.ones(len(rows))]), 1 - 2 * rows[:, 2]
    return np.asarray(
        minimize(lambda weights: np.logaddexp(0, signs * (inputs @ weights)).sum(), np.zeros(3)).x
    )
