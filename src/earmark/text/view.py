"""One reading of a transcript, which every stage shares. Each part is worked out when it is first needed."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from earmark.core.records import Transcript, Word
from earmark.text.arrays import Flags, Floats, window_sums
from earmark.text.detection import detect_language
from earmark.text.encoder.reading import Memory, Reading, read
from earmark.text.languages import Language, language_for
from earmark.text.placing import Placed, place_pieces
from earmark.text.stretches import Stretch, find_stretches
from earmark.text.tokens import Token, Tokens, make_tokens

PAUSE = 0.7
"""Seconds between words that end a phrase where there is no punctuation to go by."""
SILENCE = 2.0
"""Seconds between words that end any phrase."""
_MARKS = tuple(".,;:!?。，、！？")
# A word is among punctuation if so many marks lie within so many words of it.
_FEWEST_MARKS, _MARK_REACH = 2, 20


@dataclass(frozen=True, eq=False)
class TextView:
    transcript: Transcript
    threads: int = 1
    """How many the encoder may use."""
    pause: float = PAUSE
    _memory: Memory = field(default_factory=dict, repr=False)

    def with_words(self, transcript: Transcript) -> "TextView":
        """A view of much the same words, whose reading takes only the passages that differ."""
        return replace(self, transcript=transcript)

    @cached_property
    def language(self) -> Language:
        """That of most of the words."""
        return language_for(self.transcript.language or detect_language(self.transcript))

    @cached_property
    def stretches(self) -> list[Stretch]:
        return find_stretches(self.transcript.words, self.language)

    @cached_property
    def is_foreign(self) -> Flags:
        """For each word, whether its stretch is in another language than most."""
        foreign = np.array([stretch.language is not self.language for stretch in self.stretches], bool)
        return foreign.repeat([stretch.stop - stretch.start for stretch in self.stretches])

    @cached_property
    def pieces(self) -> Placed:
        """All that was written, with its stutters and loops."""
        # Among punctuation, an unmarked pause is mostly a hesitation.
        long_enough = np.where(self.is_punctuated[:-1], SILENCE, self.pause)
        breaks = self.break_after.copy()
        breaks[:-1] |= (self.pauses >= long_enough) | self.speaker_changes
        return place_pieces(self.transcript.words, self.stretches, breaks)

    @cached_property
    def tokens(self) -> Tokens:
        return make_tokens(self.pieces, self.language)

    @cached_property
    def reading(self) -> Reading:
        """What the encoder makes of the tokens, of which there must be some. It knows only English."""
        return read(self.tokens, self.transcript.words, self.is_punctuated, self._memory, self.threads)

    @property
    def pauses(self) -> Floats:
        """Between each word and the next, in seconds; NaN where either has no time."""
        words = self.transcript.words
        starts, ends = [word.start for word in words[1:]], [word.end for word in words[:-1]]
        return np.asarray(np.array(starts, float) - np.array(ends, float))

    @cached_property
    def speaker_changes(self) -> Flags:
        """Between each word and the next."""
        speakers = np.array([word.speaker for word in self.transcript.words], object)
        return np.asarray(speakers[1:] != speakers[:-1])

    @cached_property
    def break_after(self) -> Flags:
        return np.array([word.break_after for word in self.transcript.words], bool)

    @cached_property
    def is_punctuated(self) -> Flags:
        """For each word, whether there is punctuation near it: a recogniser may leave it out for minutes."""
        marks = np.array([word.text.endswith(_MARKS) for word in self.transcript.words], float)
        return window_sums(marks, _MARK_REACH) >= _FEWEST_MARKS


def view_of(source: Transcript | TextView, language: Language | None = None) -> TextView:
    """A view that is given is used again, unless the words must be read as another `language`."""
    view = source if isinstance(source, TextView) else TextView(source)
    if language is None or view.transcript.language == language.code:
        return view
    return TextView(replace(view.transcript, language=language.code))


def tokenize(transcript: Transcript) -> Tokens:
    return TextView(transcript).tokens


def tokenize_phrase(phrase: str, language: Language) -> list[Token]:
    return tokenize(Transcript(tuple(map(Word, phrase.split())), language.code))[:]
