import shutil
import sys
import wave
from pathlib import Path

import pytest
from formats.talk import aws, saved, srt, talk, whisper, zoom

from earmark import Result, export, inputs
from earmark.inputs import find_items
from earmark.transcripts import read_transcript


@pytest.fixture(autouse=True)
def inside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(name, content=None):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if content is None:
        with wave.open(name, "wb") as file:
            file.setparams((1, 2, 8000, 0, "NONE", ""))
            file.writeframes(bytes(2 * 8000 * 30))
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def found(*paths, **options):
    return [
        tuple(path and path.as_posix() for path in (item.media, item.transcript))
        for item in find_items(paths or ["."], **options)
    ]


def test_a_folder_is_searched_for_speech_and_transcripts_only():
    for name in ("a.wav", "deep/er/講演 1.WAV", "no extension", ".hidden.wav", ".git/b.wav", "c.wav.part"):
        put(name)
    put("deep/captions.dat", saved(srt))
    put("long.json", saved(whisper, talk(300)))
    put("cut.json", saved(aws)[:500])
    put("story.txt", "A solar sail.")
    for name in ("README.txt", "notes.md", "script.py", "app.ts", "table.csv"):
        put(name, "Some words.")
    put("a.info.json", '{"title": "A talk"}')
    put("list.m3u", "#EXTM3U\na.wav\n")
    put("cover.png", b"\x89PNG\r\n\x1a\n" + bytes(99))
    assert found() == [
        ("a.wav", None),
        (None, "cut.json"),
        (None, "long.json"),
        ("no extension", None),
        (None, "story.txt"),
        (None, "deep/captions.dat"),
        ("deep/er/講演 1.WAV", None),
    ]


@pytest.mark.parametrize("name", ["talk.vtt", "talk.en.vtt", "Talk.en-GB.VTT", "talk.wav.vtt", "talk.txt"])
def test_a_recording_and_its_transcript_are_one_item(name):
    put("talk.wav")
    put(name, saved(zoom))
    assert found() == [("talk.wav", name)]


def test_the_transcript_with_the_finest_times_is_used():
    put("talk.wav")
    put("talk.txt", "A solar sail. " * 20)
    put("talk.part2.srt", saved(srt))
    assert found() == [(None, "talk.part2.srt"), ("talk.wav", "talk.txt")]
    put("talk.srt", saved(srt))
    put("talk.json", saved(whisper))
    assert found()[1:] == [("talk.wav", "talk.json")]


def test_translations_and_show_notes_do_not_replace_what_was_said():
    put("talk.wav")
    put("talk.txt", "Our sponsor.")
    assert found() == [("talk.wav", None)]
    put("talk.de.vtt", saved(zoom))
    put("talk.en.vtt", saved(zoom))
    assert found() == [("talk.wav", None)]
    assert found(language="en") == [("talk.wav", "talk.en.vtt")]


def test_our_own_exports_are_skipped_until_they_are_edited():
    put("source.json", saved(whisper))
    result = Result(read_transcript("source.json"), ())
    for format, kind in export.FORMATS.items():
        if format != "html":
            export.write(result, f"out/{format}{kind.extension}", format)
    assert found() == [(None, "source.json")]
    edited = Path("out/srt.srt")
    edited.write_bytes(edited.read_bytes().replace(b"thin", b"fine"))
    assert found() == [(None, "source.json"), (None, "out/srt.srt")]


def test_a_folder_of_nothing_but_our_transcripts_is_read():
    put("source.json", saved(whisper))
    export.write(read_transcript("source.json"), "words/talk.json")
    assert found("words") == [(None, "words/talk.json")]


def test_wildcards_that_the_shell_left_alone():
    put("talks [2020]/a.srt", saved(srt))
    shutil.copy("talks [2020]/a.srt", "talks [2020]/b.srt")
    assert found("talks [2020]/*.srt", "talks [2020]/a.srt", "*.mp3") == [
        (None, "talks [2020]/a.srt"),
        (None, "talks [2020]/b.srt"),
        (None, "*.mp3"),
    ]


def test_known_transcripts_are_opened_only_when_their_company_changes(monkeypatch):
    put("alone.srt", saved(srt))
    put("talk.wav")
    put("talk.txt", "A solar sail. " * 20)
    known = {Path("alone.srt"): None, Path("talk.txt"): Path("talk.wav")}
    with monkeypatch.context() as patch:
        for name in ("read_head", "is_export", "read_transcript"):
            patch.setattr(inputs, name, lambda path: pytest.fail(f"{path} was opened"))
        assert found(known=known) == [(None, "alone.srt"), ("talk.wav", "talk.txt")]
    put("talk.json", saved(whisper))
    put("alone.wav")
    assert found(known=known) == found() == [("alone.wav", "alone.srt"), ("talk.wav", "talk.json")]


def test_a_new_export_beside_known_ones_is_found():
    put("source.json", saved(whisper))
    for name in ("words/a.json", "words/b.json"):
        export.write(read_transcript("source.json"), name)
    assert found("words", known={Path("words/a.json"): None}) == found("words")


def test_a_recording_is_known_without_the_encoding_detector(monkeypatch):
    put("talk.wav")
    monkeypatch.setitem(sys.modules, "chardet", None)
    assert found("talk.wav") == [("talk.wav", None)]
