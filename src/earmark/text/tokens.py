"""A transcript as tokens: what was said, less fillers, stutters and a stuck recogniser's loops."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, overload

import numpy as np

from earmark.core.records import Transcript, Word
from earmark.text.arrays import Flags, Indexes, batches, first_seen, following, preceding
from earmark.text.detection import detect_language
from earmark.text.languages import Language, language_for
from earmark.text.loops import outside_loops
from earmark.text.pieces import Piece
from earmark.text.placing import Placed, place_pieces
from earmark.text.stretches import find_stretches
from earmark.text.stutters import false_starts, without_stutters

PAUSE = 0.7
"""Seconds between words that end a phrase where there is no punctuation to go by."""
SILENCE = 2.0
"""Seconds between words that end any phrase."""
_NEARBY = 20
_MARKS = tuple(".,;:!?。，、！？")
_NEVER_ACRONYMS = frozenset({"ok", "okay", "am", "the", "and", "not", "very", "yes", "no"})


class Form(NamedTuple):
    """What the tokens of one spelling have in common. `Token` explains the fields."""

    text: str
    key: str
    is_stop: bool
    glued: bool
    language: Language


class Token(NamedTuple):
    text: str
    """As written, with no clinging punctuation."""
    key: str
    """The case-folded stem. A name that spells a stop word, such as "WHO" or "Go", keeps its capitals."""
    is_stop: bool
    glued: bool
    """No space parts it from the token before."""
    language: Language
    """That of its stretch of the transcript."""
    word: int
    """The index in `transcript.words`."""
    last_word: int
    """The same as `word`, except where a recogniser cut a word of an unspaced script in two."""
    ends_run: bool
    """Punctuation, a pause, a break, or a change of speaker or language follows, so no phrase runs on."""
    ends_sentence: bool


@dataclass(frozen=True, eq=False)
class Tokens(Sequence[Token]):
    """Tokens as columns. A `Token` is made only when asked for: a million would tax the garbage collector."""

    forms: Sequence[Form]
    """In the order in which they are first said."""
    form: Indexes
    """For each token, its index in `forms`."""
    word: Indexes
    last_word: Indexes
    ends_run: Flags
    ends_sentence: Flags

    def __len__(self) -> int:
        return len(self.form)

    @overload
    def __getitem__(self, index: int) -> Token: ...
    @overload
    def __getitem__(self, index: slice) -> list[Token]: ...
    def __getitem__(self, index: int | slice) -> Token | list[Token]:
        columns = (self.word, self.last_word, self.ends_run, self.ends_sentence)
        if not isinstance(index, slice):
            return Token._make((*self.forms[self.form[index]], *(column.item(index) for column in columns)))
        places = zip(*(column[index].tolist() for column in columns), strict=True)
        forms = self.form[index].tolist()
        return [Token._make(self.forms[form] + place) for form, place in zip(forms, places, strict=True)]

    def __iter__(self) -> Iterator[Token]:
        for batch in batches(len(self)):
            yield from self[batch]

    @property
    def is_stop(self) -> Flags:
        return np.array([form.is_stop for form in self.forms], dtype=bool)[self.form]


def tokenize(transcript: Transcript, *, pause: float = PAUSE) -> Tokens:
    words = transcript.words
    language = language_for(transcript.language or detect_language(transcript))
    placed = place_pieces(words, find_stretches(words, language), _breaks(words, pause))
    return _tokens(without_stutters(placed), language)


def punctuated(words: Sequence[Word]) -> Flags:
    """For each word, whether its stretch has punctuation: a recogniser may leave it out for minutes."""
    marks = np.cumsum([0, *(word.text.endswith(_MARKS) for word in words)])
    places = np.arange(len(words))
    nearby = marks[np.minimum(places + _NEARBY, len(words))] - marks[np.maximum(places - _NEARBY, 0)]
    return np.asarray(nearby >= 2)


def _breaks(words: Sequence[Word], pause: float) -> Flags:
    """For each word, whether something other than punctuation ends a phrase after it."""
    starts = np.array([word.start for word in words], dtype=float)
    ends = np.array([word.end for word in words], dtype=float)
    speakers = np.array([word.speaker for word in words], dtype=object)
    breaks = np.array([word.break_after for word in words], dtype=bool)
    # Among punctuation, an unmarked pause is mostly a hesitation.
    long_enough = np.where(punctuated(words), SILENCE, pause)
    breaks[:-1] |= (starts[1:] - ends[:-1] >= long_enough[:-1]) | (speakers[1:] != speakers[:-1])
    return breaks


def _tokens(placed: Placed, main: Language) -> Tokens:
    looped = ~outside_loops(placed.each(first_seen(piece.folded for piece in placed.pieces)))
    is_acronym = _acronyms(placed)
    is_filler = placed.where(_is_filler) & ~is_acronym
    dropped = looped | is_filler | false_starts(placed)
    kept = np.flatnonzero(~dropped)

    # What is dropped hands its punctuation to the token before it.
    ends_run, ends_sentence = placed.ends_run[kept], placed.ends_sentence[kept]
    closing = np.flatnonzero(dropped & (placed.ends_run | looped))
    heirs = np.searchsorted(kept, closing) - 1
    closing, heirs = closing[heirs >= 0], heirs[heirs >= 0]
    ends_run[heirs] = True
    ends_sentence[heirs[placed.ends_sentence[closing]]] = True

    may_be_name = placed.where(lambda piece: piece.folded in piece.language.names and piece.text.istitle())
    is_name = is_acronym[kept] | (may_be_name[kept] & ~preceding(ends_run, True))
    uses = (2 * placed.piece[kept] + is_name).tolist()
    forms = [_form(placed.pieces[use // 2], is_name=bool(use % 2)) for use in dict.fromkeys(uses)]
    first, last = placed.word[kept], placed.last_word[kept]
    return Tokens(_with_shared_keys(forms, main), first_seen(uses), first, last, ends_run, ends_sentence)


def _is_filler(piece: Piece) -> bool:
    return piece.folded in piece.language.fillers


def _acronyms(placed: Placed) -> Flags:
    """Stop words and fillers that are written in capitals among small letters, such as "WHO"."""

    def may_be_one(piece: Piece) -> bool:
        is_word = len(piece.text) > 1 and piece.text.replace(".", "").isalpha()
        return is_word and (piece.is_stop or _is_filler(piece)) and piece.folded not in _NEVER_ACRONYMS

    capitals = placed.where(lambda piece: piece.text.isupper())
    if len(capitals) > 3 and capitals.mean() > 0.7:
        return np.zeros_like(capitals)
    among_capitals = preceding(capitals, False) & following(capitals, False)
    return capitals & placed.where(may_be_one) & ~among_capitals


def _form(piece: Piece, *, is_name: bool) -> Form:
    key = piece.text.replace(".", "") if is_name else piece.key
    return Form(piece.text, key, piece.is_stop and not is_name, piece.glued, piece.language)


def _with_shared_keys(forms: list[Form], main: Language) -> list[Form]:
    """A word that two languages spell alike, such as a name, is one word, though their stemmers differ."""
    content = [form for form in forms if not form.is_stop]
    main_keys = {main.fold(form.text): form.key for form in content if form.language is main}
    shared = {
        (form.language, form.key): key
        for form in content
        if form.language is not main and (key := main_keys.get(main.fold(form.text)))
    }
    return [form._replace(key=shared.get((form.language, form.key), form.key)) for form in forms]
