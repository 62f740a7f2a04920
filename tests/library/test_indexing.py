import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest
from library.shelf import contents, sources, talk, write_captions, write_silence, write_talks

import earmark
from earmark import Library, OptionError
from earmark.export import from_json, to_json
from earmark.library import LibraryError, NotIndexedError, choices, indexing
from earmark.library.choices import choices_from


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original").resolve()
    write_talks(folder / "archive", 3)
    write_silence(folder / "archive" / "talk-002.wav", 40)
    Library(folder / "library.sqlite").index(folder / "archive", threads=1)
    return folder


@pytest.fixture
def library(original, archive, tmp_path):
    """Two transcripts, and a third with its recording. Copied, which is quicker than indexing them again."""
    shutil.copytree(original / "archive", archive, dirs_exist_ok=True)
    library = Library(shutil.copy(original / "library.sqlite", tmp_path))
    library.relocate(original / "archive", archive)
    return library


@pytest.fixture
def no_work(monkeypatch):
    monkeypatch.setattr(indexing, "_record", lambda *_: pytest.fail("a file was indexed again"))


def test_an_item_holds_what_the_main_job_finds(library, archive):
    found = from_json(to_json(earmark.extract(archive / "talk-000.vtt", top=20)))
    stored = library.result(archive / "talk-000.vtt")
    assert (stored.transcript, stored.sections, stored.settings) == (
        found.transcript,
        found.sections,
        found.settings,
    )
    assert {phrase.text for phrase in stored.keyphrases} == {phrase.text for phrase in found.keyphrases}
    assert library.recording(archive / "talk-000.vtt").settings["method"] == "hybrid"
    assert library.recording(archive / "talk-002.wav").transcript == archive / "talk-002.vtt"


def test_unchanged_touched_and_moved_files_are_not_indexed_again(library, archive, no_work):
    assert len(library.index(archive).unchanged) == 3
    os.utime(archive / "talk-000.vtt", (1, 1))
    before = library.recording(archive / "talk-001.vtt")
    (archive / "deeper").mkdir()
    moved = (archive / "talk-001.vtt").rename(archive / "deeper" / "new näme.vtt")
    report = library.index(archive)
    assert (report.moved, len(report.unchanged), report.missing) == ([str(moved)], 2, [])
    assert library.recording(moved).id == before.id
    assert {hit.source for hit in library.search("enzyme")} == {str(moved)}


def test_naming_half_of_a_pair_leaves_it_whole(library, archive, no_work):
    report = library.index(archive / "talk-002.vtt", archive / "talk-002.wav")
    assert report.unchanged == [str(archive / "talk-002.wav")]


def test_changes_give_the_same_library_as_a_fresh_start(library, archive, tmp_path):
    same_size = archive / "talk-000.vtt"
    same_size.write_text(same_size.read_text().replace("orbit", "comet"))
    write_captions(archive / "talk-002.vtt", talk(5))
    write_silence(archive / "talk-001.wav", 40)
    shutil.copy(same_size, archive / "copy.vtt")
    report = library.index(archive, threads=1)
    assert (len(report.added), len(report.updated), report.failed) == (2, 2, [])
    assert library.search("orbit") == library.search("glacier") == []
    Library(tmp_path / "fresh.sqlite").index(archive, threads=1)
    assert contents(library.path) == contents(tmp_path / "fresh.sqlite")


def test_bad_files_are_reported_tried_again_and_remove_nothing(library, archive, cli):
    (archive / "broken.mp3").write_bytes(bytes(range(256)) * 9)
    (archive / "talk-000.vtt").write_bytes(b'{"segments": [{"words": [')
    write_captions(archive / "good.vtt", talk(4))
    for added in ("1 added", "3 unchanged"):
        done = cli("index", archive, "--library", library.path, "--threads", "1")
        assert done.returncode == 1 and added in done.stderr and "Traceback" not in done.stderr
        assert done.stderr.count("broken.mp3") == 1
    assert str(archive / "broken.mp3") not in sources(library)
    assert library.search("solar sail")


