"""A library keeps its corrections."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from library.shelf import contents, write_captions
from misheard.talks import PRISON, STORAGE, spoken
from sound import TINY

import earmark
from earmark import Library, export
from earmark.library import NotIndexedError, indexing


def write_talk(path, name="Seth"):
    return write_captions(path, [f"<v Speaker 1>{line}" for line in STORAGE.format(name, name).splitlines()])


def text(library, recording):
    return library.result(recording).transcript.text


def kept(library):
    return [(one.rule, one.recording, one.matches) for one in library.corrections()]


def test_corrections_reach_search_outlast_changes_and_are_withdrawn(library, archive):
    write_talk(archive / "talk.vtt")
    write_captions(archive / "other.vtt", PRISON.format("debtors").splitlines())
    library.index(archive, threads=1)
    first, talk = contents(library.path), library.recording(archive / "talk.vtt").id
    assert library.correct("Seth => Ceph").updated == [str(archive / "talk.vtt")]
    report = library.correct("Speaker 1 => Ann", "Nobody => Bo", recording=talk)
    assert report.warnings == ["the correction 'Nobody => Bo' matches nothing"]
    assert library.search("Ceph")[0].match == "keyphrase" and not library.search("Seth")
    assert len(library.index(archive).unchanged) == 2

    moved = shutil.move(archive, archive.with_name("moved"))
    library.index(moved)
    library.relocate(moved, shutil.move(moved, archive))
    library.rerank(threads=1)
    assert kept(library) == [
        ("Seth => Ceph", None, 5),
        ("Speaker 1 => Ann", talk, 1),
        ("Nobody => Bo", talk, 0),
    ]
    assert {word.speaker for word in library.result(talk).words} == {"Ann"}

    library.withdraw("seth -> ceph", *report.corrections)
    assert contents(library.path) == first
    with pytest.raises(NotIndexedError, match="no such correction"):
        library.withdraw(*report.corrections)


def test_a_rule_that_changes_an_everyday_word_gets_one_notice(library, archive):
    for name in ("kiln", "roof"):
        write_captions(archive / f"{name}.vtt", [f"Ann says that Will will mend the {name}."])
    library.index(archive, threads=1)
    [notice] = library.correct("Will => Wil", "Ann => Anne").warnings
    assert "'Will => Wil' also changed 'will'" in notice


def test_index_keeps_its_file_and_later_recordings_learn_the_names(library, archive):
    rules = archive / "fixes.txt"
    write_talk(archive / "one.vtt", "Cubernetis")
    for name in ("Kubernetis", "Kubernetes"):
        rules.write_text(f"Cubernetis => {name}\nNobody => Bo\n")
        report = library.index(archive, corrections=rules)
        assert text(library, 1).count(name) == 5
        assert report.warnings == ["the correction 'Nobody => Bo' matches nothing"]
    write_talk(archive / "two.vtt", "Coobernetees")
    assert library.index(archive).unchanged == [str(archive / "one.vtt")]
    assert text(library, 2).count("Kubernetes") == 5
    library.withdraw("Cubernetis => Kubernetes")
    assert "Kubernetes" not in text(library, 1) + text(library, 2)
    library.remove(archive)
    assert not kept(library)


def test_the_latest_and_the_most_particular_rule_wins(library, archive):
    library.correct("Seth => Sef")
    library.index(write_talk(archive / "talk.vtt"))
    [later] = library.correct("Seth => Ceph").corrections
    assert library.correct("Seth => Ceph").corrections == [later]
    library.correct("Seth => Seth @ 0:00", recording=1)
    assert (text(library, 1).count("Seth"), text(library, 1).count("Ceph")) == (1, 4)
    library.withdraw(later)
    assert text(library, 1).count("Sef") == 4


def test_a_new_model_is_corrected_too(library, example):
    class Parrot:
        name = "parrot"

        def recognise(self, samples, language, vocabulary):
            return spoken("Spacecraft need sunlight.")

    library.index(example, model=Parrot(), intonation=False)
    library.correct("spacecraft => Starship", recording=example)
    library.index(example, model=TINY, threads=1)
    result = library.result(example)
    assert len(result.words) > 50 and "Starship" in result.transcript.text
    assert "spacecraft" not in result.transcript.text.lower()


def test_a_saved_result_keeps_its_own_corrections(library, archive):
    talk = earmark.transcribe(spoken(STORAGE.format("Seth", "Seth")), corrections=["Seth => Ceph"])
    export.write(talk, archive / "talk.json")
    library.index(archive / "talk.json", corrections=["disks => drives"])
    assert "Ceph" in text(library, 1) and "drives" in text(library, 1)
    library.withdraw("disks => drives")
    assert text(library, 1) == talk.text


def test_people_who_correct_at_once_lose_nothing(library, archive):
    library.index(write_talk(archive / "talk.vtt"))
    rules = {"Seth": "Ceph", "disks": "drives", "cheap": "small"}
    with ThreadPoolExecutor(3) as pool:
        list(
            pool.map(lambda old: Library(library.path).correct(f"{old} => {rules[old]}", recording=1), rules)
        )
    assert all(new in text(library, 1) for new in rules.values())


def test_the_next_index_finishes_what_was_interrupted(library, archive, monkeypatch):
    library.index(write_talk(archive / "talk.vtt"))
    with monkeypatch.context() as patch:
        patch.setattr(indexing, "catch_up", lambda *_, **__: None)
        library.correct("Seth => Ceph")
    assert library.index(archive).updated and "Ceph" in text(library, 1)


def test_a_rule_that_the_shell_has_cut_gets_its_cause(cli):
    done = cli("correct", "Seth", "=")
    assert done.returncode == 2 and "in quotes" in done.stderr


def test_the_command(cli, library, archive):
    def correct(*words):
        return cli("correct", *words, "--library", library.path)

    library.index(talk := write_talk(archive / "talk.vtt"))
    assert "kept 1 correction; 1 recording changed" in correct("Seth => Ceph", "--in", talk).stderr
    assert correct().stdout == f"{talk}\n     1  Seth => Ceph  (5 places)\n"
    assert json.loads(correct("-f", "json").stdout)[0]["source"] == str(talk)
    assert "name the recording" in correct("Seth => Ceph @ 0:01").stderr
    assert "no arrow" in correct("Seth").stderr
    assert correct("--withdraw", 1).returncode == 0
    assert "Seth" in text(library, 1)
