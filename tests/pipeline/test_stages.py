"""Stages declare their options, and what must be redone follows from that."""

from dataclasses import fields, replace
from typing import get_args

import pytest
from misheard.talks import PRISON, STORAGE, spoken
from sound import TINY

import earmark
from earmark import Library, ModelError, Options, export
from earmark.pipeline import analysis, api
from earmark.pipeline.hearing import open_hearing
from earmark.pipeline.listening import open_listening
from earmark.pipeline.options import Method
from earmark.pipeline.rankers import RANKERS
from earmark.pipeline.recognising import open_session
from earmark.pipeline.redo import Redo, analyse_again, what_to_redo
from earmark.recognition import registry
from earmark.recognition.whisper import Whisper


class Parrot:
    name = "parrot"

    def recognise(self, samples, language, vocabulary):
        return earmark.Transcript((earmark.Word("Photosynthesis", 0.3, 0.9, 0.9),), "en")


def test_every_option_that_changes_a_result_belongs_to_a_stage():
    stages = (open_hearing, open_listening, open_session, *analysis.STAGES)
    declared = set().union(*(stage.options for stage in stages))
    assert {field.name for field in fields(Options)} - declared == {"cache", "threads", "device"}


@pytest.mark.parametrize(
    "options", [{}, {"method": "extractor", "filter": "sum"}, {"corrections": ["Seth => Ceph"]}]
)
def test_an_evaluation_scores_the_keyphrases_that_users_get(options):
    talk = spoken(STORAGE.format("Seth", "Seth"))
    shown = [replace(phrase, quote=None) for phrase in earmark.extract(talk, **options).keyphrases]
    assert shown and list(api.keyphrases_of(talk, **options)) == shown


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
    assert what_to_redo({changed}, Options(**options), was_recognised=True) == redo


def authors(library):
    return {edit.author for edit in library.result(1).transcript.edits}


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "library.sqlite")


@pytest.fixture
def talk():
    return spoken(f"{PRISON.format('deptors')} {STORAGE.format('Sef', 'Sef')}", ["deptors", "Sef"])


def test_a_library_withdraws_the_edits_of_options_that_no_longer_hold(talk, library, tmp_path):
    export.write(talk, tmp_path / "talk.json")
    for options, expected in [
        ({"vocabulary": ["Ceph"]}, {"vocabulary", "repair"}),
        ({"filter": "none"}, {"vocabulary"}),
        ({"filter": "auto", "vocabulary": ["Ceph", "deptors"]}, {"vocabulary"}),
        ({"filter": "none", "vocabulary": []}, set()),
    ]:
        assert not library.index(tmp_path / "talk.json", **options).failed
        assert authors(library) == expected
    assert library.result(1).transcript.text == talk.text


def test_a_files_own_spellings_outlast_a_librarys_vocabulary(talk, library, tmp_path):
    export.write(earmark.transcribe(talk, vocabulary=["Ceph"]), tmp_path / "talk.json")
    library.index(tmp_path / "talk.json")
    library.index(tmp_path / "talk.json", vocabulary=["Newgate"])
    assert "Ceph" in library.result(1).transcript.text


def test_a_librarys_recording_takes_a_new_vocabulary_from_its_stored_words(example, library, monkeypatch):
    library.index(example, model=TINY, cache=False, intonation=False)
    before = library.result(1)
    monkeypatch.setattr(Whisper, "passages", lambda *_: pytest.fail("recognised again"))
    monkeypatch.setattr(
        Whisper, "rescore_prompted", lambda *asked: [-20.0 * ("space-craft" not in t) for t in asked[3]]
    )
    for vocabulary in (["space-craft"], []):
        options = Options(model=TINY, intonation=False, top=20, vocabulary=vocabulary)
        after = analyse_again(before, options, example)
        assert ("space-craft" in after.transcript.text) == bool(vocabulary)
        before = after
    assert "never measured" in library.rerank(intonation=True).failed[0]
    assert example.name in library.index(example, method="intonation").failed[0]


def test_another_recognisers_words_are_not_rescored(example):
    result = earmark.extract(example, model=Parrot(), intonation=False)
    again = analyse_again(result, Options(model="./no such model", vocabulary=["Ceph"]), example)
    assert again.transcript.text == result.transcript.text


def test_a_family_of_recognisers_claims_its_names(example, monkeypatch):
    with pytest.raises(ModelError, match=r"model parrot is not parakeet .* hub id of a Whisper"):
        earmark.transcribe(example, model="parrot")
    family = registry.Family("parrot", lambda name: name == "parrot", lambda name, threads: Parrot())
    monkeypatch.setattr(registry, "FAMILIES", [family, *registry.FAMILIES])
    assert earmark.transcribe(example, model="parrot", intonation=False).recogniser == "parrot"
