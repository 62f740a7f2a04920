"""The cache shares its folder with the user's files, and leaves nothing half made."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pytest
from checkpoints import random_checkpoint
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from library.shelf import wait_for

from earmark import ModelError, Transcript, Word
from earmark.cli import main
from earmark.recognition import speech_cache
from earmark.recognition.whisper import decoder_graph
from earmark.recognition.whisper.prepared import prepare
from earmark.workers import run_tasks

KEYS = [speech_cache.cache_key(number) for number in range(2)]
WORDS = Transcript((Word("Photosynthesis", 0.5, 1.5),), "en")
on_unix = pytest.mark.skipif(os.name == "nt", reason="needs links, pipes, signals or limits")


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    return random_checkpoint(tmp_path_factory.mktemp("checkpoint"), decoder_layers=1)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def filled(checkpoint, tmp_path_factory):
    folder = tmp_path_factory.mktemp("filled")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EARMARK_CACHE", str(folder))
        prepare(checkpoint)
        for key in KEYS:
            speech_cache.remember(key, WORDS)
    return folder


def tree(path):
    return [path, *path.rglob("*")] if path.is_dir() and not path.is_symlink() else [path]


def state(path):
    if path.is_symlink():
        return path.readlink()
    return path.read_bytes() if path.is_file() else path.stat().st_mode


def act_as_the_user(deed, path, elsewhere):
    """Do something at or beside one of Earmark's paths; gives what is now the user's."""
    folder = path if path.is_dir() else path.parent
    if deed == "edit" and path.is_file():
        path.write_bytes(path.read_bytes() + b" ")
        return [path]
    if deed == "copy":
        copy = path.with_stem(f"{path.stem}-2")
        if not os.path.lexists(copy) and not path.is_symlink():
            subprocess.run(["cp", "-R", path, copy], check=True)
        return tree(copy)
    if deed in ("link", "pipe", "folder") and path.name not in ("speech", "models"):
        path.rename(elsewhere)
        {"link": lambda: path.symlink_to(elsewhere), "pipe": lambda: os.mkfifo(path), "folder": path.mkdir}[
            deed
        ]()
        return [path, *tree(elsewhere)]
    names = {
        "lookalike": f"{'0' * 32}.json",
        "draft": f"{path.stem}.draft/draft.json",
        "hidden": ".earmark-1.part",
    }
    note = folder / names.get(deed, "notes/manifest.json")
    if not note.exists():
        note.parent.mkdir(exist_ok=True)
        note.write_text('{"earmark":"mine","names":["draft.json"],"digests":{}}')
    return [note]


@on_unix
@settings(max_examples=20, phases=[Phase.generate])
@given(data=st.data())
def test_any_users_file_survives_any_command(filled, checkpoint, data):
    def recognise():
        assert [speech_cache.remember(key, WORDS) for key in KEYS] == [WORDS] * 2
        assert [speech_cache.recall(key) for key in KEYS] == [WORDS] * 2

    commands = {
        "recognise": recognise,
        "prune": lambda: speech_cache.prune(0),
        "prepare": lambda: prepare(checkpoint),
        "rebuild": lambda: (Path(checkpoint, "config.json").touch(), prepare(checkpoint)),
        "clear": lambda: main(["cache", "clear"]),
        "clear models": lambda: main(["cache", "clear", "--models"]),
    }
    deeds = st.sampled_from(
        ["edit", "copy", "link", "pipe", "folder", "lookalike", "draft", "hidden", "note"]
    )
    with tempfile.TemporaryDirectory() as root, pytest.MonkeyPatch.context() as patch:
        cache = shutil.copytree(filled, Path(root, "cache"))
        patch.setenv("EARMARK_CACHE", str(cache))
        paths = sorted(tree(cache)[1:], reverse=True)
        chosen = data.draw(st.dictionaries(st.integers(0, len(paths) - 1), deeds, min_size=2, max_size=6))
        theirs = [
            path
            for index, deed in sorted(chosen.items())
            for path in act_as_the_user(deed, paths[index], Path(root, str(index)))
        ]
        before = {path: state(path) for path in theirs if os.path.lexists(path)}
        for name in data.draw(st.permutations(list(commands))):
            commands[name]()
            assert {path: state(path) for path in before} == before, name


def test_clearing_removes_all_of_earmarks_own_and_names_the_rest(filled, cache, cli):
    shutil.copytree(filled, cache)
    (notes := cache / "speech" / "wedding.txt").write_text("Dear friends")
    shown = cli("cache", "clear")
    assert (shown.returncode, list(notes.parent.iterdir())) == (0, [notes])
    assert shown.stderr.strip().endswith(str(notes)) and list(cache.glob("models/*/encoder.onnx"))
    assert cli("cache", "clear", "--models").stdout.count(" 0.0 MB") == 2
    assert tree(cache) == [cache, notes.parent, notes]


def test_the_users_files_take_none_of_the_caches_room(cache):
    speech_cache.remember(KEYS[0], WORDS)
    (cache / "speech" / "large.json").write_text("[]" + " " * 10_000)
    speech_cache.prune(5000)
    assert speech_cache.recall(KEYS[0]) == WORDS


def test_a_changed_entry_is_never_believed_and_is_named(cache, cli):
    speech_cache.remember(KEYS[0], WORDS)
    [entry] = cache.glob("speech/*")
    entry.write_bytes(entry.read_bytes().replace(b"Photo", b"Proto"))
    assert speech_cache.recall(KEYS[0]) is None
    speech_cache.remember(KEYS[0], WORDS)
    assert speech_cache.recall(KEYS[0]) == WORDS and b"Proto" in entry.read_bytes()
    (cache / "speech" / "0 notes.txt").write_text("Mine")
    assert f"damaged since: {entry}" in cli("cache").stderr


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError, KeyError])
def test_an_exception_leaves_no_half_built_model(checkpoint, cache, monkeypatch, error):
    def fail(*_):
        assert list(cache.glob("models/*/encoder.onnx"))
        raise error

    monkeypatch.setattr(decoder_graph, "build_decoder", fail)
    with pytest.raises(ModelError if error is KeyError else error):
        prepare(checkpoint)
    assert not any(path.is_dir() for path in cache.glob("models/*"))


@on_unix
def test_a_disk_with_no_room_leaves_nothing_and_the_file_is_named(checkpoint, cache):
    program = f"""
