"""Texts whose sections are known: talks, meetings and textbooks with people's headings, and joined texts."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice
from pathlib import Path
from typing import Literal

import numpy as np

from earmark.core.records import Transcript, Word
from earmark.system.files import read_json_lines
from recipes.topics import discussions, is_held_out

TRAINING_BOOKS = {"biology", "physics", "economics", "psychology"}
_TEXTS_A_JOIN, _PART = 6, 450
_STOCK_WORDS = 200
"""So much of each end of a podcast may be its stock opening or closing."""
_LONGEST_HEADING, _SHORTEST_PARAGRAPH, _SHORTEST_PART = 9, 25, 200


@dataclass(frozen=True)
class Divided:
    kind: str
    id: str
    transcript: Transcript
    borders: Sequence[int]
    """The first word of each section but the first."""
    headings: Sequence[str] = ()
    """One for each section, or "" where there is none. Joined texts have none at all."""


def training_texts(data: Path) -> Iterator[Divided]:
    """Some come without punctuation, instead or as well."""
    talks = list(discussed(data, "talks", held_out=False))
    books = list(textbooks(data, held_out=False))
    others = [
        *discussed(data, "meetings", held_out=False),
        *books[:: max(1, len(books) // 70)],
        *joins("podcasts", podcast_texts(data, 280)),
        *joins("news", news_texts(data, 72)),
    ]
    yield from talks
    yield from (without_marks(text) if number % 4 == 3 else text for number, text in enumerate(others))
    yield from map(without_marks, talks[::2])


def cut_text(kind: str, name: str, text: str, parts: int) -> Divided:
    """The opening of a text whose sections nobody marked, in parts of a few minutes."""
    words = text.split()[: parts * _PART]
    ends = [after for after, word in enumerate(words[:-_SHORTEST_PART], 1) if word.endswith((".", "?"))]
    borders = {end // _PART: end for end in reversed(ends) if end >= _PART}
    return replace(joined(kind, name, [words]), borders=sorted(borders.values()))


def discussed(data: Path, kind: Literal["talks", "meetings"], *, held_out: bool) -> Iterator[Divided]:
    for one in discussions(data, kind):
        if is_held_out(one.id) == held_out:
            marked = {one.turn_starts[part["turn"]]: part["title"] for part in one.record["sections"]}
            starts = sorted({0, *marked} - {len(one.transcript.words)})
            yield Divided(kind, one.id, one.transcript, starts[1:], [marked.get(at, "") for at in starts])


def textbooks(data: Path, *, held_out: bool) -> Iterator[Divided]:
    """Each lesson as if read aloud without its headings, which mark the borders."""
    for row in read_json_lines(data / "keyphrases" / "openstax.jsonl.xz"):
        if (row["id"].split("/")[0] in TRAINING_BOOKS) != held_out:
            headings, parts = _under_headings(row["text"].splitlines())
            if len(parts) >= 3:
                yield replace(joined("textbooks", row["id"], parts), headings=headings)


def podcast_texts(data: Path, count: int) -> dict[str, list[str]]:
    """A few minutes from each of some episodes in the corpus, past the stock opening."""
    generator = random.Random(0)
    rows = islice(read_json_lines(min(data.glob("corpus/podcasts*"))), 0, 2 * count, 2)
    texts = {row["title"].split(":")[0]: row["text"].split()[_STOCK_WORDS:-_STOCK_WORDS] for row in rows}
    cut = {name: _whole_sentences(words[: generator.randint(450, 1100)]) for name, words in texts.items()}
    return {name: words for name, words in cut.items() if len(words) >= _SHORTEST_PART}


def news_texts(data: Path, count: int) -> dict[str, list[str]]:
    """Stories on all subjects, without their headlines."""
    rows = list(read_json_lines(data / "keyphrases" / "kpcrowd.jsonl.xz"))
    random.Random(0).shuffle(rows)
    cut = {row["id"]: _whole_sentences(row["text"].split()[:700]) for row in rows}
    return dict(islice(((name, words) for name, words in cut.items() if len(words) >= _SHORTEST_PART), count))


def joins(kind: str, texts: dict[str, list[str]]) -> Iterator[Divided]:
    names = list(texts)
    for first in range(0, len(names) - 1, _TEXTS_A_JOIN):
        yield joined(kind, names[first], [texts[name] for name in names[first : first + _TEXTS_A_JOIN]])


def joined(kind: str, name: str, texts: Sequence[Sequence[str]]) -> Divided:
    words = tuple(Word(text) for words in texts for text in words)
    return Divided(kind, name, Transcript(words, "en"), list(accumulate(map(len, texts[:-1]))))


def without_speakers(text: Divided) -> Divided:
    words = tuple(Word(word.text) for word in text.transcript.words)
    return replace(text, transcript=replace(text.transcript, words=words))


def without_marks(text: Divided) -> Divided:
    """As a recogniser that writes no capitals or punctuation, and tells no voices apart, would give it."""
    bare = [re.sub(r"^\W+|[^\w+#%]+$", "", word.text.lower()) for word in text.transcript.words]
    transcript = replace(text.transcript, words=tuple(Word(written) for written in bare if written))
    borders = np.searchsorted(np.flatnonzero(bare), text.borders).tolist()
    return replace(text, transcript=transcript, borders=borders)


def _under_headings(lines: Iterable[str]) -> tuple[list[str], list[list[str]]]:
    """The headings, and the paragraphs under each. A heading over little text is passed over."""
    headings, heading = [""], ""
    parts: list[list[str]] = [[]]
    for line in lines:
        words = re.sub(r"\{#.*", "", line).split()
        if len(words) >= _SHORTEST_PARAGRAPH:
            if heading and len(parts[-1]) >= _SHORTEST_PART:
                headings.append(heading)
                parts.append([])
            parts[-1] += words
        is_titled = all(word[0].isupper() for word in words if len(word) > 4)
        is_heading = 0 < len(words) <= _LONGEST_HEADING and is_titled and words[0][0].isupper()
        heading = " ".join(words) if is_heading and words[-1][-1] not in ".:," else ""
    return headings, parts


def _whole_sentences(words: list[str]) -> list[str]:
    ends = [after for after, word in enumerate(words, 1) if word.endswith((".", "?"))]
    return words[ends[0] : ends[-1]] if ends else []
