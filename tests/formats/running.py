"""A folder of talks to run the command in."""

import os
from pathlib import Path

import pytest
from formats.talk import saved, srt, talk, whisper, zoom

from earmark.system import manifest

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals, links or terminals")


@pytest.fixture
def talks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("talks/день 2").mkdir(parents=True)
    Path("talks/a.srt").write_text(saved(srt), "utf-8")
    Path("talks/a.vtt").write_text(
        saved(zoom, [word._replace(text=word.text[::-1]) for word in talk()]), "utf-8"
    )
    Path("talks/день 2/講演 b.json").write_text(saved(whisper), "utf-8")


def listing(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != manifest.NAME)
    return sorted(path.relative_to(folder).as_posix() for path in files)
