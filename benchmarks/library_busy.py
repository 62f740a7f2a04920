"""Whether indexing gets its share of a core on which another program is busy. For Linux.

python benchmarks/library_busy.py DATA
"""

import os
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from library_search import hours_of, write_captions

HOURS = 3


def main() -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    with TemporaryDirectory() as name:
        for number, words in enumerate(islice(hours_of(Path(sys.argv[1]) / "corpus"), HOURS)):
            write_captions(Path(name, "archive", f"{number}.vtt"), words)
        index = ["-m", "earmark", "index", Path(name, "archive"), "--library", Path(name, "library.sqlite")]
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as rival:
            try:
                start = time.perf_counter()
                subprocess.run([sys.executable, *index], check=True)
                wall, own = time.perf_counter() - start, sum(os.times()[2:4])
                theirs = sum(psutil.Process(rival.pid).cpu_times()[:2])
            finally:
                rival.kill()
    print(f"in {wall:.1f} s, indexing had {own:.1f} s of the core and its rival {theirs:.1f} s")


if __name__ == "__main__":
    main()
