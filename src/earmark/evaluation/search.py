"""Questions with the moments that answer them, and how often a search finds those."""

import csv
import io
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from earmark.core.errors import InputError
from earmark.core.records import Transcript, Word
from earmark.core.types import Seconds
from earmark.system import files
from earmark.transcripts.values import clock_seconds, expecting

WORD_SECONDS = 0.4
"""The pace at which a text without times is taken to be spoken."""
_SHORTEST_HEADING = 5
_LEEWAY = 30.0
"""Seconds on each side of an answer that is given by its start alone."""
_FIELDS = {"question": ("question", "query", "text"), "source": ("source", "recording", "file")}


class Answer(NamedTuple):
    source: str
    """A recording's path or the end of it, with or without the extension."""
    start: Seconds = -math.inf
    end: Seconds = math.inf

    def is_in(self, source: str) -> bool:
        path, own = (PurePosixPath(name.replace("\\", "/")) for name in (source, self.source))
        return own.parts in (path.parts[-len(own.parts) :], path.with_suffix("").parts[-len(own.parts) :])

    def holds(self, source: str, time: Seconds | None) -> bool:
        is_on_time = self.start == -math.inf if time is None else self.start <= time < self.end
        return is_on_time and self.is_in(source)


class Question(NamedTuple):
    text: str
    answers: Sequence[Answer]
    """Any will do. With none, nothing should be found."""
    kind: str = "questions"

    def rank_in(self, hits: Iterable[tuple[str, Seconds | None]]) -> int | None:
        """Of the first hit that starts within an answer, counted from 1."""
        right = (rank for rank, hit in enumerate(hits, 1) if any(one.holds(*hit) for one in self.answers))
        return next(right, None)


class Discussion(NamedTuple):
    """A transcript that comes with its own questions."""

    id: str
    transcript: Transcript
    questions: list[Question]


def read_set(path: Path) -> tuple[list[Discussion], list[Question]]:
    """The records that hold a transcript; and the others, which ask about a library."""
    discussions, answers = [], defaultdict[str, list[Answer]](list)
    records = list(_table(path) if path.suffix.lower() in (".csv", ".tsv") else files.read_json_lines(path))
    with files.naming(path):
        for number, record in enumerate(records, 1):
            with expecting(f"has record {number}"):
                if "turns" in record:
                    discussions.append(_discussion(record))
                else:
                    text, answer = _question(record)
                    answers[text] += filter(None, [answer])
        if not (discussions or answers):
            raise InputError("holds no questions")
    kinds = ("unanswerable", "questions")
    return discussions, [Question(text, found, kinds[bool(found)]) for text, found in answers.items()]


def summarise(outcomes: Sequence[tuple[int | None, bool]], top: int) -> dict[str, int | float]:
    """In per cent, from each question's rank and whether it had any hits."""
    ranks = [rank for rank, _ in outcomes if rank]
    shares = {
        "first": ranks.count(1),
        f"in {top}": len(ranks),
        "MRR": sum(1 / rank for rank in ranks),
        "no hits": sum(not has_hits for _, has_hits in outcomes),
    }
    return {"asked": len(outcomes)} | {name: 100 * count / len(outcomes) for name, count in shares.items()}


def _discussion(record: Mapping[str, Any]) -> Discussion:
    name = str(record["id"])
    if PurePosixPath(name.replace("\\", "/").replace(":", "/")).name != name or not name:
        raise ValueError(f"the id {name!r} cannot be a file's name")
    turns = [(speaker, text.split()) for speaker, text in record["turns"]]
    written = [(speaker, word) for speaker, words in turns for word in words]
    times = [round(place * WORD_SECONDS, 3) for place in range(len(written) + 1)]
    words = tuple(
        Word(word, *span, speaker=speaker)
        for (speaker, word), span in zip(written, pairwise(times), strict=True)
    )
    starts = [times[place] for place in accumulate((len(words) for _, words in turns), initial=0)]

    def answer(first: int, stop: int) -> Answer:
        return Answer(name, starts[first], starts[min(stop, len(turns))])

    questions = [
        Question(question["text"], [answer(*span) for span in question["turns"]])
        for question in record.get("questions", ())
    ]
    sections = record.get("sections", [])
    spans = pairwise([*(section["turn"] for section in sections), len(turns)])
    headings = defaultdict(list)
    for section, span in zip(sections, spans, strict=True):
        if len(section["title"].split()) >= _SHORTEST_HEADING:
            headings[section["title"]].append(answer(*span))
    questions += (Question(title, found, "headings") for title, found in headings.items())
    return Discussion(name, Transcript(words, record.get("language")), questions)


def _question(record: Mapping[str, Any]) -> tuple[str, Answer | None]:
    given = {str(name).strip().lower(): value for name, value in record.items() if value not in (None, "")}
    text, source = (
        next((given[name] for name in names if name in given), None) for names in _FIELDS.values()
    )
    if text is None:
        raise KeyError("question")
    if source is None:
        if {"start", "end"} & given.keys():
            raise KeyError("source")
        return str(text), None
    start, end = (clock_seconds(str(given[name])) if name in given else None for name in ("start", "end"))
    if start is None:
        return str(text), Answer(str(source), end=math.inf if end is None else end)
    if end is not None and end <= start:
        raise ValueError("its end is not after its start")
    return str(text), Answer(
        str(source), *((start - _LEEWAY, start + _LEEWAY) if end is None else (start, end))
    )


def _table(path: Path) -> Iterator[dict[str, str]]:
    text = files.read_text(path).lstrip()
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    try:
        for row in csv.DictReader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True):
            if None in row:
                raise csv.Error("a row has more cells than the heading; put a question with commas in quotes")
            if any(row.values()):
                yield {name: (cell or "").strip() for name, cell in row.items()}
    except csv.Error as error:
        raise InputError(f"{path}: {error}") from error
