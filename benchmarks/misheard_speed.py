"""What `--filter auto` costs, in processor time: python benchmarks/misheard_speed.py RECORDING..."""

import sys
import time
from dataclasses import replace

import earmark
from earmark import misheard
from earmark.phrases import hybrid
from earmark.recognition.whisper import load_whisper

spent = 0.0
review = misheard.review


def timed_review(transcript, rank, *arguments, **options):
    """All but the first ranking, which every filter needs."""
    global spent
    first = rank(transcript)
    started = time.process_time()
    outcome = review(
        transcript, lambda words: first if words is transcript else rank(words), *arguments, **options
    )
    spent += time.process_time() - started
    return outcome


misheard.review = timed_review
load_whisper(earmark.Options.model)
started = time.process_time()
results = list(earmark.extract_many(sys.argv[1:], cache=False))
whole, halves = time.process_time() - started, sum(result.duration for result in results) / 30
print(f"main job {whole:.1f} core-seconds; one by one, with the words cached:")
for path in sys.argv[1:]:
    earmark.transcribe(path)
spent = 0.0
for path in sys.argv[1:]:
    earmark.extract(path, intonation=False)
print(f"the filter {spent:.2f}: {spent / (whole - spent):.1%} more, {spent / halves:.4f} for each 30 s")

words = tuple(replace(word, heard=None) for result in results for word in result.words)
for hours in (1, 10):
    transcript = earmark.Transcript((words * (9000 * hours // len(words) + 1))[: 9000 * hours], "en")
    ranked = hybrid.rank(transcript, 225 * hours)
    started = time.process_time()
    review(transcript, lambda _, ranked=ranked: ranked)
    print(f"{hours} h of text, less ranking: {1000 * (time.process_time() - started):.0f} ms")
