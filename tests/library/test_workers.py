import os
import subprocess
import sys
import time
from itertools import count

import psutil
import pytest
from library.shelf import wait_for

from earmark import InputError, OptionError
from earmark.workers import WorkerCrashError, report_progress, run_tasks


def test_errors_and_crashes_cost_only_their_own_task():
    class Awkward(Exception):
        def __init__(self, one, other):
            super().__init__(one + other)

    def square(number):
        if number == 2:
            os._exit(9)
        if number == 3:
            raise InputError("three")
        if number == 4:
            raise Awkward("fo", "ur")
        return number**2

    outcomes = dict(run_tasks(square, range(7), processes=2))
    assert isinstance(outcomes.pop(2), WorkerCrashError)
    assert isinstance(outcomes.pop(3), InputError)
    assert "four" in str(outcomes.pop(4))
    assert outcomes == {0: 0, 1: 1, 5: 25, 6: 36}


def test_a_task_whose_worker_dies_once_is_finished_by_another(tmp_path):
    def die_once(mark):
        if not mark.exists():
            mark.touch()
            os._exit(1)
        return "finished"

    assert list(run_tasks(die_once, [tmp_path / "mark"])) == [(tmp_path / "mark", "finished")]


def test_tasks_are_drawn_as_needed_and_closing_stops_the_workers():
    tasks = count()
    outcomes = run_tasks(lambda _: os.getpid(), tasks, processes=2)
    _, worker = next(outcomes)
    outcomes.close()
    assert next(tasks) == 3
    assert worker != os.getpid()
    assert not psutil.pid_exists(worker)


def test_progress_reaches_the_parent():
    heard = []
    list(run_tasks(report_progress, [0.25, 0.5], processes=1, progress=lambda *news: heard.append(news)))
    assert heard == [(0.25, 0.25), (0.5, 0.5)]


def test_a_busy_worker_dies_with_its_parent(tmp_path):
    script = tmp_path / "unguarded.py"
    script.write_text(
        "import os, time\n"
        "from earmark.workers import run_tasks\n"
        "list(run_tasks(lambda _: print(os.getpid(), flush=True) or time.sleep(600), [1]))\n"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()

    def is_dead():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(is_dead, 30)


def test_a_cluster_gives_errors_as_outcomes_and_a_lost_scheduler_is_said_plainly(cluster):
    address, (scheduler, *_) = cluster
    outcomes = dict(run_tasks(lambda number: 6 // number, range(4), scheduler=address))
    assert isinstance(outcomes.pop(0), ZeroDivisionError)
    assert outcomes == {1: 6, 2: 3, 3: 2}

    running = run_tasks(time.sleep, [0, 600], scheduler=address)
    next(running)
    scheduler.kill()
    with pytest.raises(ConnectionError, match="lost the Dask scheduler"):
        next(running)


def test_a_malformed_scheduler_address_is_refused():
    with pytest.raises(OptionError, match="not a scheduler's address"):
        list(run_tasks(abs, [1], scheduler="carrier-pigeon://127.0.0.1"))


def test_workers_keep_the_priority_of_their_parent():
    [(_, priority)] = run_tasks(lambda _: psutil.Process().nice(), [0], processes=1)
    assert priority == psutil.Process().nice()
