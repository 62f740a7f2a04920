"""What `--filter auto` costs, in processor time: python benchmarks/misheard_speed.py RECORDING..."""

import sys
import time

import earmark
from earmark.core.edits import heard_words


def cost(sources: list, **options: object) -> float:
    started = time.process_time()
    list(earmark.extract_many(sources, **options))
    return time.process_time() - started


def added_by_the_filter(sources: list) -> float:
    return cost(sources, intonation=False) - cost(sources, intonation=False, filter="none")


paths = sys.argv[1:]
results = list(earmark.extract_many(paths))  # This loads the models, and caches the words.
whole, spent = cost(paths, cache=False), added_by_the_filter(paths)
halves = sum(result.duration for result in results) / 30
print(f"main job {whole:.1f} core-seconds")
print(f"the filter {spent:.2f}: {spent / (whole - spent):.1%} more, {spent / halves:.4f} for each 30 s")

words = tuple(word for result in results for word in heard_words(result.transcript))
for hours in (1, 10):
    transcript = earmark.Transcript((words * (9000 * hours // len(words) + 1))[: 9000 * hours], "en")
    print(f"{hours} h of text: {1000 * added_by_the_filter([transcript]):.0f} ms")
