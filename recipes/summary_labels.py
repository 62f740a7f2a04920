"""Candidate sentences that a language model graded for this project, as places in the texts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from earmark.core.records import Transcript, Word
from earmark.system import files
from recipes.labelled_sets import Labelled, as_written, without_marks
from recipes.labelled_texts import LABELS, stretch, texts

GRADES = LABELS.with_name("summary.jsonl")
MINUTES = LABELS.with_name("summary-meetings.jsonl")
"""Short meetings that a language model made up, since the recorded ones settle little."""
UNCLEAR, MINOR, GOOD = range(3)
"""Not to be understood alone; clear, but not worth knowing; clear and worth knowing."""


class Grade(NamedTuple):
    start: int
    """Among the words of its text's stretch."""
    stop: int
    grade: int
    is_decision: bool
    """Or a task."""


@dataclass(frozen=True)
class Graded:
    set: str
    id: str
    transcript: Transcript
    is_bare: bool
    grades: Sequence[Grade]


def graded_texts(data: Path, *, held_out: bool) -> Iterator[Graded]:
    """Those that the data has. No model learns from those that are held out."""
    made_up = {row["id"]: row["text"] for row in files.read_json_lines(MINUTES)}
    texts_of = cache(lambda name: made_up if name == "minutes" else texts(data, name))
    for row in files.read_json_lines(GRADES):
        if row.get("held_out", False) == held_out and (text := texts_of(row["set"]).get(row["id"])):
            transcript = stretch(text, *row["words"])
            grades = [Grade(*grade) for grade in row["grades"] if grade[1] <= len(transcript.words)]
            is_bare = row.get("bare", False)
            yield Graded(row["set"], row["id"], bare(transcript) if is_bare else transcript, is_bare, grades)


def bare(transcript: Transcript) -> Transcript:
    """Without capitals, punctuation or speakers. Each word keeps its place."""
    version = without_marks(as_written(Labelled("", "", transcript, ())))
    words = dict(zip(version.origins.tolist(), version.transcript.words, strict=True))
    return replace(transcript, words=tuple(words.get(at, Word("-")) for at in range(len(transcript.words))))
