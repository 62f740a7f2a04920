"""What users stored with commit 5a975d2 opens, whole. stored/README.md says how each file was made."""

import json
import shutil
import sqlite3
import zlib
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient

import earmark
from earmark import export
from earmark.coherence import load_background
from earmark.phrases.extractor_parameters import load_parameters
from earmark.phrases.ranker import load_ranker
from earmark.server import create_app
from earmark.transcripts import read_transcript

STORED = Path(__file__).parent / "stored"
BREAD = STORED / "archive" / "bread.txt"
SEARCHES = {
    "varroa mites": ("bees.vtt", "keyphrase"),
    "lays her egg": ("bees.vtt", "phrase"),
    "sourdoug": ("bread.txt", "spelling"),
    "taler": ("gletscher.srt", "keyphrase"),
    "도서관": ("budget.srt", "keyphrase"),
    "solar sails": ("solar-sail.opus", "keyphrase"),
}


def assert_holds(now, then, place=""):
    """Every value of `then` is in `now`, which may have gained members."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value, f"{place}/{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for index, value in enumerate(then):
            assert_holds(now[index], value, f"{place}/{index}")
    else:
        assert now == then, place


def stored_json(name):
    """Less the format's number, which may rise."""
    document = json.loads((STORED / name).read_bytes())
    del document["format"]
    return document


def test_a_result():
    result = export.from_json(json.loads((STORED / "result.json").read_bytes()))
    assert_holds(export.to_json(result), stored_json("result.json"))
    assert "solar sail" in export.render(result, "html")
    assert earmark.extract(STORED / "result.json").keyphrases[0].text == "solar sail"


@pytest.mark.parametrize("name", ["transcript.json", "result.json"])
def test_a_transcript(name):
    then = stored_json(name)
    kept = {key: then[key] for key in ("words", "duration", "language", "recogniser", "warnings")}
    assert_holds(export.to_json(read_transcript(STORED / name)), kept)


def test_a_background_model():
    path = STORED / "small.background"
    background = load_background(path)
    assert (background.count("glaciers"), background.count("enzyme"), len(background.spellings)) == (5, 5, 93)
    assert background.pmi(["enzyme"], ["protein", "glacier"])[0] == pytest.approx([1.007, 0], abs=0.001)
    assert earmark.extract(BREAD, filter="sum", background=path).keyphrases


def test_a_ranker():
    path = STORED / "ranker.npz"
    ranker = load_ranker(path)
    with np.load(path) as arrays:
        for name in set(arrays) - {"format"}:
            part = ranker if "." in name else ranker.lexicon
            for step in name.split("."):
                part = getattr(part, step)
            assert np.array_equal(part, arrays[name]), name
    phrases = earmark.extract(BREAD, ranker=path).keyphrases
    assert [phrase.text for phrase in phrases[:2]] == ["sourdough starter", "wild yeast"]
    assert [phrase.score for phrase in phrases[:2]] == pytest.approx([0.590, 0.508], abs=0.02)


def test_extractors_parameters():
    path = STORED / "extractor.json"
    assert_holds(asdict(load_parameters(path)), stored_json("extractor.json")["parameters"])
    phrases = earmark.extract(BREAD, method="extractor", ranker=path).keyphrases
    assert [phrase.text for phrase in phrases[:2]] == ["sourdough starter", "wild yeast"]


@pytest.fixture
def library(tmp_path):
    return earmark.Library(shutil.copy(STORED / "library.sqlite", tmp_path))


@pytest.fixture
def results(tmp_path):
    """What the library's file holds for each name, read without Earmark."""
    with closing(sqlite3.connect(shutil.copy(STORED / "library.sqlite", tmp_path / "plain.sqlite"))) as db:
        rows = db.execute("SELECT path, json_zlib FROM recordings JOIN results ON recording = id").fetchall()
    documents = {Path(path.decode()).name: json.loads(zlib.decompress(packed)) for path, packed in rows}
    for document in documents.values():
        del document["format"], document["source"]
    return documents


@pytest.fixture
def archive(library, example, tmp_path):
    """The library's files, which it has followed to a new place."""
    folder = shutil.copytree(STORED / "archive", tmp_path.resolve() / "archive")
    shutil.copy(example, folder)
    assert len(library.relocate("/tmp/archive", folder).moved) == 5
    return folder


def assert_searchable(library):
    for query, expected in SEARCHES.items():
        hit = library.search(query)[0]
        assert (Path(hit.source).name, hit.match) == expected, query


def test_a_library_is_listed_searched_and_exported(library, results, cli, tmp_path):
    listed = json.loads(cli("list", "--library", library.path, "--format", "json").stdout)
    assert {Path(item["source"]).name: item["keyphrases"] for item in listed} == {
        name: [phrase["text"] for phrase in result["keyphrases"]] for name, result in results.items()
    }
    assert_searchable(library)
    assert {"Gletscher", "solar sail"} <= {phrase.text for phrase in library.phrases()}
    assert library.export(tmp_path / "out").failed == []
    for name, result in results.items():
        assert_holds(json.loads((tmp_path / "out" / name).with_suffix(".json").read_bytes()), result, name)


def test_a_library_is_ranked_again_with_its_own_options(library, results):
    report = library.rerank(top=15, threads=1)
    assert (len(report.updated), report.failed) == (5, [])
    for recording in library.recordings():
        assert recording.keyphrases and "month" not in recording.keyphrases
        assert recording.settings["vocabulary"] == ["solar sail", "booms"]
        words = export.to_json(library.result(recording))["words"]
        assert_holds(words, results[Path(recording.source).name]["words"])


def test_a_library_takes_more(library, archive):
    (archive / "tides.txt").write_text("The moon raises the tides. Spring tides come at full moon.")
    report = library.index(archive, threads=1)
    assert (report.added, len(report.unchanged), report.failed) == ([str(archive / "tides.txt")], 5, [])
    assert library.search("spring tide")[0].source == str(archive / "tides.txt")
    assert_searchable(library)


def test_a_library_is_served(library, archive, results):
    with TestClient(create_app(library), base_url="http://127.0.0.1:8000") as client:
        for item in client.get("/api/recordings").json():
            result = results.pop(Path(item["source"]).name)
            assert_holds(client.get(f"/api/recordings/{item['id']}/result").json(), result)
            assert result["keyphrases"][0]["text"] in client.get(f"/recordings/{item['id']}").text
        assert not results
        hit = client.get("/api/search", params={"q": "radiation pressure"}).json()[0]
        media = client.get(f"/media/{hit['recording']}")
        assert media.content == (archive / "solar-sail.opus").read_bytes()
