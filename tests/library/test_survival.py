"""Kills, of the writer and of a cluster's worker, change nothing in the library that comes out."""

import random
import subprocess
import time

import distributed
import pytest
from library.shelf import contents, sources, wait_for, write_talks

from earmark import Library

TALKS = 160


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    """An archive, and what one undisturbed local run makes of it."""
    folder = tmp_path_factory.mktemp("clean")
    write_talks(folder / "archive", TALKS)
    assert len(Library(folder / "library.sqlite").index(folder / "archive").added) == TALKS
    return folder / "archive", contents(folder / "library.sqlite")


def test_twenty_kills_and_a_resume_give_the_same_library(clean, library, command):
    archive, expected = clean
    index = [*command, "index", archive, "--library", library.path]
    draw = random.Random(9)
    kept = set()
    for kill in range(20):
        with subprocess.Popen([*index, "--threads", "1"], stderr=subprocess.DEVNULL) as run:
            if kill % 4 == 0:
                # While the file is made, the plan drawn up or the worker started.
                wait_for(library.path.exists)
                time.sleep(draw.uniform(0, 0.05 * kill))
            else:
                goal = len(kept) + draw.randint(1, 3)
                wait_for(lambda: run.poll() is not None or library.totals().recordings >= goal)  # noqa: B023
                time.sleep(draw.uniform(0, 0.01))
            assert run.poll() is None
            finished = set(sources(library)) if kill else set()
            run.kill()
        kept = set(sources(library))
        assert finished <= kept
    assert 15 <= len(kept) < TALKS
    resumed = subprocess.run(index, capture_output=True, text=True, check=True)
    assert f"{TALKS - len(kept)} added, {len(kept)} unchanged" in resumed.stderr
    assert contents(library.path) == expected


def test_a_cluster_that_loses_a_worker_gives_the_same_library(clean, library, cluster):
    archive, expected = clean
    address, (_, doomed, _) = cluster
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2)

        def kill_midway(_, report):
            if len(report.added) == TALKS // 3:
                doomed.kill()

        report = library.index(archive, scheduler=address, progress=kill_midway)
        assert len(client.nthreads()) == 1
    assert (len(report.added), report.failed) == (TALKS, [])
    assert contents(library.path) == expected


def test_a_cluster_builds_the_same_background_as_local_cores(clean, cluster, cli, tmp_path):
    archive, _ = clean
    for name, where in (("local", ()), ("cluster", ("--scheduler", cluster[0]))):
        assert cli("background", "build", archive, "--output", tmp_path / name, *where).returncode == 0
    assert (tmp_path / "local").read_bytes() == (tmp_path / "cluster").read_bytes()