import resource, earmark
from earmark.recognition import speech_cache
from earmark.recognition.whisper.prepared import prepare
resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))
print(speech_cache.remember("a", earmark.Transcript((earmark.Word("word"),) * 10_000)).warnings)
prepare({checkpoint!r})
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert f"not cached: {cache / 'speech' / 'a.json'}: File too large" in run.stdout
    assert (
        f"cannot be prepared: {cache / 'models'}" in run.stderr and ".weights: File too large" in run.stderr
    )
    assert not [path for path in cache.glob("*/*") if path.suffix != ".lock"]


STALL = """
import sys, threading
from earmark.recognition.whisper import decoder_graph
from earmark.recognition.whisper.prepared import prepare
decoder_graph.build_decoder = lambda *_: threading.Event().wait()
threading.Thread(target=prepare, args=[checkpoint], kwargs={"exact": True}, daemon=True).start()
"""
"""Starts a build on a thread, as decoding does, and never finishes it."""


def half_built(cache):
    folder = wait_for(lambda: list(cache.glob("models/*/draft.json")))[0].parent
    wait_for((folder / "decoder.weights").exists)
    return folder


def stalled(checkpoint):
    program = f"checkpoint = {checkpoint!r}\n{STALL}\nsys.stdin.read()"
    return subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE)


def test_a_process_that_ends_takes_its_half_built_model_with_it(checkpoint, cache):
    with stalled(checkpoint):
        draft = half_built(cache)
    assert not draft.exists()


def test_what_a_killed_process_left_is_swept_but_not_a_living_ones(checkpoint, cache):
    prepare(checkpoint)
    with stalled(checkpoint) as process:
        draft = half_built(cache)
        (notes := draft / "notes.txt").write_text("Mine")
        prepare(checkpoint)
        assert (draft / "encoder.onnx").exists()
        process.kill()
    prepare(checkpoint)
    assert list(draft.iterdir()) == [notes]


@pytest.mark.parametrize(
    "signal_name", [None, pytest.param("SIGHUP", marks=on_unix), pytest.param("SIGTERM", marks=on_unix)]
)
def test_a_worker_that_is_stopped_takes_its_half_built_model_with_it(checkpoint, cache, signal_name):
    def work(is_stalling):
        if is_stalling:
            exec(STALL, {"checkpoint": checkpoint})
        return os.getpid() if is_stalling else threading.Event().wait()

    outcomes = run_tasks(work, [True, False], processes=1)
    _, worker = next(outcomes)
    draft = half_built(cache)
    if signal_name:
        os.kill(worker, getattr(signal, signal_name))
        wait_for(lambda: not draft.exists(), 30)
    outcomes.close()
    assert not draft.exists()
