"""Texts for the benchmarks of sections, and ways to join them into one recording."""

import random
import re
from collections import defaultdict
from itertools import accumulate, islice
from pathlib import Path

from earmark.core.records import Transcript, Word
from earmark.system.files import read_json_lines

SECONDS_A_WORD = 0.4
FEWEST_WORDS, MOST_WORDS = 600, 1650
"""Four and eleven minutes."""

STOCK = re.compile(
    r"public radio|\bh[pb]r\b|today's show|hosted by|the summary is|flag\b|hosting|honest ?host|reserve q"
    r"|this show|creative commons|licen[sc]e|archive\.org|sponsor|contribut|for listening|\bbye|goodbye"
    r"|\bhello\b|\bwelcom|signing off",
    re.IGNORECASE,
)
STOCK_LINES = 16


def without_stock_lines(text: str) -> list[str]:
    """The words between a podcast's last stock opening line and its first stock closing one."""
    lines = [line for line in text.splitlines() if re.search(r"\w", line)]
    stock = [number for number, line in enumerate(lines) if STOCK.search(line)]
    first = max((number + 1 for number in stock if number < STOCK_LINES), default=0)
    stop = min((number for number in stock if number >= len(lines) - STOCK_LINES), default=len(lines))
    return " ".join(lines[first:stop]).split()


def cut_to_length(texts: list[list[str]]) -> list[list[str]]:
    """Short texts are dropped; long ones stop at the end of a sentence, if they have any."""
    generator = random.Random(0)
    kept = []
    for words in texts:
        if len(words) > MOST_WORDS:
            limit = generator.randint(FEWEST_WORDS + 60, MOST_WORDS)
            ends = (at for at in range(limit, limit - 60, -1) if words[at - 1].endswith((".", "?")))
            words = words[: next(ends, limit)]
        if len(words) >= FEWEST_WORDS:
            kept.append(words)
    return kept


def held_out_pools(data: Path) -> dict[str, list[list[str]]]:
    spoken = read_json_lines(data / "keyphrases/spoken.jsonl.xz")
    podcasts = cut_to_length([without_stock_lines(row["text"]) for row in spoken if row["set"] == "hpr"])
    # One part each of the story and the talks that come in several, since the parts are related.
    scripts = [path for path in sorted(data.glob("recordings-reference/*.txt")) if path.stem[-1] not in "23"]
    mixed = [path.read_text(encoding="utf-8").split() for path in scripts]
    for name, sources in (("articles-sphinx-clean", 16), ("earnings-google", 5), ("meetings", 1)):
        stories = defaultdict(list)
        for row in read_json_lines(data / f"recognition-errors/{name}.jsonl.xz"):
            stories[row["source"]].append(row["hypothesis"])
        # The first story of a call or meeting is its stock opening.
        mixed += [" ".join(parts[1:]).split() for parts in islice(stories.values(), sources)]
    return {
        "podcasts": podcasts,
        "podcasts, no capitals or punctuation": [
            re.sub(r"[^\w\s']", " ", " ".join(words)).lower().split() for words in podcasts
        ],
        "talks, readings, calls, a meeting": cut_to_length(mixed),
    }


def foreign_pools(data: Path) -> dict[str, list[list[str]]]:
    """News stories of a minute and a half or more, by language."""
    files = {"fr": "wikinews-fr", "pt": "broadcast-news-pt"}
    rows = {code: read_json_lines(data / f"keyphrases/{name}.jsonl.xz") for code, name in files.items()}
    return {code: [words for row in rows[code] if len(words := row["text"].split()) >= 225] for code in rows}


def joined(texts: list[list[str]], language: str = "en") -> tuple[Transcript, list[int]]:
    """One evenly timed transcript with no pause anywhere, and the word at which each join falls."""
    spoken = (text for words in texts for text in words)
    words = tuple(
        Word(text, at * SECONDS_A_WORD, (at + 1) * SECONDS_A_WORD) for at, text in enumerate(spoken)
    )
    return Transcript(words, language), list(accumulate(map(len, texts[:-1])))
