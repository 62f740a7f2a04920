"""A run that is stopped, or whose pipe or disk fails, ends in order."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from formats.running import listing, posix_only
from formats.talk import saved, srt, talk, whisper

import earmark

pytestmark = pytest.mark.usefixtures("talks")


@posix_only
def test_a_closed_pipe_ends_quietly(command):
    Path("long.srt").write_text(saved(srt, talk(100)), "utf-8")
    arguments = [*command, "transcribe", "long.srt", "-o", "kept.txt", "-o", "-", "-f", "json"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
    assert Path("kept.txt").read_text("utf-8").startswith("Ann: Engineers")


def test_ctrl_c_keeps_finished_files(cli, monkeypatch):
    real = earmark.extract_many

    def interrupted(*arguments, **options):
        yield next(real(*arguments, **options))
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(earmark, "extract_many", interrupted)
    done = cli("talks", "-o", "out", "-f", "json")
    assert (done.returncode, done.stderr) == (130, "earmark: interrupted\n")
    assert listing("out") == ["a.srt.json"]


@posix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_copy_of_standard_input(command, name):
    Path("temporary").mkdir()
    settings = os.environ | {"TMPDIR": str(Path("temporary").absolute())}
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, "transcribe", "-"], env=settings, **pipes) as process:
        # More than a pipe holds, so the copy has begun when this returns.
        process.stdin.write(b"private words " * 2**17)
        process.stdin.flush()
        assert listing("temporary")
        process.send_signal(signal.Signals[name])
        assert process.wait() == 128 + signal.Signals[name]
        assert process.stderr.read().decode() == f"earmark: stopped by {name}\n"
    assert not any(Path("temporary").iterdir())


@posix_only
def test_a_signal_leaves_no_partial_file(cli, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGTERM))
    assert cli("transcribe", "talks/a.srt", "-o", "out/").returncode == 143
    assert listing("out") == [] and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


@posix_only
def test_a_server_whose_terminal_closes_shuts_down_in_order(cli, command):
    cli("index", "talks/a.srt", "--library", "library.sqlite")
    words = [*command, "serve", "--library", "library.sqlite", "--port", "0"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        address = re.search(r"http://\S+", server.stderr.readline())[0]
        assert httpx.get(address, timeout=60, trust_env=False).is_success
        server.send_signal(signal.SIGHUP)
        assert server.stderr.read() == "earmark: stopped by SIGTERM\n"


@posix_only
def test_a_run_under_nohup_goes_on(cli, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGHUP))
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        assert cli("transcribe", "talks/a.srt", "-o", "out/").returncode == 0
    finally:
        signal.signal(signal.SIGHUP, before)


@posix_only
@pytest.mark.parametrize(
    ("arguments", "name"),
    [("talks/a.srt -o out/", "out/a.json"), ("talks/a.srt", "standard output"), ("-", "the copy of stdin")],
)
def test_a_disk_with_no_room_is_told_with_the_files_name(command, arguments, name):
    import resource

    with Path("redirected").open("wb") as redirected:
        done = subprocess.run(
            [*command, "transcribe", "-f", "json", *arguments.split()],
            input=saved(whisper).encode(),
            stdout=redirected,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        )
    [message] = done.stderr.decode().splitlines()
    assert done.returncode == 1 and message.startswith(f"earmark: {name}") and "Errno" not in message
    assert listing("out") == []


@posix_only
def test_a_pipe_is_never_waited_on_for_ever_or_read_in_part(cli, example, monkeypatch):
    monkeypatch.setattr("earmark.cli.gather._WRITER_SECONDS", 0.01)
    os.mkfifo("pipe")
    for words in (["pipe"], [example, "--transcript", "pipe"], ["background", "build", "pipe", "-o", "b"]):
        done = cli(*words)
        assert done.returncode == 1 and "pipe: is a pipe" in done.stderr


@posix_only
def test_a_pipe_given_to_index_or_to_extract_is_an_error(command):
    os.mkfifo("pipe.wav")
    index = [*command, "index", "--library", "library.sqlite", "pipe.wav", "talks/a.srt"]
    extract = [sys.executable, "-c", "import earmark; earmark.extract('pipe.wav')"]
    for words, also in ((index, "1 added, 1 failed"), (extract, "Error")):
        done = subprocess.run(words, capture_output=True, text=True, timeout=120)
        assert done.returncode == 1 and "pipe.wav: is a pipe" in done.stderr and also in done.stderr
