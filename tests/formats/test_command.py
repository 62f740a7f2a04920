import csv
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from formats.running import listing, posix_only
from formats.talk import saved, srt, talk

from earmark.cli.console import ProgressBar

pytestmark = pytest.mark.usefixtures("talks")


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
