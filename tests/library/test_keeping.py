"""A library that is damaged or read-only loses nothing, and nor do the user's files."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from library.shelf import contents, sources, talk, write_captions
from library.tampering import AS_FORMAT_1, OTHER_TERMS, dump, flip_a_byte, sql

from earmark import InputError, Library, OptionError, export
from earmark.library import DamagedItemError, LibraryError
from earmark.library.sources import Source
from earmark.library.tasks import Task, perform
from earmark.server import create_app
from earmark.text import view


@pytest.fixture
def library(original, tmp_path):
    return Library(shutil.copy(original / "library.sqlite", tmp_path))


on_unix = pytest.mark.skipif(os.name == "nt", reason="needs pipes or Unix permissions")


def test_ranking_again_keeps_the_vocabulary(tmp_path):
    text = "The zorblat pump cools the reactor. Check the zorblat pump daily. A zorblat pump needs clean oil."
    words = [
        {"text": word, "start": at / 2, "end": at / 2 + 0.4, "confidence": 0.1 if word == "zorblat" else 0.99}
        for at, word in enumerate(text.split())
    ]
    (path := tmp_path / "pumps.json").write_text(json.dumps({"format": 1, "language": "en", "words": words}))
    library = Library(tmp_path / "library.sqlite")
    library.index(path, vocabulary=["zorblat pump"], threads=1)
    first = library.result(path)
    assert first.keyphrases[0].text == "zorblat pump"
    library.rerank(threads=1)
    assert library.result(path) == first
    library.index(path, top=19, threads=1)
    assert library.result(path).keyphrases == first.keyphrases


@pytest.mark.parametrize(
    ("earlier", "at", "options"), [("", 200, {}), (AS_FORMAT_1, -1, {"top": 5})], ids=["new", "old"]
)
def test_a_damaged_item_is_named_and_made_again(library, original, cli, tmp_path, earlier, at, options):
    expected, damaged = contents(library.path), sources(library)[1]
    sql(library, earlier)
    flip_a_byte(library, damaged, at)
    message = f"{damaged}: its result in the library is damaged; run 'earmark index' on it to mend it"
    with pytest.raises(DamagedItemError, match="is damaged"):
        library.result(damaged)
    exported = cli("list", "--library", library.path, "--export", tmp_path / "out")
    assert (exported.returncode, message in exported.stderr) == (1, True)
    assert len(list((tmp_path / "out").glob("talk-*.json"))) == 3
    with TestClient(create_app(library), base_url="http://127.0.0.1:8000") as client:
        page = f"/recordings/{library.search('enzyme')[0].recording}"
        assert client.get(f"/api{page}/result").json() == {"detail": message}
        assert "is damaged" in client.get(page, headers={"Accept": "text/html"}).text
    assert library.rerank(damaged, threads=1).failed == [message]

    report = library.index(original / "archive", threads=1, **options)
    assert damaged in report.updated and damaged not in report.unchanged
    assert report.warnings == [f"{damaged}: its result in the library was damaged"]
    assert library.result(damaged).keyphrases and (options or contents(library.path) == expected)


def test_captions_that_do_not_fit_are_watched_but_are_no_part_of_the_item(tmp_path, archive, example):
    library = Library(tmp_path / "library.sqlite")
    recording = shutil.copy(example, archive / "talk.opus")
    captions = write_captions(archive / "talk.vtt", ["Glaciers melt."])
    options = {"model": "openai/whisper-tiny", "threads": 1}
    assert "talk.vtt covers only" in library.index(archive, **options).warnings[0]
    assert library.recording(recording).transcript is None and library.search("sail")
    assert library.index(archive).unchanged == [str(recording)]

    assert library.index(captions, threads=1).added == [str(captions)]
    library.index(archive, force=True, threads=1)
    assert library.search("glaciers") and library.remove(captions) == [str(captions)]

    export.write(library.result(recording), captions)
    captions.write_bytes(captions.read_bytes() + b"\n")
    assert library.index(archive, threads=1).updated == [str(recording)]
    assert library.recording(recording).transcript == captions


def test_a_file_that_is_refused_is_not_read_through(archive, monkeypatch):
    (path := archive / "noise.mp3").write_bytes(bytes(9999))
    source = Source(path, True, None)
    monkeypatch.setattr(Source, "digest", lambda _: pytest.fail("it was hashed"))
    with pytest.raises(InputError):
        perform(Task(source, source.stamp(), {}), {})


def test_vectors_come_from_the_reading_that_ranking_made(archive, monkeypatch):
    path = write_captions(archive / "talk.vtt", talk(0))
    source, readings, read = Source(path, False, path), [], view.read
    monkeypatch.setattr(view, "read", lambda *given: readings.append(1) or read(*given))
    assert perform(Task(source, source.stamp(), {}), {"threads": 1}).vectors.paragraphs
    assert len(readings) == 1


def test_a_report_lists_what_was_skipped(library, archive):
    (archive / "empty.txt").touch()
    assert library.index(archive).skipped == [(archive / "empty.txt", "is empty")]


def test_damage_beside_a_result_is_named_and_stops_no_export(library, tmp_path):
    sql(
        library,
        """UPDATE recordings SET settings = '{"top' WHERE id = 1; UPDATE passages SET times = x'00';
        DELETE FROM keyphrases WHERE id = (SELECT max(id) FROM keyphrases)""",
    )
    for use in (library.recordings, lambda: library.search("glacier")):
        with pytest.raises(LibraryError, match="the library is damaged"):
            use()
    assert len(library.export(tmp_path / "out").added) == 4


def test_broken_pages_under_one_result_stop_nothing_else(library, archive, tmp_path):
    long = write_captions(archive / "long.vtt", [line for number in range(60) for line in talk(number)])
    library.index(archive, threads=1)
    sql(library, "UPDATE state SET terms = 0")
    packed, content = dump(library, "results")[0][-1][1], bytearray(library.path.read_bytes())
    # Each page of a long value starts with the number of the next.
    content[content.index(packed[-6000:-5980]) // 4096 * 4096] ^= 0x20
    library.path.write_bytes(content)
    assert library.search("glacier")
    exported = library.export(tmp_path / "out")
    assert (len(exported.added), len(exported.failed)) == (4, 1)
    newcomer = write_captions(archive / "new.vtt", talk(7))
    report = library.index(archive, threads=1)
    assert report.added == [str(newcomer)] and report.failed[0].startswith(f"{long}: the library's file is")


AS_A_READER = """
import os, sys, earmark
from earmark.library import LibraryError

