"""Time a large library: searches, idle and during indexing, and a re-index with nothing changed.

    python benchmarks/library_search.py DATA WORK [--hours 5000]

The first run cuts DATA/corpus into hour-long WebVTT files in WORK and fills a library through the storage
layer. Their keyphrases are just their commonest words and pairs, because ranking is not what is timed here.
Later runs use the same library again.
"""

import argparse
import random
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from earmark import Keyphrase, Library, Mention, Result, Transcript, Word
from earmark.core.clock import timestamp
from earmark.library import store
from earmark.library.database import transaction, writing
from earmark.library.rows import Rows, make_rows
from earmark.library.sources import Source
from earmark.library.weights import reweigh
from earmark.system.files import read_json_lines
from earmark.text import language_for
from earmark.workers import run_tasks

WORD_SECONDS = 0.4
HOUR_WORDS = 9000
CUE_WORDS = 12
FOLDER_HOURS = 100
ARRIVING_HOURS = 60
QUERIES_OF_A_KIND = 100
STOP_WORDS = language_for("en").stop_words
CUES = [
    f"{timestamp(first * WORD_SECONDS)} --> {timestamp((first + CUE_WORDS) * WORD_SECONDS)}"
    for first in range(0, HOUR_WORDS, CUE_WORDS)
]


def hours_of(corpus: Path) -> Iterator[list[str]]:
    lines = chain.from_iterable(map(read_json_lines, sorted(corpus.glob("*.jsonl*"))))
    words = chain.from_iterable(line["text"].replace("<", " ").replace(">", " ").split() for line in lines)
    while len(hour := list(islice(words, HOUR_WORDS))) == HOUR_WORDS:
        yield hour


def write_captions(path: Path, words: list[str]) -> None:
    cues = (f"{cue}\n{' '.join(words[n * CUE_WORDS : (n + 1) * CUE_WORDS])}\n" for n, cue in enumerate(CUES))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("WEBVTT\n\n" + "\n".join(cues), encoding="utf-8")


def commonest_phrases(texts: list[str], words: tuple[Word, ...]) -> tuple[Keyphrase, ...]:
    spans = defaultdict(list)
    before = None
    for index, text in enumerate(map(str.lower, texts)):
        content = len(text) > 3 and text.isalpha() and text not in STOP_WORDS
        if content:
            spans[text].append((index, index + 1))
            if before:
                spans[f"{before} {text}"].append((index - 1, index + 1))
        before = text if content else None
    best = sorted(spans, key=lambda text: -len(spans[text]) * (4 if " " in text else 1))[:20]
    return tuple(
        Keyphrase(
            text,
            0.9**rank,
            tuple(Mention(text, words[a].start, words[b - 1].end, (a, b)) for a, b in spans[text]),
        )
        for rank, text in enumerate(best, 1)
    )


def make_hour(task: tuple[Path, list[str]]) -> tuple[store.Stored, Rows]:
    path, texts = task
    write_captions(path, texts)
    words = tuple(Word(text, n * WORD_SECONDS, (n + 1) * WORD_SECONDS) for n, text in enumerate(texts))
    result = Result(Transcript(words, "en", HOUR_WORDS * WORD_SECONDS), commonest_phrases(texts, words))
    source = Source(path, has_media=False, transcript=path)
    return store.Stored(source, source.stamp(), source.digest(), {}), make_rows(result)


def fill(library: Library, corpus: Path, work: Path, hours: int, processes: int | None) -> None:
    texts = hours_of(corpus)
    tasks = (
        (work / "archive" / f"shelf-{number // FOLDER_HOURS:02}" / f"hour-{number:04}.vtt", words)
        for number, words in enumerate(islice(texts, hours))
    )
    with writing(library.path, create=True) as db:
        for _, outcome in run_tasks(make_hour, tasks, processes=processes):
            if isinstance(outcome, Exception):
                raise outcome
            with transaction(db):
                store.save(db, *outcome)
        with transaction(db):
            reweigh(db)
    for number, words in enumerate(islice(texts, ARRIVING_HOURS)):
        write_captions(work / "arriving" / f"hour-{number:04}.vtt", words)


