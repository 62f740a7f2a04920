"""The documents that teach the encoder and the ranker, and the ways in which they are varied."""

import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np

from earmark.core.records import Transcript, Word
from earmark.evaluation.datasets import read_labelled
from earmark.system import files
from earmark.text.arrays import Indexes
from recipes.labelled_texts import LABELS, stretch, texts
from recipes.topics import is_held_out

Part: TypeAlias = Literal["training", "tuning", "test"]
"""The encoder learns from the first. What weighs its verdicts learns from the second, since those would seem
too sure on texts that the encoder had seen."""

ASIDES = LABELS.with_name("asides.jsonl")
"""Adverts, greetings and disclaimers that a language model made up, to be spliced into other texts."""
SPLICED = -1
_WEIGHTS = {"inspec": 0.3, "articles": 0.7, "textbooks": 0.7, "meetings": 1.5, "calls": 1.5, "news": 1.3}
_WEIGHTS |= {"spoken": 3.0, "indexed-news": 3.0}
_TUNING_SHARE, _TEST_SHARE = 0.16, 0.05
_BARE_SHARE = 0.22
_SPLICED_SHARES = {"training": 0.2, "tuning": 0.4}
_SHORTEST_SPLICED = 250


@dataclass(frozen=True)
class Labelled:
    set: str
    id: str
    transcript: Transcript
    keyphrases: Sequence[str]
    """The most important first, in this project's own labels."""
    grades: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Other phrases that a ranker listed, from "as_good" and "acceptable" to each kind of junk."""
    same: Sequence[Sequence[str]] = ()
    """Groups of the phrases that name one thing."""
    sentences: Sequence[int] = ()
    """The first word of each key sentence, best first."""
    explained: Sequence[Mapping[str, Any]] = ()
    """For a `phrase`, the first words of the mentions that were `shown`, and of the `best` of them."""

    @property
    def weight(self) -> float:
        return _WEIGHTS.get(self.set.removeprefix("more-"), 1.0)

    @property
    def source(self) -> str:
        """The meetings of one team are one source."""
        return re.sub(r"^(?:product-|ami-)?((?:ES|IS|TS)\d{4}).", r"\1", self.id)

    @property
    def part(self) -> Part:
        if self.set in ("spoken", "indexed-news"):
            return "tuning"
        if self.set in ("talks", "meetings") and is_held_out(self.id):
            return "test"
        lot = _lot(self.source)
        if lot < _TEST_SHARE and self.set not in ("talks", "meetings", "more-meetings", "inspec"):
            return "test"
        return "tuning" if lot > 1 - _TUNING_SHARE else "training"


@dataclass(frozen=True)
class Version:
    """A document as it might have been spoken or recognised."""

    document: Labelled
    transcript: Transcript
    origins: Indexes
    """For each word, its place in the document, or `SPLICED`."""
    is_bare: bool = False


def labelled_documents(data: Path) -> list[Labelled]:
    """This project's own labels, and Inspec's training and development splits."""
    texts_of = cache(lambda name: texts(data, name))
    documents = []
    for row in files.read_json_lines(LABELS):
        if text := texts_of(row["set"]).get(row["id"]):
            documents.append(Labelled(transcript=stretch(text, *row.pop("words")), **row))
    return [*documents, *_published(data, "inspec")]


def spoken_documents(data: Path) -> list[Labelled]:
    """The encoder never learns from these."""
    return _published(data, "spoken")


def _published(data: Path, name: str) -> list[Labelled]:
    return [
        Labelled(name, one.id, replace(one.transcript, language="en"), one.keyphrases)
        for one in read_labelled(data / "keyphrases" / f"{name}.jsonl.xz")
        if one.split != "test"
    ]


def as_written(document: Labelled) -> Version:
    return Version(document, document.transcript, np.arange(len(document.transcript.words)))


def varied(document: Labelled, rng: np.random.Generator) -> Version:
    version = as_written(document)
    if document.set == "inspec":
        return version
    part = "training" if document.part == "training" else "tuning"
    if len(version.origins) >= _SHORTEST_SPLICED and rng.random() < _SPLICED_SHARES[part]:
        choices = asides(part)
        for choice in rng.integers(len(choices), size=rng.integers(1, 3)):
            version = with_aside(version, choices[choice], rng)
    return without_marks(version) if rng.random() < _BARE_SHARE else version


@cache
def asides(part: Part) -> list[dict[str, str]]:
    return [row for row in files.read_json_lines(ASIDES) if row["part"] == part]


def with_aside(version: Version, aside: Mapping[str, str], rng: np.random.Generator) -> Version:
    """An advert in two parts comes back in the middle."""
    words, origins = list(version.transcript.words), version.origins.tolist()
    for place, text in zip((aside["place"], "middle"), aside["text"].split(" || "), strict=False):
        ends = [after for after, word in enumerate(words, 1) if word.text.endswith(".")] or [0]
        at = {"start": 0, "end": len(words)}.get(place, int(rng.choice(ends)))
        added = [Word(written, speaker=words[max(at - 1, 0)].speaker) for written in text.split()]
        words[at:at], origins[at:at] = added, [SPLICED] * len(added)
    transcript = replace(version.transcript, words=tuple(words))
    return replace(version, transcript=transcript, origins=np.array(origins))


def without_marks(version: Version) -> Version:
    kept = np.flatnonzero([_plain(word) for word in version.transcript.words])
    return Version(version.document, bare(version.transcript), version.origins[kept], is_bare=True)


def bare(transcript: Transcript) -> Transcript:
    """As a recogniser that writes no capitals or punctuation, and tells no voices apart, would give it."""
    words = (replace(word, text=_plain(word), speaker=None, break_after=False) for word in transcript.words)
    return replace(transcript, words=tuple(word for word in words if word.text))


def _plain(word: Word) -> str:
    return re.sub(r"^\W+|[^\w+#%]+$", "", word.text.lower())


def _lot(name: str) -> float:
    """From 0 to 1, and always the same for one name."""
    return zlib.crc32(name.encode()) % 1000 / 1000
