"""How the whole job grows with a transcript's length: python benchmarks/text_scale.py DATA_FOLDER [HOURS...]

Each length is a subtitle file made of different podcasts, run through `earmark FILE -o result.json`.
It needs Linux or macOS, which report a child's processor time and peak memory.
"""

import os
import subprocess
import sys
import tempfile
from itertools import chain, islice
from pathlib import Path

import pysubs2
from harness import EARMARK, print_heading, print_row

from earmark.system.files import read_json_lines

WORDS_AN_HOUR = 9_000
CUE_WORDS = 10


def write_subtitles(data, hours, path):
    episodes = chain.from_iterable(map(read_json_lines, sorted(data.glob("corpus/podcasts-*"))))
    words = (word for episode in episodes for word in episode["text"].split())
    cues = hours * WORDS_AN_HOUR // CUE_WORDS
    length = hours * 3_600_000 // cues
    subtitles = pysubs2.SSAFile()
    for cue in range(cues):
        text = " ".join(islice(words, CUE_WORDS))
        assert text, "the corpus is too short"
        subtitles.append(pysubs2.SSAEvent(start=cue * length, end=(cue + 1) * length - 100, text=text))
    subtitles.save(path)


def cost(command):
    """Processor seconds and peak megabytes."""
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main(data, lengths):
    print_heading("Hours", "CPU seconds", "Times the first", "Peak, MB")
    with tempfile.TemporaryDirectory() as folder:
        first = None
        for hours in lengths:
            source, output = Path(folder, f"{hours}.srt"), Path(folder, f"{hours}.json")
            write_subtitles(data, hours, source)
            seconds, megabytes = cost([*EARMARK, source, "-o", output])
            first = first or seconds
            print_row(hours, f"{seconds:.1f}", f"{seconds / first:.1f}", f"{megabytes:.0f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(hours) for hours in sys.argv[2:]] or [10, 100])