def make_queries(library: Library, archive: Path, seed: int) -> list[tuple[str, str]]:
    """Words are drawn from running text, so the common ones, which cost most, come up most."""
    draw = random.Random(seed)
    files = sorted(archive.rglob("*.vtt"))
    lines = [
        line.split()
        for file in draw.choices(files, k=100)
        for line in file.read_text(encoding="utf-8").splitlines()[3::3]
    ]
    content = [word for line in lines for word in line if word.isalpha() and word.lower() not in STOP_WORDS]
    long = [word for word in content if len(word) > 5]
    phrases = library.phrases(limit=5000)

    def span() -> str:
        first = draw.randrange(CUE_WORDS - 5)
        return " ".join(draw.choice(lines)[first : first + draw.randint(2, 5)])

    def typo() -> str:
        word = draw.choice(long)
        at = draw.randrange(len(word))
        return word[:at] + draw.choice("aeioustn") + word[at + 1 :]

    kinds: dict[str, Callable[[], str]] = {
        "keyphrase": lambda: draw.choice(phrases).text,
        "one word": lambda: draw.choice(content),
        "spoken span": span,
        "unrelated words": lambda: " ".join(draw.choices(content, k=draw.randint(2, 3))),
        "misspelling": typo,
        "question": lambda: f"where do they talk about {draw.choice(phrases).text}?",
    }
    queries = [(kind, make()) for kind, make in kinds.items() for _ in range(QUERIES_OF_A_KIND)]
    draw.shuffle(queries)
    return queries


def time_searches(library: Library, queries: Iterator[tuple[str, str]], title: str) -> None:
    times: dict[str, list[tuple[float, float, bool]]] = defaultdict(list)
    for kind, query in queries:
        start, cpu = time.perf_counter(), time.thread_time()
        hits = library.search(query)
        times[kind].append((time.perf_counter() - start, time.thread_time() - cpu, bool(hits)))
    print(f"\n{title:<18}queries  found  median ms  95% ms  worst ms  95% CPU ms")
    for kind, rows in [*sorted(times.items()), ("all", list(chain(*times.values())))]:
        wall, cpu, found = np.array(rows).T
        median, high, worst = np.percentile(1000 * wall, [50, 95, 100])
        print(
            f"  {kind:<16}{len(rows):>7}{found.mean():>7.0%}{median:>11.1f}{high:>8.1f}{worst:>10.1f}"
            f"{np.percentile(1000 * cpu, 95):>12.1f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--hours", type=int, default=5000)
    parser.add_argument("--processes", type=int, help="for the filling")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    library = Library(work / "library.sqlite")
    if not (work / "arriving").exists():
        shutil.rmtree(work / "archive", ignore_errors=True)
        fill(library, arguments.data / "corpus", work, arguments.hours, arguments.processes)
    totals, size = library.totals(), library.path.stat().st_size
    print(f"{totals.duration / 3600:,.0f} hours, {totals.words:,} words, {size / 1e9:.2f} GB")

    def command(*words: str | Path) -> list[str | Path]:
        return [sys.executable, "-m", "earmark", *words, "--library", library.path]

    for title, words in (
        ("re-index", ("index", work / "archive")),
        ("one search", ("search", "solar power")),
    ):
        start = time.perf_counter()
        subprocess.run(command(*words), check=True, stdout=subprocess.DEVNULL)
        print(f"{title}, as a whole process: {time.perf_counter() - start:.2f} s")

    time_searches(library, iter(make_queries(library, work / "archive", arguments.seed)), "idle")
    queries = make_queries(library, work / "archive", arguments.seed + 1)
    start = time.perf_counter()
    with subprocess.Popen(command("index", work / "arriving", "--force")) as indexer:
        while library.totals().recordings == totals.recordings and indexer.poll() is None:
            time.sleep(0.05)
        time_searches(library, (query for query in queries if indexer.poll() is None), "while indexing")
    print(f"indexing {ARRIVING_HOURS} more hours meanwhile: {time.perf_counter() - start:.1f} s")
    library.remove(work / "arriving")


if __name__ == "__main__":
    main()
