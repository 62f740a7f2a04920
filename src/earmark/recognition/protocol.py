"""What Earmark asks of a recogniser. Pass your own as `model`."""

from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Event
from typing import Protocol, runtime_checkable

from earmark.audio import Samples
from earmark.audio.windows import Window
from earmark.core.records import Transcript, Word
from earmark.core.types import Seconds

ABANDONED: ContextVar[Event | None] = ContextVar("abandoned", default=None)
"""Set once nobody waits for the current call any more, as after Ctrl-C. A recogniser may then give up."""


@runtime_checkable
class Recogniser(Protocol):
    """May also have `concurrency`, how many threads should call it at once. The default is one.

    See also `uses_vocabulary`.
    """

    @property
    def name(self) -> str:
        """Recorded in results, and the key of the cache: it must change whenever the words would."""

    def recognise(self, samples: Samples, language: str | None, vocabulary: Sequence[str]) -> Transcript:
        """The words in up to 30 s of 16 kHz sound, timed from its start, and their language if known."""


def uses_vocabulary(recogniser: Recogniser) -> bool:
    """Unless it says that it does not, its words may depend on the vocabulary."""
    return getattr(recogniser, "uses_vocabulary", True)


@dataclass(frozen=True)
class Passage:
    """What was heard in one language in one stretch, on the recording's clock."""

    start: Seconds
    end: Seconds
    words: tuple[Word, ...]
    language: str | None
    language_probability: float = 0.0
    """By the sound alone; zero if unknown."""

    @property
    def confidence(self) -> float:
        return sum(word.confidence or 0.0 for word in self.words) / max(len(self.words), 1)


def as_transcript(passages: Sequence[Passage], language: str | None) -> Transcript:
    """In the language of the longest of them, if there is any."""
    longest = max(passages, key=lambda passage: len(passage.words), default=None)
    words = tuple(word for passage in passages for word in passage.words)
    return Transcript(words, longest.language if longest else language)


@runtime_checkable
class Multilingual(Protocol):
    """A recogniser that can follow a change of language within a window."""

    def passages(self, window: Window, language: str | None, vocabulary: Sequence[str]) -> list[Passage]:
        """Used in place of `recognise`."""


@runtime_checkable
class Ensemble(Multilingual, Protocol):
    """A `Multilingual` recogniser of several models, which is quickest if it knows which to try first."""

    def specialist(self, language: str | None) -> Recogniser:
        """The model that writes this language down. A transcript records its name."""

    def get_ready(self, language: str | None) -> None:
        """Starts to load the model that will hear first, and returns at once."""

    def expect(self, window: Window) -> str:
        """The language to expect from this window on, at little cost."""

    def passages(
        self, window: Window, language: str | None, vocabulary: Sequence[str], expected: str = ...
    ) -> list[Passage]: ...


@runtime_checkable
class Rescorer(Protocol):
    """The optional part, with which misheard words are repaired from the sound."""

    def rescore(self, samples: Samples, texts: Sequence[str], language: str) -> Sequence[float]:
        """For each text, the natural logarithm of the probability that the sound starts with it."""


@runtime_checkable
class Promptable(Protocol):
    """A `Rescorer` that can be shown a spelling first, so that it does not count a new one against a term."""

    def rescore_prompted(
        self, samples: Samples, prompt: str, texts: Sequence[str], language: str
    ) -> Sequence[float]:
        """As `rescore`. The prompt is not in the sound, and is not scored."""
