"""A program that follows the manual of commit 5a975d2 keeps working."""

import inspect
import re
import shutil
import tomllib
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest

import earmark

MANUAL = Path(__file__).parent / "manual"
FLAGS = tomllib.loads((MANUAL / "flags.toml").read_text(encoding="utf-8"))
NAMES = tomllib.loads((MANUAL / "names.toml").read_text(encoding="utf-8"))
_, *PAGES = (MANUAL / "examples.md").read_text(encoding="utf-8").split("\n## ")
FORMATS = """table json csv markdown html txt srt vtt ctm textgrid audacity ffmetadata chapters-vtt
    chapters-json chapters-youtube"""


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.split()[0])
def test_its_examples_run(page, example, tmp_path, monkeypatch):
    shutil.copytree(example.parent, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    blocks, names = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL), {}
    assert blocks
    for block in blocks:
        exec(block, names)


@pytest.mark.parametrize("module", NAMES)
def test_its_names_are_where_they_were(module):
    for call, members in NAMES[module].items():
        name, bracket, arguments = call.partition("(")
        thing = reduce(getattr, name.split("."), import_module(module))
        signature = inspect.signature(thing)
        assert set(members.split()) <= {*signature.parameters, *dir(thing)}, call
        if bracket:
            signature.bind(*re.findall(r"\w+", arguments), **dict.fromkeys(members.split()))


def test_its_errors_are_caught_as_before():
    for error, built_in in (
        (earmark.InputError, ValueError),
        (earmark.OptionError, ValueError),
        (earmark.ModelError, RuntimeError),
        (earmark.OutputError, OSError),
    ):
        assert issubclass(error, built_in) and issubclass(error, earmark.EarmarkError)


@pytest.mark.parametrize("command_line", FLAGS)
def test_its_commands_take_their_flags(cli, command_line):
    shown = cli(*command_line.split()[1:], "--help")
    assert shown.stdout.startswith(f"usage: {command_line}")
    listed = re.findall(r"(?:^  |, )(--?[a-z][a-z-]*)", shown.stdout, re.MULTILINE)
    assert set(FLAGS[command_line].split()) <= set(listed)


@pytest.mark.parametrize("format", FORMATS.split())
def test_its_formats_are_written(cli, format):
    run = cli(Path(__file__).parent / "stored" / "archive" / "bees.vtt", "--format", format)
    assert (run.returncode, bool(run.stdout.strip())) == (0, True)
