"""Every phrase that might be a keyphrase: one to four words said in one run, with no stop word at an edge."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earmark.text.arrays import Array, occurrences, prefix_sums, spread
from earmark.text.hashing import find, hash_spans, hash_words
from earmark.text.tokens import KINDS, Form, Tokens

LONGEST = 4
_CLAUSE_KINDS = (KINDS.index("pronoun"), KINDS.index("auxiliary"))
# Unspaced scripts have no word count to speak of, so their phrases are limited in letters.
_MOST_GLUED_LETTERS, _MORE_FOR_EACH_WORD = 12, 2


@dataclass(frozen=True)
class Candidates:
    """The mentions of every candidate, candidate by candidate and in order of time."""

    first: Array
    """For each mention, its first token."""
    last: Array
    owner: Array
    """For each mention, its candidate."""
    offsets: Array
    """For each candidate, its first mention."""
    counts: Array
    hashes: Array

    def __len__(self) -> int:
        return len(self.counts)

    def mentions(self, candidate: int) -> slice:
        return slice(self.offsets[candidate], self.offsets[candidate] + self.counts[candidate])

    def spans(self, candidate: int) -> list[slice]:
        """Each of its mentions, as a slice of the tokens."""
        mentions = self.mentions(candidate)
        return list(map(slice, self.first[mentions].tolist(), (self.last[mentions] + 1).tolist()))

    def only(self, chosen: Array) -> "Candidates":
        """These candidates, in this order."""
        mentions, owner = spread(self.counts, chosen)
        counts, hashes = self.counts[chosen], self.hashes[chosen]
        return Candidates(
            self.first[mentions], self.last[mentions], owner, prefix_sums(counts)[:-1], counts, hashes
        )

    def total(self, values: Array) -> Array:
        """For each candidate, the sum of a value or a row over its mentions."""
        return np.add.reduceat(values, self.offsets, dtype=np.float32)

    def mean(self, values: Array) -> Array:
        means: Array = (self.total(values).T / self.counts).T
        return means

    def highest(self, values: Array) -> Array:
        return np.maximum.reduceat(values, self.offsets)

    @cached_property
    def words(self) -> Array:
        """The tokens of each candidate's first mention, in rows filled out with the last token."""
        first, last = self.first[self.offsets, None], self.last[self.offsets, None]
        return np.minimum(first + np.arange(LONGEST), last)

    @cached_property
    def is_word(self) -> Array:
        """Which entries of `words` are not filling."""
        return np.diff(self.words, prepend=-1) > 0

    @property
    def lengths(self) -> Array:
        """For each candidate, the tokens in its first mention."""
        lengths: Array = self.words[:, -1] - self.words[:, 0] + 1
        return lengths


def find_candidates(tokens: Tokens) -> Candidates:
    has_letters = tokens.column(lambda form: any(map(str.isalpha, form.text)))
    real_words = prefix_sums(has_letters & tokens.is_content)
    clause_words = prefix_sums(np.isin(tokens.kind, _CLAUSE_KINDS))
    glued_letters = prefix_sums(tokens.column(lambda form: _width(form.text) if form.glued else 0))
    ends_phrase = tokens.ends_run.copy()
    ends_phrase[_chance_neighbours(tokens)] = True
    token_hashes = tokens.form_hashes[tokens.form]
    spans = []
    starts = np.flatnonzero(tokens.is_content)
    for length in range(1, LONGEST + 1):
        ends = starts + length
        is_phrase = tokens.is_content[ends - 1] & (real_words[ends] > real_words[starts])
        is_phrase &= clause_words[ends] == clause_words[starts]
        if length > 2:
            most_letters = _MOST_GLUED_LETTERS + _MORE_FOR_EACH_WORD * length
            is_phrase &= glued_letters[ends] - glued_letters[starts] <= most_letters
        first = starts[is_phrase]
        hashes = hash_spans(token_hashes, first, length)
        if length == 2:
            hashes = _as_one_word(tokens, first, hashes)
        spans.append((hashes, first, first + length - 1))
        starts = starts[~ends_phrase[ends - 1]]
    hashes, first, last = (np.concatenate(column) for column in zip(*spans, strict=True))
    order = np.lexsort((first, hashes))
    distinct, offsets, owner, counts = np.unique(
        hashes[order], return_index=True, return_inverse=True, return_counts=True
    )
    return Candidates(first[order], last[order], owner, offsets, counts, distinct)


def _width(word: str) -> int:
    """Thai writes many vowels and tones above or below a letter."""
    return sum(unicodedata.category(letter) != "Mn" for letter in word)


def _as_one_word(tokens: Tokens, starts: Array, hashes: Array) -> Array:
    """Give "data base" the hash of "database", if that was said too: their stems differ."""
    spellings = hash_words(form.folded for form in tokens.forms)
    known, forms = np.unique(spellings[:, 0], return_index=True)
    places = find(known, hash_spans(spellings[tokens.form], starts, 2))
    return np.where(places >= 0, tokens.form_hashes[forms[places], 0], hashes)


def _chance_neighbours(tokens: Tokens) -> list[int]:
    """Content words that merely stand before the next: no name, no repeat, and not a pair by grammar."""
    firsts = np.flatnonzero(tokens.is_content & np.roll(tokens.is_content, -1) & ~tokens.ends_run)
    pairs = tokens.stem[firsts] * len(tokens) + tokens.stem[firsts + 1]
    once = firsts[occurrences(pairs) == 1]

    def is_phrase(first: Form, second: Form) -> bool:
        written = f"{first.text} {second.text}"
        return bool(first.language.pairs.match(written)) or written.istitle()

    forms = tokens.forms
    pairs_once = zip(once.tolist(), tokens.form[once].tolist(), tokens.form[once + 1].tolist(), strict=True)
    return [place for place, one, other in pairs_once if not is_phrase(forms[one], forms[other])]