def test_a_crashed_decoder_stops_nothing(library, archive, monkeypatch):
    real = indexing.perform

    def perform(task, **given):
        return os._exit(11) if task.source.path.stem == "fatal" else real(task, **given)

    fatal, fine = (write_captions(archive / f"{name}.vtt", talk(6)) for name in ("fatal", "fine"))
    with monkeypatch.context() as patch:
        patch.setattr(indexing, "perform", perform)
        report = library.index(archive, threads=1)
    assert (report.added, report.failed) == ([str(fine)], [f"{fatal}: the worker crashed (status 11)"])
    assert library.index(archive).added == [str(fatal)]


def test_a_file_that_is_still_being_written_is_not_stored(library, archive, monkeypatch):
    real = indexing.perform

    def perform(task, **given):
        outcome = real(task, **given)
        write_captions(task.source.path, talk(6) * 2)
        return outcome

    growing = write_captions(archive / "growing.vtt", talk(6))
    monkeypatch.setattr(indexing, "perform", perform)
    assert library.index(archive).failed == [f"{growing}: it changed while it was being read"]
    assert str(growing) not in sources(library)


@pytest.mark.parametrize("mount_point_stays", [True, False])
def test_a_dropped_share_removes_nothing(library, archive, cli, mount_point_stays):
    before = contents(library.path)
    archive.rename(archive.with_name("away"))
    if mount_point_stays:
        archive.mkdir()
    done = cli("index", archive, "--library", library.path)
    assert done.returncode == 1 and "3 missing" in done.stderr
    assert contents(library.path) == before


def test_ranking_again_needs_no_files_and_options_are_remembered(library, archive):
    archive.rename(archive.with_name("away"))
    assert len(library.rerank(top=2, exclude=["solar sail"], threads=1).updated) == 3
    archive.with_name("away").rename(archive)
    assert len(library.index(archive).unchanged) == len(library.index(archive, top=2).unchanged) == 3
    first = library.recording(archive / "talk-000.vtt")
    assert len(first.keyphrases) == first.settings["top"] == 2 and "solar sail" not in first.keyphrases

    assert library.index(first.source, top=3).updated == [first.source]
    again = library.recording(first.id)
    assert 0 < len(again.keyphrases) <= 3 and "solar sail" not in again.keyphrases
    with pytest.raises(OptionError, match="model needs the recordings"):
        library.rerank(model="openai/whisper-small")


def test_a_moved_archive_is_followed_and_a_wrong_place_changes_nothing(library, archive, cli, no_work):
    before = sources(library)
    assert cli("index", "--moved", archive, archive / "typo", "--library", library.path).returncode == 1
    assert sources(library) == before
    new = shutil.copytree(archive, archive.with_name("new home"), copy_function=shutil.copy)
    assert "3 moved" in cli("index", "--moved", archive, new, "--library", library.path).stderr
    assert library.result(new / "talk-002.wav").media == new / "talk-002.wav"
    assert len(library.index(new).unchanged) == 3


def test_list_export_and_remove(library, archive, tmp_path, command):
    def run(*words):
        return subprocess.run([*command, *words, "--library", library.path], capture_output=True, text=True)

    assert [item["source"] for item in json.loads(run("list", "--format", "json").stdout)] == sources(library)
    assert "solar sail" in run("list").stdout
    assert run("list", "--export", tmp_path / "out").returncode == 0
    exported = json.loads((tmp_path / "out" / "talk-001.json").read_text())
    assert exported == to_json(library.result(archive / "talk-001.vtt"))
    captions = (archive / "talk-000.vtt").read_bytes()
    assert "would overwrite" in run("list", "--export", archive, "--as", "vtt").stderr
    assert (archive / "talk-000.vtt").read_bytes() == captions

    assert run("remove").returncode == run("remove", "").returncode == 2
    assert run("remove", archive / "talk-000.vtt", archive / "talk-0").returncode == 1
    assert len(sources(library)) == 3
    (archive / "talk-001.vtt").unlink()
    assert run("remove", "--missing").stdout == f"{archive / 'talk-001.vtt'}\n"
    assert library.search("enzyme") == []
    assert len(library.remove(archive)) == 2 and (archive / "talk-000.vtt").exists()
    assert not any(contents(library.path)["tables"])
    with pytest.raises(NotIndexedError):
        library.result(1)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode names")
