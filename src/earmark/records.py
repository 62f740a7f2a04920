"""The frozen records that stages pass to each other. What is unknown is None."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

from earmark.scripts import UNSPACED_TEXT

Seconds: TypeAlias = float
"""A time on the player's clock."""

Tone: TypeAlias = Literal["fall", "rise", "rise-fall", "fall-rise", "level"]

_SEAM = re.compile(f"(?<=[{UNSPACED_TEXT}]) (?=[{UNSPACED_TEXT}])")


def joined(words: Iterable[str]) -> str:
    """Words as running text, without spaces in the scripts that use none."""
    return _SEAM.sub("", " ".join(words))


@dataclass(frozen=True, slots=True)
class Word:
    """One word as written, with any punctuation that clings to it."""

    text: str
    start: Seconds | None = None
    end: Seconds | None = None
    confidence: float | None = None
    """The recogniser's probability, from 0 to 1."""
    speaker: str | None = None
    tone: Tone | None = None
    prominence: float | None = None
    """How far the word stands out from recent speech in pitch, loudness and length."""
    heard: str | None = None
    """What the recogniser first wrote, if the word was repaired."""
    pitch: tuple[float, ...] | None = None
    """A few evenly spaced readings across the word, in semitones above 100 Hz."""
    break_after: bool = False
    """No phrase runs past this word: a paragraph or a major prosodic phrase ends here."""
    estimated: bool = False
    """The times are a guess from the cue or from the neighbours."""


@dataclass(frozen=True, slots=True)
class Transcript:
    """Words in the order in which they were said."""

    words: tuple[Word, ...]
    language: str | None = None
    """An ISO 639-1 code such as "en"."""
    duration: Seconds | None = None
    source: str | None = None
    """The input's path as it was given."""
    recogniser: str | None = None
    """The model that recognised the words, if Earmark ran it."""
    warnings: tuple[str, ...] = ()
    """What the user should know about the input, such as audio that was skipped."""

    @property
    def text(self) -> str:
        return joined(word.text for word in self.words)


@dataclass(frozen=True, slots=True)
class Mention:
    """One place where a keyphrase was said."""

    text: str
    start: Seconds | None
    end: Seconds | None
    span: tuple[int, int]
    """The mention is `transcript.words[span[0]:span[1]]`."""
    speaker: str | None = None
    tone: Tone | None = None
    introduces: bool = False
    """The speaker introduces the term here, so it is the best place to jump to."""


@dataclass(frozen=True, slots=True)
class Keyphrase:
    """A phrase in its commonest spoken form, with every mention in order."""

    text: str
    score: float
    """From 0 to 1; higher ranks first."""
    mentions: tuple[Mention, ...]
    confidence: float | None = None
    """The probability that the phrase was heard correctly."""
    evidence: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)
    """Why the phrase ranks where it does, by the name of each signal."""

    @property
    def best_mention(self) -> Mention:
        return next((mention for mention in self.mentions if mention.introduces), self.mentions[0])


@dataclass(frozen=True, slots=True)
class Rejection:
    """A word or phrase that a filter took out of the list."""

    text: str
    reason: str
    score: float | None = None
    mentions: tuple[Mention, ...] = ()


@dataclass(frozen=True, slots=True)
class Section:
    """A stretch on one topic, with the keyphrases that set it apart."""

    start: Seconds | None
    end: Seconds | None
    title: str
    keyphrases: tuple[str, ...]
    span: tuple[int, int]
    """The section is `transcript.words[span[0]:span[1]]`."""


@dataclass(frozen=True, slots=True)
class Result:
    """Everything that the main job found in one input."""

    transcript: Transcript = field(repr=False)
    keyphrases: tuple[Keyphrase, ...]
    rejected: tuple[Rejection, ...] = ()
    sections: tuple[Section, ...] = ()
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """The options and models that made the result, as JSON values."""
    media: Path | None = field(default=None, compare=False)
    """The recording, if there is one. It is never written into an export."""

    @property
    def words(self) -> tuple[Word, ...]:
        return self.transcript.words

    @property
    def source(self) -> str | None:
        return self.transcript.source

    @property
    def duration(self) -> Seconds | None:
        return self.transcript.duration

    @property
    def language(self) -> str | None:
        return self.transcript.language

    def _repr_html_(self) -> str:
        # Notebooks look for this method on the object; the late import keeps records free of exports.
        from earmark.export.notebook import notebook_table

        return notebook_table(self)
