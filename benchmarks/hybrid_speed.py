"""Time the hybrid's ranking against YAKE: python benchmarks/hybrid_speed.py DATA

Needs `pip install yake`.
"""

import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import yake

from earmark.phrases.hybrid import rank
from earmark.system import files
from earmark.transcripts import from_text

COLD_START = """
import time, numpy, earmark
started = time.process_time()
from earmark.phrases.hybrid import rank
rank(earmark.Transcript(tuple(map(earmark.Word, "solar sails ride on light".split()))), 10)
print(time.process_time() - started)
"""


def seconds(function, *arguments):
    started = time.process_time()
    function(*arguments)
    return time.process_time() - started


def main(data):
    podcasts = files.read_json_lines(data / "corpus" / "podcasts-1.jsonl.xz")
    words = " ".join(row["text"] for row in podcasts).split()
    rank(from_text(" ".join(words[-100:])), 10)
    print("| Words | Hybrid, s | YAKE, s | Share | Hybrid's peak, MB |\n| --- | --- | --- | --- | --- |")
    for size in (100, 9_000, 100_000):
        # Each run has a text of its own, so that none profits from the words cached by the last.
        texts = [" ".join(words[start : start + size]) for start in range(0, 3 * size, size)]
        depth = max(50, size // 40)
        ours = sorted(seconds(rank, from_text(text), depth) for text in texts)[1]
        theirs = sorted(seconds(yake.KeywordExtractor(top=10).extract_keywords, text) for text in texts)[1]
        tracemalloc.start()
        rank(from_text(texts[0]), depth)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"| {size:,} | {ours:.3f} | {theirs:.3f} | {ours / theirs:.0%} | {peak:.0f} |")
    starts = [float(subprocess.check_output([sys.executable, "-c", COLD_START])) for _ in range(5)]
    print(f"Cold start after NumPy: {sorted(starts)[2]:.3f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
