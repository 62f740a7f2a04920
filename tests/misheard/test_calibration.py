"""A better recogniser gets more benefit of the doubt."""

import json
from dataclasses import replace

import numpy as np
import pytest
from misheard.talks import PRISON, STORAGE, spoken

import earmark
from earmark import export
from earmark.misheard import ConfidenceEstimator
from earmark.misheard.calibration import Calibration, whisper_size
from earmark.misheard.repair import lists_from_text
from earmark.recognition.checkpoints import SHORT_NAMES
from earmark.text.arrays import logistic
from recipes.misheard_calibration import fit_line, relative_to

TINY, TURBO = "openai/whisper-tiny.en", "openai/whisper-large-v3-turbo"
UNSURE = spoken(STORAGE.format("Zorvick", "Zorvick"), ["Zorvick"])


def confidence(source):
    [entry] = [phrase for phrase in earmark.extract(source).keyphrases if phrase.text == "Zorvick"]
    return entry.confidence


@pytest.mark.parametrize("size", SHORT_NAMES)
def test_every_checkpoint_of_a_short_name_has_its_size_and_a_calibration(size):
    assert {whisper_size(name) for name in (size, *SHORT_NAMES[size])} == {size}
    assert size in ConfidenceEstimator(UNSURE).detector.calibrations


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("/models/whisper-small.en/", "small"),
        (r"D:\Models\Whisper_Large_V3_Turbo", "turbo"),
        ("hub/models--openai--whisper-tiny/snapshots/169d4a", "tiny"),
        ("whisper-base/../turbo", "turbo"),
        ("./large-v3", "turbo"),
        ("distil-whisper/distil-medium.en", "small"),
        ("someone/whisper-small-medical", "small"),
        ("/data/base/my-model", None),
        ("/data/whisper/large-files/my-model", None),
        ("/runs/whisper-large-trials/whisper-tiny", "tiny"),
        ("/runs/whisper-large-trials/student", None),
        ("/models/database", None),
        ("whisper-baseline", None),
        ("nvidia/stt_en_conformer_large", None),
        ("parakeet", None),
        (None, None),
    ],
)
def test_a_size_is_read_from_a_hub_id_or_folder(name, size):
    assert whisper_size(name) == size


def test_the_same_words_are_doubted_less_from_a_better_recogniser():
    tiny, turbo, unknown = (confidence(replace(UNSURE, recogniser=name)) for name in (TINY, TURBO, "parrot"))
    assert tiny < turbo
    assert unknown == confidence(UNSURE) < turbo


def test_the_default_recogniser_is_the_reference():
    assert confidence(replace(UNSURE, recogniser="openai/whisper-base.en")) == confidence(UNSURE)
    reference, line, logits = Calibration(0.8, -0.4), Calibration(0.6, -1), np.array([-3.0, 2])
    relative = relative_to(reference, line)
    assert reference.applied_to(relative.applied_to(logits)) == pytest.approx(line.applied_to(logits))


def test_a_better_recognisers_word_is_respelt_less_readily():
    def chance(name):
        heard = replace(spoken(PRISON.format("deptors"), ["deptors"]), recogniser=name)
        estimator = ConfidenceEstimator(heard)
        [n_best] = lists_from_text(estimator, estimator.index.terms_in("deptors"))
        return n_best.logits[0]

    assert chance(TURBO) < chance(TINY) <= chance(None)


def test_a_saved_result_keeps_its_calibration(tmp_path):
    heard = replace(UNSURE, recogniser=TURBO)
    saved = tmp_path / "result.json"
    saved.write_text(json.dumps(export.to_json(earmark.extract(heard))), encoding="utf-8")
    assert confidence(saved) == pytest.approx(confidence(heard), abs=0.01)


def test_a_line_is_recovered_from_outcomes_and_not_from_a_few():
    rng = np.random.default_rng(0)
    logits = rng.normal(-2, 2, 20_000)
    answers = rng.random(len(logits)) < logistic(0.8 * logits - 1)
    assert fit_line(logits, answers) == pytest.approx((0.8, -1), abs=0.1)
    assert fit_line(np.array([-3.0, 2]), np.array([0, 1])) == pytest.approx((1, 0), abs=0.1)
