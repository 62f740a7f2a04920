"""Stages declare their options, and what must be redone follows from that."""

from dataclasses import fields
from typing import get_args

import pytest
from misheard.talks import PRISON, STORAGE, spoken

import earmark
from earmark import Library, ModelError, Options, export
from earmark.pipeline import analysis
from earmark.pipeline.hearing import open_hearing
from earmark.pipeline.options import Method
from earmark.pipeline.rankers import RANKERS
from earmark.pipeline.recognising import open_session
from earmark.pipeline.redo import Redo, what_to_redo
from earmark.recognition import registry


class Parrot:
    name = "parrot"

    def recognise(self, samples, language, vocabulary):
        return earmark.Transcript((earmark.Word("Photosynthesis", 0.3, 0.9, 0.9),), "en")


def test_every_option_that_changes_a_result_belongs_to_a_stage():
    declared = set().union(*(stage.options for stage in (open_hearing, open_session, *analysis.STAGES)))
    assert {field.name for field in fields(Options)} - declared == {"cache", "threads"}


def test_every_method_has_a_ranker():
    assert set(RANKERS) == set(get_args(Method))


@pytest.mark.parametrize(
    ("changed", "options", "redo"),
    [
        ("top", {}, Redo.ANALYSIS),
        ("filter", {}, Redo.ANALYSIS),
        ("top", {"method": "intonation"}, Redo.ANALYSIS_WITH_SOUND),
        ("vocabulary", {}, Redo.ANALYSIS_WITH_SOUND),
        ("vocabulary", {"model": Parrot()}, Redo.EVERYTHING),
        ("track", {}, Redo.EVERYTHING),
        ("intonation", {}, Redo.EVERYTHING),
    ],
)
def test_a_change_redoes_no_more_than_it_touches(changed, options, redo):
    assert what_to_redo({changed}, Options(**options)) == redo


def test_a_library_withdraws_the_edits_of_options_that_no_longer_hold(tmp_path):
    talk = spoken(f"{PRISON.format('deptors')} {STORAGE.format('Sef', 'Sef')}", ["deptors", "Sef"])
    export.write(talk, tmp_path / "talk.json")
    library = Library(tmp_path / "library.sqlite")
    for options, words in [
        ({"vocabulary": ["Ceph"]}, {"Ceph"}),
        ({"filter": "none"}, {"Ceph", "deptors"}),
        ({"vocabulary": []}, {"Sef", "deptors"}),
    ]:
        assert not library.index(tmp_path / "talk.json", **options).failed
        text = library.result(1).transcript.text
        assert {word for word in ("Ceph", "Sef", "deptors") if word in text} == words


def test_a_family_of_recognisers_claims_its_names(example, monkeypatch):
    with pytest.raises(ModelError, match="model parrot is not the folder or hub id of a Whisper"):
        earmark.transcribe(example, model="parrot")
    family = registry.Family("parrot", lambda name: name == "parrot", lambda name, threads: Parrot())
    monkeypatch.setattr(registry, "FAMILIES", [family, *registry.FAMILIES])
    assert earmark.transcribe(example, model="parrot", intonation=False).recogniser == "parrot"
