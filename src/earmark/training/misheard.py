"""Rebuild the shipped detector: python -m earmark.training.misheard DATA_FOLDER SPEECH_FOLDER

The degraded and synthetic speech is made in SPEECH_FOLDER, unless it is there already. That needs piper-tts.
"""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from earmark.audio import Recording
from earmark.evaluation.datasets import RecognisedDocument
from earmark.misheard import Ear
from earmark.misheard.evidence import portable_features, sample_of
from earmark.misheard.forest import Forest, chance
from earmark.misheard.model import SHIPPED_TABLES, Detector, save_detector
from earmark.misheard.repair import WORTH_HEARING, best_offers, listen
from earmark.misheard.spellings import Proposal
from earmark.misheard.wording import wording_of
from earmark.options import DEFAULT_MODEL
from earmark.phrases import hybrid
from earmark.phrases.hashing import Array
from earmark.recognition.whisper import load_whisper
from earmark.records import Transcript, Word
from earmark.training.misheard_corpus import spelling_tables, usage_table
from earmark.training.misheard_data import FOLDS, fold_of, training_documents
from earmark.training.misheard_forest import fit_forest
from earmark.training.misheard_lessons import Lesson, Rows, lesson_from, with_respellings
from earmark.training.misheard_speech import degrade_recordings, speak_texts
from earmark.writing import atomic_write

_DEPTH = 30
# Whisper's errors are few here and the commonest in use. A recogniser that errs on half its words is rare.
_WEIGHTS = {"whisper": 3.0, "whisper-text": 1.5, "earnings-kaldi-untuned": 0.5}


def prepare_lessons(documents: Iterable[tuple[str, RecognisedDocument]]) -> list[Lesson]:
    lessons = (
        lesson_from(
            name, document, hybrid.rank(document.recognised, _DEPTH * (1 + name.startswith("whisper")))
        )
        for name, document in documents
    )
    return [lesson for lesson in lessons if lesson]


def add_respellings(lessons: Sequence[Lesson], english: Forest) -> list[Lesson]:
    """Very faulty transcripts have the most suspects and the fewest repairs to learn from."""
    return [
        lesson if _WEIGHTS.get(lesson.set, 1) < 1 and number % 4 else with_respellings(lesson, english)
        for number, lesson in enumerate(lessons)
    ]


def fit_english(lessons: Sequence[Lesson]) -> Forest:
    return _fit([(lesson.set, lesson.words) for lesson in lessons], trees=250)


def fit_portable(lessons: Sequence[Lesson]) -> Forest:
    wording = wording_of(Transcript((Word("sample"),), "en"))
    names = tuple(portable_features(wording, sample_of(wording, [0])))
    sets = [
        (lesson.set, Rows(names, np.array([features[name] for name in names]).T, lesson.words.answers))
        for lesson in lessons
        if (features := lesson.words.features)["confident"][0]
    ]
    return _fit(sets, trees=60)


def fit_respelling(lessons: Sequence[Lesson]) -> Forest:
    return _fit([(lesson.set, lesson.respellings) for lesson in lessons if lesson.respellings], trees=200)


def _fit(sets: Sequence[tuple[str, Rows]], trees: int) -> Forest:
    table, answers = (
        np.vstack([rows.table for _, rows in sets]),
        np.hstack([rows.answers for _, rows in sets]),
    )
    weights = np.repeat([_WEIGHTS.get(name, 1.0) for name, _ in sets], [len(rows.table) for _, rows in sets])
    return fit_forest(sets[0][1].names, table, answers, weights, trees)


def hearings(lessons: Sequence[Lesson], respelling: Forest) -> Array:
    """A row for each spelling worth hearing: the text's log-odds, the sound's, and whether it is right.

    The forest must not have learnt from these lessons, or the text would seem to need no help.
    """
    rows: list[tuple[float, float, bool]] = []
    for lesson in lessons:
        if lesson.document.media and lesson.respellings:
            offers = best_offers(lesson.proposals, respelling.log_odds(lesson.respellings.features))
            offers = [offer for offer in offers if chance(offer.odds[0]) > WORTH_HEARING]
            ear = Ear(Recording(lesson.document.media), load_whisper(DEFAULT_MODEL))
            is_right = dict(zip(lesson.proposals, lesson.respellings.answers, strict=True))
            for offer, heard in listen(wording_of(lesson.document.recognised), offers, ear):
                answers = [is_right[Proposal(offer.term, spelling)] for spelling in offer.spellings]
                rows += zip(offer.odds, heard, answers, strict=True)
    return np.array(rows, np.float64).reshape(-1, 3)


def fit_hearing(rows: Array) -> Array:
    inputs, signs = np.column_stack([rows[:, :2], np.ones(len(rows))]), 1 - 2 * rows[:, 2]
    return np.asarray(
        minimize(lambda weights: np.logaddexp(0, signs * (inputs @ weights)).sum(), np.zeros(3)).x
    )


def split(lessons: Sequence[Lesson], fold: int) -> tuple[list[Lesson], list[Lesson]]:
    """Those to learn from, and those held out."""
    folds = [fold_of(lesson.document.source) for lesson in lessons]
    return (
        [lesson for lesson, its in zip(lessons, folds, strict=True) if its != fold],
        [lesson for lesson, its in zip(lessons, folds, strict=True) if its == fold],
    )


def train(lessons: Sequence[Lesson]) -> tuple[Detector, list[Detector]]:
    """The detector from all the lessons, and for each fold one that has not learnt from it."""
    splits = [split(lessons, fold) for fold in range(FOLDS)]
    respellings = [fit_respelling(seen) for seen, _ in splits]
    heard = [hearings(unseen, forest) for (_, unseen), forest in zip(splits, respellings, strict=True)]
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
        fit_english(lessons), fit_portable(lessons), fit_respelling(lessons), fit_hearing(np.vstack(heard))
    ), held_out


def main(data: Path, speech: Path) -> None:
    with atomic_write(SHIPPED_TABLES) as file:
        np.savez(file, allow_pickle=False, usage=usage_table(data / "corpus"), **spelling_tables())
    for name, make in (("degraded", degrade_recordings), ("synthetic", speak_texts)):
        if not (speech / name).is_dir():
            make(data, speech / name)
    lessons = prepare_lessons(training_documents(data, speech))
    detector, held_out = train(add_respellings(lessons, fit_english(lessons)))
    save_detector(detector)
    for fold, detector in enumerate(held_out):
        save_detector(detector, speech / f"fold-{fold}.npz")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
