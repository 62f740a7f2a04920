"""What a library gives back."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, TypeAlias

from earmark.core.types import Seconds
from earmark.inputs import Skipped

Match: TypeAlias = Literal[
    "keyphrase", "phrase", "name", "speaker", "section", "words", "spelling", "partial", "meaning"
]
"""How a hit matches: a keyphrase; the words in order; a file's or speaker's name, or a section's title;
all the words, near spellings or some of them; or only the meaning."""


@dataclass(frozen=True, slots=True)
class Recording:
    """One item of a library: a recording, a transcript, or the two together."""

    id: int
    source: str
    """The absolute path of the recording, or else of the transcript."""
    media: Path | None
    transcript: Path | None
    """None if the speech was recognised, even where captions that do not fit it lie beside it."""
    size: int
    """Of the file at `source` when it was indexed, in bytes."""
    duration: Seconds | None
    language: str | None
    words: int
    keyphrases: tuple[str, ...]
    recogniser: str | None
    settings: Mapping[str, Any] = field(hash=False, repr=False)
    """The options and models that made the result."""
    warnings: tuple[str, ...]
    date: datetime.date
    """The one in its path, or else the day on which the file was last changed."""
    name: str
    """The one that `rename` gave it, or else its file's."""


@dataclass(frozen=True, slots=True)
class Hit:
    """A moment where the query is said or answered."""

    source: str
    start: Seconds | None
    end: Seconds | None
    text: str
    """The matching words and those around them. Where another speaker takes over, it has " – Name: "."""
    marks: tuple[tuple[int, int], ...]
    """The slices of `text` that match."""
    match: Match
    keyphrase: str | None
    recording: int
    """The id of the recording."""
    speaker: str | None = None
    section: str | None = None
    """The title of the section that it lies in."""
    why: str = ""
    """Why it matched, for people to read."""
    name: str = ""
    """The recording's."""
    span: tuple[int, int] = (0, 0)
    """The slice of the result's words that `start` and `end` belong to."""
    mid_sentence: tuple[bool, bool] = (False, False)
    """Whether `text` starts, and whether it ends, within a sentence."""
    opening_speaker: str | None = None
    """Whose words `text` starts with. It may start in the turn before that of `speaker`."""

    def pieces(self) -> list[tuple[str, bool]]:
        """The text to show, with "…" where it cuts a sentence, each piece with whether it matches."""
        cuts = [0, *(cut for mark in self.marks for cut in mark), len(self.text)]
        texts = [self.text[first:stop] for first, stop in pairwise(cuts)]
        texts[0] = "… " * self.mid_sentence[0] + texts[0]
        texts[-1] += " …" * self.mid_sentence[1]
        return [(text, at % 2 == 1) for at, text in enumerate(texts)]


@dataclass(frozen=True, slots=True)
class Phrase:
    """A keyphrase across the whole library."""

    text: str
    score: float
    recordings: int
    mentions: int


@dataclass(frozen=True, slots=True)
class Related:
    """A recording on the same topics as another."""

    source: str
    score: float
    keyphrases: tuple[str, ...]
    """Keyphrases of either that both say."""
    recording: int


@dataclass(frozen=True, slots=True)
class KeptCorrection:
    """A correction that a library keeps."""

    id: int
    """It is never used again."""
    rule: str
    source: str | None
    """The recording that it is for, or None for all."""
    recording: int | None
    matches: int
    """How many places and speakers it names."""


@dataclass(frozen=True, slots=True)
class Totals:
    recordings: int
    duration: Seconds
    words: int


@dataclass(slots=True)
class IndexReport:
    """What a run did, as lists of sources."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    moved: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list, repr=False)
    missing: list[str] = field(default_factory=list)
    """Indexed before and not found now. They stay in the library."""
    failed: list[str] = field(default_factory=list)
    """One message for each, starting with its path. The next run tries them again."""
    warnings: list[str] = field(default_factory=list)
    """About items that were stored, such as "no speech"; each starts with its path."""
    skipped: list[Skipped] = field(default_factory=list, repr=False)
    """What the search of folders passed over, each with its `path` and `reason`."""
    encoded: list[str] = field(default_factory=list, repr=False)
    """Those that were given vectors from their stored words."""
    corrections: list[int] = field(default_factory=list, repr=False)
    """The ids of those that `correct` kept, or that `withdraw` took back."""