def test_a_name_that_is_not_unicode(library, archive, cli, no_work):
    odd = (archive / "talk-000.vtt").rename(archive / os.fsdecode(b"caf\xe9.vtt"))
    assert library.index(archive).moved == [str(odd)] == [library.search("orbit")[0].source]
    assert cli("search", "orbit", "--library", library.path).returncode == 0


def test_files_that_are_not_this_versions_library_are_refused_and_left_alone(library, archive, tmp_path):
    with closing(sqlite3.connect(library.path)) as db:
        db.execute("PRAGMA user_version = 99")
    with closing(sqlite3.connect(tmp_path / "other.db")) as db:
        db.execute("CREATE TABLE recipes (name)")
    for path, cause in (
        (library.path, "format 99, newer"),
        (tmp_path / "other.db", "another program's"),
        (archive / "talk-000.vtt", "not a database"),
    ):
        before = path.read_bytes()
        with pytest.raises(LibraryError, match=cause):
            Library(path).index(archive)
        assert path.read_bytes() == before
    with pytest.raises(LibraryError, match="no library here yet"):
        Library(tmp_path / "typo.sqlite").search("sail")
    assert not (tmp_path / "typo.sqlite").exists()


def test_a_library_on_a_network_share_keeps_no_write_ahead_log(library, monkeypatch):
    def mode():
        library.index()
        with closing(sqlite3.connect(library.path)) as db:
            return db.execute("PRAGMA journal_mode").fetchone()[0]

    assert mode() == "wal"
    mounts = [*psutil.disk_partitions(), SimpleNamespace(mountpoint=str(library.path.parent), fstype="nfs4")]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    assert mode() == "delete"


def test_a_plain_script_indexes_speech_into_the_default_library(example, tmp_path):
    shutil.copy(example, tmp_path / "talk.opus")
    (tmp_path / "script.py").write_text(
        "import sys, earmark\n"
        "sys.modules['dask'] = sys.modules['distributed'] = None\n"
        "print(earmark.Library().index('talk.opus', model='openai/whisper-tiny').added)\n"
    )
    path = tmp_path / "data" / "default.sqlite"
    environment = {**os.environ, "EARMARK_LIBRARY": str(path)}
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert (done.stdout.count("talk.opus"), done.stderr) == (1, "")
    library = Library(path)
    hit = library.search("solar sails")[0]
    assert hit.match == "keyphrase" and 0 <= hit.start < hit.end < 90
    (tmp_path / "talk.opus").unlink()
    before = library.result(hit.source)
    library.rerank(top=3)
    after = library.result(hit.source)
    # Which words are misheard, and so may be repaired now, depends on the processor.
    assert len(set(after.words) & set(before.words)) > 0.95 * len(before.words)
    assert len(after.keyphrases) == 3
    assert "whisper-tiny" in library.recording(hit.source).recogniser
    assert after.settings == {**before.settings, "top": 3}


def test_unchanged_transcripts_are_not_opened(library, archive, monkeypatch):
    monkeypatch.setattr("earmark.inputs.finding.sniff", lambda path: pytest.fail(f"{path} was opened"))
    assert len(library.index(archive).unchanged) == 3


def test_an_export_leaves_notes_of_the_same_name_alone(library, archive):
    (archive / "talk-000.md").write_text("My notes")
    for _ in range(2):
        report = library.export(archive, format="markdown")
        assert (len(report.added), len(report.failed)) == (2, 1)
    assert (archive / "talk-000.md").read_text() == "My notes"


def test_help_states_the_librarys_own_default(cli):
    assert f"to list (default: {choices.TOP})" in cli("index", "--help").stdout


def test_a_speaker_model_is_kept_as_a_whole_path_until_speakers_are_turned_off(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (model := tmp_path.resolve() / "voices.onnx").touch()
    for given in (model.name, model.relative_to(model.parent)):
        kept = choices_from({"speakers": 2, "speaker_model": given}).over({})
        assert kept == {"speakers": 2, "speaker_model": str(model)}
    assert choices_from({"speakers": None}).over(kept) == {}
    assert choices_from({"speakers": 2, "speaker_model": "some/model"}).kept["speaker_model"] == "some/model"
