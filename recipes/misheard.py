"""The detector of misheard words.

It keeps the speech that it makes in WORK/misheard, beside the detectors of the folds, which benchmarks read.
"""

import shutil
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from earmark.audio import Recording
from earmark.core.records import Transcript, Word
from earmark.evaluation.datasets import RecognisedDocument
from earmark.misheard import AcousticRescorer
from earmark.misheard.evidence import first_mentions, portable_features
from earmark.misheard.forest import Forest, sigmoid
from earmark.misheard.model import Detector, save_detector
from earmark.misheard.repair import WORTH_RESCORING, n_best_lists, rescored
from earmark.misheard.spellings import Proposal
from earmark.misheard.term_index import index_terms
from earmark.phrases import hybrid
from earmark.pipeline.options import DEFAULT_MODEL
from earmark.recognition.whisper import load_whisper
from earmark.text.arrays import Array
from recipes.misheard_data import FOLDS, fold_of, training_documents
from recipes.misheard_examples import Example, Rows, example_from, with_respellings
from recipes.misheard_forest import fit_forest
from recipes.misheard_speech import degrade_recordings, speak_texts

_DEPTH = 30
# Whisper's errors are few here and the commonest in use. A recogniser that errs on half its words is rare.
_WEIGHTS = {"whisper": 3.0, "whisper-text": 1.5, "earnings-kaldi-untuned": 0.5}


def prepare_examples(documents: Iterable[tuple[str, RecognisedDocument]]) -> list[Example]:
    examples = (
        example_from(
            name, document, hybrid.rank(document.recognised, _DEPTH * (1 + name.startswith("whisper")))
        )
        for name, document in documents
    )
    return [example for example in examples if example]


def add_respellings(examples: Sequence[Example], english: Forest) -> list[Example]:
    """Very faulty transcripts have the most suspects and the fewest repairs to learn from."""
    return [
        example if _WEIGHTS.get(example.set, 1) < 1 and number % 4 else with_respellings(example, english)
        for number, example in enumerate(examples)
    ]


def fit_english(examples: Sequence[Example]) -> Forest:
    return _fit([(example.set, example.words) for example in examples], trees=250)


def fit_portable(examples: Sequence[Example]) -> Forest:
    index = index_terms(Transcript((Word("sample"),), "en"))
    names = tuple(portable_features(index, first_mentions(index, [0])))
    sets = [
        (example.set, Rows(names, np.array([features[name] for name in names]).T, example.words.answers))
        for example in examples
        if (features := example.words.features)["confident"][0]
    ]
    return _fit(sets, trees=60)


def fit_respelling(examples: Sequence[Example]) -> Forest:
    return _fit(
        [(example.set, example.respellings) for example in examples if example.respellings], trees=200
    )


def _fit(sets: Sequence[tuple[str, Rows]], trees: int) -> Forest:
    table, answers = (
        np.vstack([rows.table for _, rows in sets]),
        np.hstack([rows.answers for _, rows in sets]),
    )
    weights = np.repeat([_WEIGHTS.get(name, 1.0) for name, _ in sets], [len(rows.table) for _, rows in sets])
    return fit_forest(sets[0][1].names, table, answers, weights, trees)


def hearings(examples: Sequence[Example], respelling: Forest, whisper: str) -> Array:
    """A row for each spelling worth hearing: the text's log-odds, the sound's, and whether it is right.

    The forest must not have learnt from these examples, or the text would seem to need no help.
    """
    rows: list[tuple[float, float, bool]] = []
    for example in examples:
        if example.document.media and example.respellings:
            offers = n_best_lists(example.proposals, respelling.logits(example.respellings.features))
            offers = [offer for offer in offers if sigmoid(offer.logits[0]) > WORTH_RESCORING]
            rescorer = AcousticRescorer(Recording(example.document.media), load_whisper(whisper))
            is_right = dict(zip(example.proposals, example.respellings.answers, strict=True))
            for offer, heard in rescored(index_terms(example.document.recognised), offers, rescorer):
                answers = [is_right[Proposal(offer.term, spelling)] for spelling in offer.spellings]
                rows += zip(offer.logits, heard, answers, strict=True)
    return np.array(rows, np.float64).reshape(-1, 3)


def fit_hearing(rows: Array) -> Array:
    inputs, signs = np.column_stack([rows[:, :2], np.ones(len(rows))]), 1 - 2 * rows[:, 2]
    return np.asarray(
        minimize(lambda weights: np.logaddexp(0, signs * (inputs @ weights)).sum(), np.zeros(3)).x
    )


def split(examples: Sequence[Example], fold: int) -> tuple[list[Example], list[Example]]:
    """Those to learn from, and those held out."""
    folds = [fold_of(example.document.source) for example in examples]
    return (
        [example for example, its in zip(examples, folds, strict=True) if its != fold],
        [example for example, its in zip(examples, folds, strict=True) if its == fold],
    )


def train(examples: Sequence[Example], whisper: str) -> tuple[Detector, list[Detector]]:
    """The detector from all the examples, and for each fold one that has not learnt from it."""
    splits = [split(examples, fold) for fold in range(FOLDS)]
    respellings = [fit_respelling(seen) for seen, _ in splits]
    heard = [
        hearings(unseen, forest, whisper) for (_, unseen), forest in zip(splits, respellings, strict=True)
    ]
    held_out = [
        Detector(
            fit_english(seen),
            fit_portable(seen),
            respellings[fold],
            fit_hearing(np.vstack(heard[:fold] + heard[fold + 1 :])),
        )
        for fold, (seen, _) in enumerate(splits)
    ]
    return Detector(
        fit_english(examples), fit_portable(examples), fit_respelling(examples), fit_hearing(np.vstack(heard))
    ), held_out


def fit(data: Path, work: Path, model: Path, *, whisper: str = DEFAULT_MODEL) -> None:
    speech = work / "misheard"
    _make_once(speech / "synthetic", partial(speak_texts, data))
    _make_once(speech / "degraded", partial(degrade_recordings, data, whisper))
    examples = prepare_examples(training_documents(data, speech, whisper))
    detector, held_out = train(add_respellings(examples, fit_english(examples)), whisper)
    save_detector(detector, model)
    for fold, detector in enumerate(held_out):
        save_detector(detector, speech / f"fold-{fold}.npz")


def _make_once(folder: Path, make: Callable[[Path], None]) -> None:
    """An interrupted run leaves nothing that the next would take for finished."""
    if not folder.is_dir():
        unfinished = folder.with_suffix(".unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        make(unfinished)
        unfinished.rename(folder)
