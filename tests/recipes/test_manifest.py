"""The shipped models fit together, and a change to one cannot pass unseen."""

import shutil

import pytest

from recipes import manifest
from recipes.__main__ import main
from recipes.catalogue import RECIPES, SHIPPED

LICENCES = ["NOTICE.md", "Apache-2.0.txt"]


@pytest.fixture
def models(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "models")


def stale(folder):
    return {name for name, recipe in RECIPES.items() if manifest.why_stale(recipe, folder)}


def alter(folder, name):
    with (folder / RECIPES[name].file).open("ab") as file:
        file.write(b"\n")


@pytest.mark.parametrize("name", RECIPES)
def test_no_shipped_model_is_stale(name):
    reason = manifest.why_stale(RECIPES[name], SHIPPED)
    assert reason is None, f"{reason}: run python -m recipes DATA {name} --in-place"


def test_every_shipped_file_has_a_recipe_or_is_written_by_hand():
    found = {
        path.relative_to(SHIPPED).as_posix() for path in SHIPPED.rglob("[!.]*.*") if path.suffix != ".toml"
    }
    assert found == {recipe.file for recipe in RECIPES.values()} | {manifest.NAME, *LICENCES}


def test_each_recipe_comes_after_those_it_needs():
    for place, recipe in enumerate(RECIPES.values()):
        assert set(recipe.needs) <= set(list(RECIPES)[:place]), recipe.name


def test_a_new_lexicon_makes_the_ranker_and_the_detector_stale(models):
    alter(models, "lexicon")
    assert "not the file that its recipe wrote" in manifest.why_stale(RECIPES["lexicon"], models)
    manifest.record(RECIPES["lexicon"], models, {})
    assert {"ranker", "misheard"} <= stale(models) <= set(RECIPES) - {"lexicon", "background", "vad"}
    assert manifest.why_stale(RECIPES["misheard"], models) == "it was built with another lexicon"


def test_a_failed_recipe_changes_nothing(models, tmp_path, capfd):
    assert main([str(tmp_path), "background", "-o", str(models), "--work", str(tmp_path / "work")]) == 1
    assert "holds no JSON Lines files" in capfd.readouterr().err
    assert manifest.read(models) == manifest.read(SHIPPED)
    assert not stale(models)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "--in-place is required"),
        (["lexikon", "-o", "new"], "'lexikon' is not one of"),
        (["--set", "vad=3", "-o", "new"], "is not MODEL.NAME=VALUE"),
        (["-o", "."], "is no folder of models"),
        (["-o", "extractor.json"], "is no folder of models"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(words, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "extractor.json").write_text("mine")
    with pytest.raises(SystemExit):
        main([".", *words])
    assert message in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
