"""Time `earmark background build`, with the peak memory of all its processes, then loading and lookups.

python benchmarks/coherence_background.py DATA [--copies 10]
"""

import resource
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from shutil import copyfile

import psutil

from earmark.coherence import load_background


def build(corpus: Path, output: Path) -> None:
    started, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "earmark", "background", "build", corpus, "-o", output])
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(
                peak, sum(one.memory_info().rss for one in [process, *process.children(recursive=True)])
            )
        time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, "earmark background build")
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"build: {time.perf_counter() - started:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} s of CPU")
    print(f"peak memory: {peak / 1e9:.2f} GB; file: {output.stat().st_size / 1e6:.1f} MB")


def look_up(path: Path) -> None:
    started = time.process_time()
    background = load_background(path)
    background.pmi(["river"], ["war"])
    print(f"load and first lookup: {1000 * (time.process_time() - started):.1f} ms")
    started = time.process_time()
    words = list(background.spellings)[100:6100:2]
    print(f"list of spellings: {1000 * (time.process_time() - started):.0f} ms")
    for state in ("new", "seen before"):
        started = time.process_time()
        background.pmi(words[::60], words)
        print(f"PMI of 50 by 3,000 words, {state}: {1000 * (time.process_time() - started):.1f} ms")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--copies", type=int, default=1, help="read the corpus this many times over")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        corpus = Path(name, "corpus")
        corpus.mkdir()
        for copy in range(arguments.copies):
            for file in (arguments.data / "corpus").iterdir():
                copyfile(file, corpus / f"{copy}-{file.name}")
        output = Path(name, "model")
        build(corpus, output)
        look_up(output)


if __name__ == "__main__":
    main()
