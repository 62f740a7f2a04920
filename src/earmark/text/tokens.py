"""A transcript as tokens: what was said, less fillers, stutters and a stuck recogniser's loops."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, overload

import numpy as np

from earmark.text.arrays import Array, Flags, Groups, Indexes, batches, first_seen, following, preceding
from earmark.text.hashing import hash_words
from earmark.text.languages import Language
from earmark.text.loops import outside_loops
from earmark.text.pieces import Piece
from earmark.text.placing import Placed
from earmark.text.stutters import false_starts, without_stutters

KINDS = ("content", "article", "genitive", "preposition", "conjunction", "pronoun", "auxiliary", "other")
"""A token is a content word, or a stop word of one of these kinds."""
CONTENT = 0
_NEVER_ACRONYMS = frozenset({"ok", "okay", "am", "the", "and", "not", "very", "yes", "no"})


class Form(NamedTuple):
    """What the tokens of one spelling have in common. `Token` explains the fields."""

    text: str
    folded: str
    key: str
    is_stop: bool
    glued: bool
    language: Language


class Token(NamedTuple):
    text: str
    """As written, with no clinging punctuation."""
    folded: str
    """In lower case."""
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

    def column(self, value_of: Callable[[Form], object]) -> Array:
        """A value for each token, worked out once for each form."""
        values: Array = np.array([value_of(form) for form in self.forms])[self.form]
        return values

    @cached_property
    def kind(self) -> Array:
        """For each token, its index in `KINDS`."""
        return self.column(_kind).astype(np.int8)

    @cached_property
    def is_content(self) -> Flags:
        return np.asarray(self.kind == CONTENT)

    @cached_property
    def form_hashes(self) -> Array:
        """Of each form's key."""
        return hash_words(form.key for form in self.forms)

    @cached_property
    def stem(self) -> Indexes:
        """For each token, a number that it shares with the other forms of its word, hyphenated or not."""
        return np.unique(self.form_hashes[:, 0], return_inverse=True)[1][self.form]

    @cached_property
    def stem_counts(self) -> Indexes:
        return np.bincount(self.stem)

    @cached_property
    def stem_starts(self) -> Indexes:
        """The first token of each stem."""
        return np.unique(self.stem, return_index=True)[1]

    def find(self, keys: Sequence[str]) -> list[slice]:
        """Wherever these keys are said in a row, within one run."""
        numbers, said, places = self._by_key
        if not numbers.keys() >= set(keys):
            return []
        starts = places[numbers[keys[0]]]
        for offset, key in enumerate(keys[1:], 1):
            starts = starts[~self.ends_run[starts + offset - 1]]
            starts = starts[said[starts + offset] == numbers[key]]
        return [slice(start, start + len(keys)) for start in starts.tolist()]

    @cached_property
    def _by_key(self) -> tuple[dict[str, int], Indexes, Groups]:
        numbers = {form.key: number for number, form in enumerate(self.forms)}
        said = self.column(lambda form: numbers[form.key]).astype(np.intp)
        return numbers, said, Groups(said)


def make_tokens(written: Placed, main: Language) -> Tokens:
    placed = without_stutters(written)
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
    forms = _with_shared_keys(forms, main)
    form = first_seen(forms)[first_seen(uses)]
    first, last = placed.word[kept], placed.last_word[kept]
    return Tokens(list(dict.fromkeys(forms)), form, first, last, ends_run, ends_sentence)


def _kind(form: Form) -> int:
    return KINDS.index(form.language.stop_words.get(form.folded, "other")) if form.is_stop else CONTENT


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
    return Form(piece.text, piece.folded, key, piece.is_stop and not is_name, piece.glued, piece.language)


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
