"""The frozen records that stages pass to each other. What is unknown is None."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

from earmark.core.meanings import Meanings
from earmark.core.scripts import UNSPACED_TEXT
from earmark.core.types import Seconds

Tone: TypeAlias = Literal["fall", "rise", "rise-fall", "fall-rise", "level"]
Author: TypeAlias = Literal["user", "vocabulary", "repair"]
"""Who made an edit. Where edits overlap, the first of these wins."""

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
    """How far the word stands out to a listener: 0 is usual and 1 stands out."""
    heard: str | None = None
    """What first stood here, if the word comes from an edit. It is for display: nothing depends on it."""
    pitch: tuple[float, ...] | None = None
    """A few evenly spaced readings across the word, in semitones above 100 Hz."""
    break_after: bool = False
    """No phrase runs past this word: a paragraph or a major prosodic phrase ends here."""
    estimated: bool = False
    """The times are a guess from the cue or from the neighbours."""
    heard_speaker: str | None = None
    """What its speaker was first called, if a correction has renamed them."""
    boundary: float | None = None
    """How strongly the voice parts it from the next word, from 0 to 1."""
    unit_tone: Tone | None = None
    """A tone unit ends with this word, and has this tone."""


def time_span(first: Word, last: Word | None = None) -> tuple[Seconds, Seconds]:
    """From one word's start to another's end, for words that have times."""
    start = first.start or 0.0
    return start, max(start, (last or first).end or 0.0)


@dataclass(frozen=True, slots=True)
class Edit:
    """Other text for some of the words that were heard. `earmark.core.edits` applies and withdraws these."""

    span: tuple[int, int]
    """Among the words as they were heard, before any edit."""
    text: str
    author: Author
    confidence: float | None = None
    """The probability that the text is right, if its author has one."""
    heard: tuple[Word, ...] = field(default=(), repr=False)
    """The words that it covers, once it is applied."""
    rule: str | None = None
    """The line of the corrections that made it."""


@dataclass(frozen=True, slots=True)
class Correction:
    """One of the user's rules that bears on a transcript."""

    rule: str
    """Such as "Seth => Ceph"."""
    matches: int
    """How many places and speakers it named; 0 if only its right side was heard."""


@dataclass(frozen=True, slots=True)
class Transcript:
    """Words in the order in which they were said, as they read after any edits."""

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
    captions: str | None = None
    """The name of the file that gave a recording's words."""
    edits: tuple[Edit, ...] = ()
    corrections: tuple[Correction, ...] = ()
    overruled: tuple[Edit, ...] = field(default=(), repr=False)
    """The edits that gave way to corrections. They return if those are withdrawn."""

    @property
    def text(self) -> str:
        return joined(word.text for word in self.words)

    def __repr__(self) -> str:
        from earmark.core.showing import transcript_repr

        return transcript_repr(self)

    def _repr_html_(self) -> str:
        from earmark.core.showing import transcript_html

        return transcript_html(self)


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
class Sentence:
    """Something that was said, fit to be quoted."""

    text: str
    """The words of its span, less any fillers and false starts."""
    start: Seconds | None
    end: Seconds | None
    span: tuple[int, int]
    speaker: str | None = None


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
    quote: Sentence | None = None
    """The sentence that best explains it."""

    @property
    def best_mention(self) -> Mention:
        said = [mention for mention in self.mentions if mention.start is not None] or self.mentions
        return next((mention for mention in said if mention.introduces), said[0])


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
    summary: tuple[Sentence, ...] = ()
    """Its key sentences, best first."""


@dataclass(frozen=True, slots=True)
class Speaker:
    """One of the people who talk."""

    name: str
    seconds: Seconds | None
    """How long they talk."""
    keyphrases: tuple[str, ...] = ()
    """What they, more than the others, talk about."""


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
    summary: tuple[Sentence, ...] = ()
    """Key sentences, best first, so that any opening part is a shorter summary."""
    speakers: tuple[Speaker, ...] = ()
    """In order of appearance."""
    meanings: Meanings | None = field(default=None, compare=False, repr=False)
    """The encoder's vectors, if it read the words, so that a library need not. They are never exported."""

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

    def __repr__(self) -> str:
        from earmark.core.showing import result_repr

        return result_repr(self)

    def _repr_html_(self) -> str:
        from earmark.core.showing import result_html

        return result_html(self)
