"""The detector of misheard words.

It keeps its speech, the recognised words and its trees in WORK/misheard. Beside them it leaves held-out.npz,
for the benchmarks: a detector whose weights and thresholds owe nothing to the held-out sources.
"""

import pickle
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from earmark.misheard.calibration import Calibration, whisper_size
from earmark.misheard.evidence import first_mentions, portable_features
from earmark.misheard.model import Detector, save_detector
from earmark.system.writing import atomic_write
from earmark.text.arrays import logistic
from earmark.text.forest import Forest
from recipes.misheard_calibration import fit_calibrations
from recipes.misheard_data import (
    SAMPLE,
    WHISPER,
    heard_by,
    is_held_out,
    sampled_recordings,
    training_documents,
)
from recipes.misheard_examples import Example, Rows
from recipes.misheard_speech import degraded_speech, synthetic_speech
from recipes.misheard_thresholds import fit_thresholds, judged
from recipes.misheard_trees import Trees, fit_sets, fit_trees, fold, for_each_fold

HELD_OUT_DETECTOR = "held-out.npz"
_TREES = "trees.pickle"


def fit(
    data: Path,
    work: Path,
    model: Path,
    *,
    whisper: str = WHISPER,
    others: str = "base tiny",
    calibrated: str = "tiny.en base.en small.en large-v3-turbo",
    trees: str = "new",
) -> None:
    """The `others` are further sizes of Whisper, so that the detector leans on no one model's habits.

    The `calibrated` all hear one sample of the speech, on which their calibrations are fitted.
    With `trees="kept"` the last run's English models stay. That is enough if only the ranker has changed.
    """
    speech = work / "misheard"
    synthetic_speech(data, speech)
    degraded_speech(data, speech, whisper)
    models = [whisper, *(f"openai/whisper-{size}" for size in others.split())]
    examples = [Example(*named) for named in training_documents(data, speech, models)]
    if trees != "kept" or not (speech / _TREES).is_file():
        fitted = fit_trees(examples)
        with atomic_write(speech / _TREES) as file:
            pickle.dump(fitted, file)
    sample = sampled_recordings(data, speech)
    for size in calibrated.split():
        examples += [Example(SAMPLE, one) for one in heard_by(f"openai/whisper-{size}", sample, speech)]
    held_out, shipped = detectors(pickle.loads((speech / _TREES).read_bytes()), examples, whisper)
    save_detector(held_out, speech / HELD_OUT_DETECTOR)
    save_detector(shipped, model)


def detectors(trees: Trees, examples: Sequence[Example], whisper: str) -> list[Detector]:
    """One that knows no held-out source, and one with its thresholds whose English models know them all."""
    known = [example for example in examples if not is_held_out(example.document.source)]
    seen = judged(known)
    heard = [example for example in known if example.document.recognised.recogniser and example.terms]
    for example in {*seen, *heard}:
        example.adopt(trees.folds[fold(example)])
    calibrations = fit_calibrations([example for example in heard if example.set == SAMPLE], whisper)
    for example in heard:
        size = whisper_size(example.document.recognised.recogniser)
        example.estimator.calibration = calibrations.get(size or "", Calibration())
    weighed = [example for example in seen if example.estimator.index.confidences is not None]
    portables = for_each_fold(fit_portable, weighed, weighed)
    outside_english = [
        outcome
        for example in weighed
        for rows in [example.rows_of(example.listed)]
        for outcome in zip(
            logistic(portables[fold(example)].logits(rows.features)), rows.answers, strict=True
        )
    ]
    portable, thresholds = fit_portable(weighed), fit_thresholds(seen, trees.spellings, outside_english)
    return [
        Detector(models.english, portable, models.respelling, trees.fusion, thresholds, calibrations)
        for models in (trees.held_out, trees.shipped)
    ]


def fit_portable(examples: Sequence[Example]) -> Forest:
    """From listed words alone. They are more often right than the rest, and it has no way to tell them."""
    index = examples[0].estimator.index
    names = tuple(portable_features(index, first_mentions(index, examples[0].listed)))
    sets = [
        (example.set, Rows(names, np.array([rows.features[name] for name in names]).T, rows.answers))
        for example in examples
        for rows in [example.rows_of(example.listed)]
    ]
    return fit_sets(sets, trees=60)
