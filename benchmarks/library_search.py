"""Time a large library: searches, idle and during indexing, and a re-index with nothing changed.

    python benchmarks/library_search.py DATA WORK [--hours 5000]

The first run cuts hour-long WebVTT files from all parts of DATA/corpus into WORK, and fills a library
through the storage layer, with each of them twenty times. Ranking and encoding are not what is timed, so
their keyphrases are just their commonest words and pairs, and their vectors are those of ten hours, turned
at random for each copy. Later runs use the same library again.
"""

import argparse
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from earmark import Keyphrase, Library, Mention, Result, Section, Transcript, Word
from earmark.core.clock import timestamp
from earmark.core.meanings import Meanings
from earmark.library import store
from earmark.library.database import transaction, writing
from earmark.library.rows import Rows, make_rows
from earmark.library.sources import Source
from earmark.library.terms import DERIVED
from earmark.library.vectors import vector_rows
from earmark.library.weights import reweigh
from earmark.system.cores import tune_process
from earmark.system.files import read_json_lines
from earmark.text import TextView, language_for
from earmark.text.arrays import unit_vectors
from earmark.text.meanings import meanings_of

WORD_SECONDS = 0.4
HOUR_WORDS = 9000
CUE_WORDS = 12
TURN_WORDS = 120
SECTION_WORDS = 500
COPIES = 20
READ_HOURS = 10
ARRIVING_HOURS = 10
NEW_TABLES = ("paragraphs", "meanings", "labels", "outlines", "checksums", "correct")
LATECOMER = """People use water in many ways. People use water to drink, to wash and to cook. Farmers use
most of the world's water, and people in cities use less water than people think.
A family uses water all day."""
LATE_QUERIES = ("water", "people water", "how do people use water?")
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


def result_of(texts: list[str]) -> Result:
    words = tuple(
        Word(text, n * WORD_SECONDS, (n + 1) * WORD_SECONDS, speaker=f"Speaker {n // TURN_WORDS % 3 + 1}")
        for n, text in enumerate(texts)
    )
    phrases = commonest_phrases(texts, words)
    sections = tuple(
        Section(None, None, phrase.text, (), (first, first + SECTION_WORDS))
        for first, phrase in zip(range(0, HOUR_WORDS, SECTION_WORDS), phrases, strict=False)
    )
    return Result(Transcript(words, "en", HOUR_WORDS * WORD_SECONDS), phrases, sections=sections)


def perturbed(real: Meanings, draw: np.random.Generator) -> Meanings:
    """Each vector is turned by some 45 degrees."""

    def turned(vectors: np.ndarray) -> np.ndarray:
        noise = draw.random(vectors.shape, np.float32) - 0.5
        return unit_vectors(vectors + unit_vectors(noise))

    return replace(real, passages=turned(real.passages), sentences=turned(real.sentences))


def keep(db: sqlite3.Connection, path: Path, rows: Rows, meanings: Meanings) -> None:
    source = Source(path, has_media=False, transcript=path)
    with transaction(db):
        store.save(db, store.Stored(source, source.stamp(), source.digest(), {}), rows, vector_rows(meanings))


def fill(library: Library, corpus: Path, work: Path, hours: int) -> None:
    everything = hours_of(corpus)
    distinct = list(islice(everything, 0, hours, COPIES))
    real = [
        meanings_of(TextView(result_of(texts).transcript))
        for texts in distinct[:: -(-len(distinct) // READ_HOURS)]
    ]
    draw = np.random.default_rng(0)
    with writing(library.path, create=True) as db:
        for number, texts in enumerate(distinct):
            rows = make_rows(result_of(texts))
            paths = [
                work / "archive" / f"shelf-{copy:02}" / f"hour-{number:04}.vtt" for copy in range(COPIES)
            ]
            write_captions(paths[0], texts)
            for path in paths:
                if not path.exists():
                    path.parent.mkdir(exist_ok=True)
                    path.hardlink_to(paths[0])
                keep(db, path, rows, perturbed(real[number % len(real)], draw))
        with transaction(db):
            reweigh(db)
    for number, words in enumerate(islice(everything, ARRIVING_HOURS)):
        write_captions(work / "arriving" / f"hour-{number:04}.vtt", words)


def check_latecomer(library: Library, work: Path) -> None:
    """The best passage for some common words must come first, though it is indexed last and lies last."""
    path = work / "zenith.txt"
    path.write_text(LATECOMER, encoding="utf-8")
    library.index(path)
    for query in LATE_QUERIES:
        sources = [hit.source for hit in library.search(query, limit=1000)]
        place = sources.index(str(path)) + 1 if str(path) in sources else None
        print(f"the recording that was indexed last, for {query!r}: hit {place} of {len(sources):,}")
    library.remove(path)


def growth(library: Library) -> float:
    """How much larger the file is than one with only what format 1 has."""
    with closing(sqlite3.connect(library.path)) as db:
        sizes = dict(db.execute("SELECT name, pgsize FROM dbstat WHERE aggregate = TRUE"))
        sample = db.execute("SELECT terms, words, times FROM passages WHERE rowid % 50 = 7").fetchall()
        results = [
            packed for (packed,) in db.execute("SELECT json_zlib FROM results WHERE recording % 50 = 1")
        ]

    def indexed(rows: list[tuple[str, str, bytes]]) -> int:
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("CREATE VIRTUAL TABLE t USING fts5(a, b UNINDEXED, c UNINDEXED, tokenize = ascii)")
            db.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
            return db.execute("PRAGMA page_count").fetchone()[0]

    # The passages' index has also gained lemmas, whose share is found on a sample.
    stems = [
        (" ".join(term for term in terms.split() if DERIVED not in term), *rest) for terms, *rest in sample
    ]
    passages = sum(size for name, size in sizes.items() if name.startswith("passages"))
    added = sum(size for name, size in sizes.items() if name.startswith(NEW_TABLES))
    added += passages * (1 - indexed(stems) / indexed(sample))
    # Format 1 packed its results less tightly.
    looser = sum(len(zlib.compress(zlib.decompress(packed), 3)) for packed in results) / sum(
        map(len, results)
    )
    added -= sizes["results"] * (looser - 1)
    return added / (sum(sizes.values()) - added)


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
        "question": lambda: f"what did they say about {' '.join(draw.choice(lines))}?",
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
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    tune_process()
    work = arguments.work.resolve()
    library = Library(work / "library.sqlite")
    if not (work / "arriving").exists():
        shutil.rmtree(work / "archive", ignore_errors=True)
        fill(library, arguments.data / "corpus", work, arguments.hours)
    totals, size = library.totals(), library.path.stat().st_size
    print(f"{totals.duration / 3600:,.0f} hours, {totals.words:,} words, {size / 1e9:.2f} GB")
    print(f"{growth(library):.1%} larger than format 1")

    def command(*words: str | Path) -> list[str | Path]:
        return [sys.executable, "-m", "earmark", *words, "--library", library.path]

    for title, words in (
        ("re-index", ("index", work / "archive")),
        ("one search", ("search", "solar power")),
        ("one question", ("search", "why did the peopel of the first cities use so much water?")),
    ):
        start, before = time.perf_counter(), sum(os.times()[2:4])
        subprocess.run(command(*words), check=True, stdout=subprocess.DEVNULL)
        wall, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - before
        print(f"{title}, as a whole process: {wall:.2f} s, {cpu:.2f} s of CPU")
    check_latecomer(library, work)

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
