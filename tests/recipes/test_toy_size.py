"""The one command runs every recipe, and Earmark works with what they make."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from sound import TINY

import earmark
from earmark.coherence import load_background
from earmark.evaluation.datasets import RecognisedDocument
from earmark.misheard.model import load_detector
from recipes import manifest, misheard_trees
from recipes.__main__ import main
from recipes.building import build
from recipes.catalogue import PACKAGE, RECIPES, SHIPPED, Recipe
from recipes.misheard_examples import Example, respellings


@pytest.fixture(scope="module")
def rebuilt(tmp_path_factory, toy_data, toy_work, toy_tagger, toy_teacher, toy_sections):
    """A copy of the package in which every model is a toy."""
    settings = [
        f"lexicon.tagger={toy_tagger}",
        "lexicon.vectors=400",
        "extractor.trials=100",
        "encoder.epochs=1",
        "ranker.folds=1",
        f"vad.teacher={toy_teacher}",
        "vad.scenes=32",
        "vad.epochs=20",
        "voices.steps=2",
        "voices.scenes=1",
        f"prosody.recogniser={TINY}",
        f"prosody.labels={toy_sections}",
        "biasing.recognisers=tiny",
        "biasing.passages=0",
        f"misheard.whisper={TINY}",
        "misheard.others=tiny",
        "misheard.calibrated=tiny",
    ]
    package = shutil.copytree(PACKAGE, tmp_path_factory.mktemp("rebuilt") / "earmark")
    for recipe in RECIPES.values():
        (package / "data" / recipe.file).unlink()
    words = [toy_data, "-o", package / "data", "--work", toy_work, *(f"--set={one}" for one in settings)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")
        patch.setenv("PYTHONWARNINGS", "error::RuntimeWarning")  # A model full of NaN would still load.
        assert main(list(map(str, words))) == 0
    return package


def extract(package, *words):
    command = [sys.executable, "-m", "earmark", *words, "--format", "json"]
    environment = os.environ | {"PYTHONPATH": str(package.parent)}
    return json.loads(subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout)


def test_every_model_is_made_and_recorded(rebuilt):
    made, shipped = manifest.read(rebuilt / "data"), manifest.read(SHIPPED)
    for name, recipe in RECIPES.items():
        assert manifest.why_stale(recipe, rebuilt / "data") is None
        # The lists of common words come from wordfreq, not from the data.
        assert made[name]["sha256"] != shipped[name]["sha256"] or name == "common_words"
    assert made["vad"]["settings"]["scenes"] == 32
    background = load_background(rebuilt / "data" / RECIPES["background"].file)
    assert background.count("sourdough") > background.count("football") == 0


def test_earmark_hears_and_ranks_with_the_toy_models(rebuilt, toy_data):
    result = extract(rebuilt, toy_data / "recordings" / "sail.wav", "--model", TINY)
    assert "spacecraft" in [word["text"] for word in result["words"]]
    assert result["keyphrases"]
    assert all(0 <= phrase["confidence"] <= 1 for phrase in result["keyphrases"])


def test_extractor_ranks_with_the_toy_parameters(rebuilt, example):
    result = extract(rebuilt, example.with_name("solar-sail-script.txt"), "--method", "extractor")
    assert "solar sail" in [phrase["text"] for phrase in result["keyphrases"]]


def test_one_model_takes_with_it_those_that_depend_on_it(toy_data, tmp_path, capfd):
    words = [toy_data, "background", "-o", tmp_path / "out", "--work", tmp_path, "--skip", "misheard"]
    assert main(list(map(str, words))) == 0
    made, shipped = manifest.read(tmp_path / "out"), manifest.read(SHIPPED)
    changed = {name for name in RECIPES if made[name] != shipped[name]}
    assert {"background", "misheard_tables"} <= changed <= set(RECIPES) - {"lexicon", "ranker", "misheard"}
    assert "misheard: skipped, and stale: it was built with another background" in capfd.readouterr().err


def test_a_recipe_cannot_read_a_model_that_it_does_not_declare(toy_data, tmp_path, capfd):
    models = shutil.copytree(SHIPPED, tmp_path / "models")
    with pytest.raises(subprocess.CalledProcessError):
        build(Recipe("misheard_tables", "misheard-en.npz", needs=()), toy_data, tmp_path, models, {})
    assert "english.background" in capfd.readouterr().err


def test_spellings_are_rescored_against_the_sound_and_marked(toy_data):
    """The toy detector proposes too little to reach this step, so the shipped one stands in."""
    media = toy_data / "recordings" / "sail.wav"
    said = earmark.transcribe(media, model=TINY)
    words = [replace(w, text="spacekraft", confidence=0.2) if "craft" in w.text else w for w in said.words]
    document = RecognisedDocument("sail", said, replace(said, words=tuple(words)), "sail", media)
    detector = load_detector()
    lesson = respellings(Example("whisper", document))
    rows = misheard_trees.hearings(lesson, detector.respelling.logits(lesson.rows.features))
    _, by_sound, is_right = rows.T
    assert is_right[by_sound.argmax()]
    assert misheard_trees.fit_hearing(rows).any()
