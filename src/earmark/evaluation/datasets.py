"""Labelled documents, and pairs of recognised and manual transcripts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from earmark import files, transcripts
from earmark.errors import InputError
from earmark.options import StrPath
from earmark.records import Transcript, Word


@dataclass(frozen=True, slots=True)
class LabelledDocument:
    """A transcript with the keyphrases that someone chose for it."""

    id: str
    transcript: Transcript
    keyphrases: tuple[str, ...]
    source: str
    """Documents from one book, show or meeting share a source, and so a side of any split."""
    split: str | None = None
    """The part of a published set that the document is in, such as "train"."""


@dataclass(frozen=True, slots=True)
class RecognisedDocument:
    """What a recogniser wrote, beside what was said."""

    id: str
    manual: Transcript
    recognised: Transcript
    source: str


def read_labelled(path: StrPath) -> list[LabelledDocument]:
    """JSON Lines of {"id", "text", "keyphrases"}; a row with no text has it in ID.txt beside the file."""
    path = Path(path)
    documents = []
    for number, row in enumerate(files.read_json_lines(path), 1):
        name = str(row.get("id", number))
        text = row["text"] if "text" in row else files.read_text(path.parent / f"{name}.txt")
        if "keyphrases" not in row:
            raise InputError(f'{path}: record {number} has no "keyphrases"')
        transcript = transcripts.from_text(text)
        documents.append(
            LabelledDocument(name, transcript, tuple(row["keyphrases"]), _source(row, name), row.get("split"))
        )
    return documents


def read_recognised(path: StrPath) -> list[RecognisedDocument]:
    """JSON Lines of {"id", "reference", "hypothesis"}, with "words" as [text, start, end, confidence]."""
    documents = []
    for number, row in enumerate(files.read_json_lines(Path(path)), 1):
        name = str(row.get("id", number))
        recognised = (
            Transcript(tuple(Word(*word) for word in row["words"]))
            if row.get("words")
            else transcripts.from_text(row["hypothesis"])
        )
        manual = transcripts.from_text(row["reference"])
        documents.append(RecognisedDocument(name, manual, recognised, _source(row, name)))
    return documents


def _source(row: dict[str, Any], name: str) -> str:
    return str(row.get("source") or name.partition("/")[0])