def answers(path):
    library = earmark.Library(path)
    hits = library.search("glasier"), library.search("orbits")
    return hits, library.related(1), library.phrases(), library.recordings(), library.result(1)

expected = answers(sys.argv[1])  # This also loads all that another user may not be able to read.
assert all(expected[0])
if os.getuid() == 0:
    os.setgid(65534), os.setuid(65534)
assert not os.access(sys.argv[2], os.W_OK)
assert answers(sys.argv[2]) == expected
try:
    earmark.Library(sys.argv[2]).remove(missing=True)
except LibraryError as error:
    print(error)
"""


@on_unix
@pytest.mark.parametrize("case", ["plain", "other terms", "after a crash", "in use", "open folder"])
def test_a_read_only_library_is_searchable(library, case):
    with (
        tempfile.TemporaryDirectory(suffix=" #1?", dir="/tmp") as name,
        closing(sqlite3.connect(library.path)) as writer,
    ):
        folder, endings = Path(name), [""]
        if case in ("after a crash", "in use"):
            # This change is in the log alone for as long as the writer is open.
            writer.executescript("UPDATE phrases SET score = score + 1")
            endings += ["-wal", "-shm"] if case == "in use" else ["-wal"]
        shelved = Library(folder / "library.sqlite")
        # Closing a file here would drop the writer's locks.
        subprocess.run(["cp", *(f"{library.path}{ending}" for ending in endings), folder], check=True)
        if case == "other terms":
            sql(shelved, OTHER_TERMS)
        before = {file: file.read_bytes() for file in folder.iterdir()}
        for file in before:
            file.chmod(0o444)
        folder.chmod(0o777 if case == "open folder" else 0o555)
        words = [sys.executable, "-c", AS_A_READER, library.path, shelved.path]
        run = subprocess.run(words, capture_output=True, text=True)
        assert (run.stderr, "is read-only" in run.stdout) == ("", True)
        assert {file: file.read_bytes() for file in folder.iterdir()} == before


@on_unix
def test_a_pipe_is_refused_without_being_opened(tmp_path, archive):
    library, path = Library(tmp_path / "library.sqlite"), write_captions(archive / "talk.vtt", talk(0))
    library.index(archive, threads=1)
    path.unlink()
    os.mkfifo(path)
    assert library.index(path).failed == [f"{path}: is a pipe or a device: save it as a file first"]
    assert library.index(archive).unchanged == []
    assert "is a pipe" in library.relocate(archive, archive).failed[0]
    with pytest.raises(OSError, match="is a pipe"):
        Source(path, False, path).digest()
    with pytest.raises(LibraryError):
        Library(path).index(archive)


@pytest.mark.parametrize("format", ["json", "csv", "srt"])
def test_an_export_replaces_only_its_own_unchanged_files(library, tmp_path, format):
    edited, *others = map(Path, library.export(tmp_path / "out", format=format).added)
    edited.write_bytes(mine := edited.read_bytes().replace(b"sail", b"Sail"))
    report = library.export(tmp_path / "out", format=format)
    assert (report.added, len(report.failed), edited.read_bytes()) == (list(map(str, others)), 1, mine)


def test_a_mistyped_keyword_is_answered_with_the_one_that_was_meant(tmp_path):
    with pytest.raises(OptionError, match="did you mean speaker"):
        Library(tmp_path / "library.sqlite").search("sail", speakers="Ann")
