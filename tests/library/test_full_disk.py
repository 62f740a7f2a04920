"""Removing from a library on a real disk that has no room left."""

import shutil
import subprocess
import sys

import pytest
from library.shelf import write_talks

from earmark import Library

MOUNTED = 'mount -t tmpfs -o size=2m small "$0" && exec "$@"'
REMOVING = """
import contextlib, os, shutil, sys
from earmark import Library

original, disk, archive = sys.argv[1:]
library = Library(shutil.copy(original, disk))
library.rename(1, "The first")
for remove in (lambda: library.discard(1), lambda: library.remove(archive)):
    with contextlib.suppress(OSError), open(os.path.join(disk, "filler"), "ab") as filler:
        filler.write(bytes(2**21))
    assert not shutil.disk_usage(disk).free
    remove()
    print(library.totals().recordings, len(library.phrases(limit=1)))
"""


def test_items_can_be_removed_each_time_that_the_disk_is_full(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    on_small_disk = ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNTED, disk]
    if not shutil.which("unshare") or subprocess.run([*on_small_disk, "true"], check=False).returncode:
        pytest.skip("needs user namespaces")
    write_talks(archive := tmp_path / "archive", 6)
    library = Library(tmp_path / "library.sqlite")
    library.index(archive, threads=1)
    command = [*on_small_disk, sys.executable, "-c", REMOVING, library.path, disk, archive]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.stderr, done.stdout) == ("", "5 1\n0 0\n")
