import json
import subprocess
import sys

import pytest
from library.shelf import wait_for
from library.tampering import original  # noqa: F401

from earmark import Library


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "library.sqlite")


@pytest.fixture
def archive(tmp_path):
    folder = tmp_path.resolve() / "archive"
    folder.mkdir()
    return folder


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two workers on loopback; gives its address and the workers' processes."""
    processes = []

    def start(*words):
        options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *words, *options]
        processes.append(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))

    try:
        card = tmp_path / "scheduler.json"
        start("scheduler", "--port", "0", "--scheduler-file", card)
        wait_for(lambda: card.exists() and card.read_text().endswith("}"))
        address = json.loads(card.read_text())["address"]
        for _ in range(2):
            start("worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path)
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()
