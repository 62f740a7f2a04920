import csv
import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from formats.talk import saved, srt, talk, whisper, zoom

import earmark
from earmark.cli.console import ProgressBar
from earmark.system import manifest

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals, links or terminals")


@pytest.fixture(autouse=True)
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


def test_the_table_is_the_default(cli):
    done = cli("talks/a.srt", "--top", 3)
    assert (done.returncode, done.stderr) == (0, "")
    assert "solar sail" in done.stdout and "\x1b" not in done.stdout
    table = done.stdout[done.stdout.index("#  Keyphrase") :]
    assert [row.split()[0] for row in table.splitlines()[:4]] == ["#", "1", "2", "3"]


def test_our_json_can_be_ranked_again(cli):
    assert cli("talks/a.srt", "-o", "a.json", "-o", "a.CSV").stdout == ""
    first, again = (
        json.loads(Path("a.json").read_text("utf-8")),
        json.loads(cli("a.json", "-f", "json").stdout),
    )
    assert again["keyphrases"] == first["keyphrases"] != []
    assert "solar sail" in Path("a.CSV").read_text("utf-8")


def test_one_bad_input_does_not_stop_the_others(cli):
    Path("odd.json").write_text('{"a": 1}')
    done = cli("missing.mp3", "odd.json", "talks/a.srt", "-f", "json")
    assert done.returncode == 1
    assert [line.split(": ")[1] for line in done.stderr.splitlines()] == ["missing.mp3", "odd.json"]
    assert [json.loads(line)["source"] for line in done.stdout.splitlines()] == ["talks/a.srt"]


def test_several_results_make_one_csv(cli):
    rows = list(csv.DictReader(io.StringIO(cli("talks", "-f", "csv", "-n", 2).stdout.lstrip("\ufeff"))))
    # The third talk's words are backwards, so it has no keyphrases.
    assert [row["rank"] for row in rows] == ["1", "2"] * 2
    assert len({row["source"] for row in rows}) == 2


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ("-f csv", "terms.csv"),
        ("-f notes", "all.notes.md"),
        ("transcribe -f txt", "all.txt"),
        ("-f ctm", "all.ctm"),
    ],
)
def test_one_file_takes_what_several_results_print_and_is_no_input_of_the_next_run(cli, arguments, name):
    printed = cli(*arguments.split(), "talks").stdout
    for _ in range(2):
        assert cli(*arguments.split()[:-2], "talks", "-o", f"talks/{name}").returncode == 0
        assert Path("talks", name).read_bytes().decode().splitlines() == printed.splitlines()


def test_a_shared_file_has_the_inputs_that_did_not_fail_and_is_kept_if_all_did(cli):
    for inputs in (["talks/a.srt", "missing.srt"], ["missing.srt", "gone.srt"]):
        assert cli(*inputs, "-o", "terms.csv").returncode == 1
        assert "solar sail" in Path("terms.csv").read_text("utf-8")
    done = cli("talks", "-f", "csv", "-o", "talks/a.srt")
    assert done.returncode == 1 and done.stderr.count("is an input") == 1


def test_an_output_folder_mirrors_the_tree_and_no_output_replaces_another(cli):
    Path("other").mkdir()
    shutil.copy("talks/a.srt", "other/A.srt")
    assert cli("talks", "other", "-o", "out", "-f", "csv").returncode == 0
    assert listing("out") == ["A.srt-2.csv", "a.srt.csv", "a.vtt.csv", "день 2/講演 b.csv"]


@pytest.mark.parametrize("format", ["json", "srt", "txt", "table"])
def test_a_second_run_does_not_take_its_own_outputs_for_inputs(cli, format):
    runs = [(cli("talks", "-o", "talks/out", "-f", format).returncode, listing("talks")) for _ in range(2)]
    assert runs[0] == runs[1] and runs[0][0] == 0


