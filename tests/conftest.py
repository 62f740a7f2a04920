import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import earmark  # noqa: F401  (turns telemetry off before any test imports ONNX Runtime)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real speech and labels, which is not part of the repository."""
    folder = os.environ.get("EARMARK_TEST_DATA")
    if not folder:
        pytest.skip("EARMARK_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def example():
    """A minute of synthetic speech about solar sails. Its script is beside it as solar-sail-script.txt."""
    return Path(__file__).parent.parent / "examples" / "solar-sail.opus"


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """Keep tests away from the developer's own cache and library."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EARMARK_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("EARMARK_LIBRARY", str(tmp_path_factory.mktemp("data") / "library.sqlite"))
        yield


@pytest.fixture
def cli(capsys):
    """Run the command in this process; gives its exit status, output and messages."""
    from earmark.cli import main

    def run(*arguments):
        words = [str(argument) for argument in arguments]
        try:
            status = main(words)
        except SystemExit as stop:
            status = stop.code
        return subprocess.CompletedProcess(words, status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def command():
    """The words that start the command as a process of its own."""
    return [sys.executable, "-m", "earmark"]