@posix_only
def test_an_input_is_never_overwritten(cli):
    Path("link.srt").symlink_to("talks/a.srt")
    for arguments in (["talks/a.srt", "-o", "link.srt"], ["talks/a.vtt", "-o", "talks", "-f", "srt"]):
        done = cli("transcribe", *arguments)
        assert done.returncode == 1 and "never overwritten" in done.stderr
    assert Path("talks/a.srt").read_text("utf-8") == saved(srt)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("talks -o all.json", "must be a folder"),
        ("talks -o all.srt", "must be a folder"),
        ("talks -o a.csv -o ./a.csv", "two outputs"),
        ("talks -f srt", "--output FOLDER"),
        ("talks/a.srt -o out.xyz", "names no format"),
        ("talks/a.srt -o a.csv -o ./a.csv", "two outputs"),
        ("talks --transcript talks/a.srt", "one recording"),
        ("talks/a.srt --top 0", "top must be"),
        ("talks/a.srt --channel middle", "left, right or each"),
        ("transcribe talks/a.srt -o a.csv", "names no format"),
    ],
)
def test_options_that_do_not_fit_are_refused_before_any_work(cli, arguments, cause):
    done = cli(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr
    assert os.listdir() == ["talks"]  # noqa: PTH208


def test_an_empty_folder_is_an_error(cli):
    Path("empty").mkdir()
    done = cli("empty")
    assert (done.returncode, done.stderr) == (1, "earmark: empty: holds no recordings or transcripts\n")


def test_audio_with_captions_needs_no_recogniser(cli, example):
    shutil.copy(example, "talks/день 2/講演 b.opus")
    Path("talks/день 2/講演 b.json").unlink()
    script = shutil.copy(example.with_name("solar-sail-script.txt"), "talks/день 2/講演 b.txt")
    paired = json.loads(cli("talks/день 2", "--model", "./no such model", "-f", "json").stdout)
    assert [word["text"] for word in paired["words"]] == Path(script).read_text("utf-8").split()
    assert paired["captions"] == "講演 b.txt"
    assert "from 講演 b.txt" in cli("talks/день 2", "--model", "./no such model").stdout
    named = json.loads(cli(example, "--transcript", "talks/a.srt", "--model", "./none", "-f", "json").stdout)
    assert named["source"].endswith(".opus") and len(named["words"]) == len(talk())
    assert any(word["tone"] for word in named["words"])


def test_standard_input_in_and_utf_8_out_whatever_the_code_page(command):
    def run(content):
        settings = os.environ | {"PYTHONIOENCODING": "cp1252"}
        return subprocess.run([*command, "transcribe", "-"], input=content, capture_output=True, env=settings)

    assert run("太阳帆 sail".encode("utf-16")).stdout == "太阳帆 sail\n".encode()
    assert run(b'{"a": 1}').stderr.startswith(b"earmark: stdin: JSON of an unknown shape")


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


@pytest.mark.parametrize("terminal", [True, False])
def test_the_progress_bar_shows_on_a_terminal_only(monkeypatch, terminal):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setenv("TERM", "xterm")
    bar = ProgressBar(["a.mp3", "[b]\x07.mp3"], [1, 3])
    bar.update(0, 1.0)
    bar.update(1, 1 / 3)
    bar.close()
    shown = screen.getvalue()
    assert all(part in shown for part in ("2/2 [b]\ufffd.mp3", "50%", "left")) if terminal else shown == ""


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


@pytest.mark.parametrize(
    "subcommand",
    [
        [],
        ["transcribe"],
        ["index", "--library", "library.sqlite"],
        ["background", "build", "-o", "corpus.background"],
        ["evaluate", "keyphrases"],
    ],
)
def test_a_run_ends_with_a_count_of_what_was_skipped_and_can_list_it(cli, subcommand):
    if "evaluate" in subcommand:
        for talk_file in list(Path("talks").rglob("*.*")):
            talk_file.with_suffix(".key").write_text("solar sail")
    Path("talks/slides.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(99))
    Path("talks/.drafts").mkdir()
    listed = cli(*subcommand, "talks", "--list-skipped")
    assert [line.rpartition(os.sep)[2] for line in listed.stdout.splitlines()] == [
        ".drafts: is hidden",
        "slides.png: is not sound, plain text or a Word file",
    ]
    assert os.listdir() == ["talks"]  # noqa: PTH208
    done = cli(*subcommand, "talks")
    assert done.returncode == 0
    assert done.stderr.endswith("skipped 1 file and 1 folder; add --list-skipped to see which, and why\n")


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


def test_help_loads_nothing_heavy():
    script = (
        "import sys, contextlib; from earmark.cli import main\n"
        "for command in ([], ['index'], ['serve']):\n"
        "    with contextlib.suppress(SystemExit): main([*command, '--help'])\n"
        "sys.exit(bool({'numpy', 'chardet', 'earmark.transcripts'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", script], stdout=subprocess.DEVNULL).returncode == 0


def test_a_language_is_known_by_its_name_or_refused(cli):
    shutil.copy("talks/a.srt", "-a.srt")
    assert json.loads(cli("-f", "json", "--language", "English", "--", "-a.srt").stdout)["language"] == "en"
    done = cli("talks/a.srt", "--language", "Klingon")
    assert done.returncode == 2 and "a code such as" in done.stderr
