"""Every phrase that might be a keyphrase: one to four words said in one run, with no stop word at an edge."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earmark.text import Language, Tokens
from earmark.text.arrays import Array, first_seen
from earmark.text.hashing import find, hash_spans, hash_words
from earmark.text.tokens import Form

LONGEST = 4
KINDS = (
    "content",
    "article",
    "genitive",
    "preposition",
    "conjunction",
    "pronoun",
    "auxiliary",
    "other",
    "border",
)
"""A token is a content word or a stop word of one of these kinds; a border stands for no neighbour."""
CONTENT, BORDER = 0, len(KINDS) - 1
_CLAUSE_KINDS = (KINDS.index("pronoun"), KINDS.index("auxiliary"))
_MOST_GLUED_LETTERS = 12


@dataclass(frozen=True)
class Text:
    """Tokens as arrays. What depends only on a token's spelling is worked out once for each form."""

    language: Language
    """That of most of the transcript. Each form has its own."""
    tokens: Tokens
    forms: Sequence[Form]
    """Each distinct spelling, as it is first said."""
    folded: Sequence[str]
    """Each form in lower case."""
    form: Array
    """For each token, its index in `forms`."""
    stem: Array
    """For each token, a number that it shares with the other forms of its word."""
    hashes: Array
    kind: Array
    ends_run: Array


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


def counted_words(text: Text, words: Array) -> Array:
    """Which entries of `Candidates.words` are content words, and not filling."""
    counted: Array = (text.kind[words] == CONTENT) & (np.diff(words, prepend=-1) > 0)
    return counted


def arrange(tokens: Tokens, language: Language) -> Text:
    spelling = first_seen((form.text, form.is_stop, form.language) for form in tokens.forms)
    forms = [tokens.forms[index] for index in np.unique(spelling, return_index=True)[1]]
    form = spelling[tokens.form]
    folded = [each.language.fold(each.text) for each in forms]
    hashes = hash_words(each.key for each in forms)
    stems = np.unique(hashes[:, 0], return_inverse=True)[1]
    kinds = [
        KINDS.index(each.language.stop_words.get(word, "other")) if each.is_stop else CONTENT
        for each, word in zip(forms, folded, strict=True)
    ]
    return Text(
        language,
        tokens,
        forms,
        folded,
        form,
        stems[form],
        hashes[form],
        np.array(kinds)[form],
        tokens.ends_run,
    )


def find_candidates(text: Text) -> Candidates:
    content = text.kind == CONTENT
    lettered = np.array([any(map(str.isalpha, word)) for word in text.folded])[text.form]
    letters, clauses = (
        np.cumsum(np.r_[0, flags]) for flags in (lettered & content, np.isin(text.kind, _CLAUSE_KINDS))
    )
    # Unspaced scripts have no word count to speak of: four long words would be a clause.
    glued = np.cumsum(np.r_[0, np.array([_width(form.text) * form.glued for form in text.forms])[text.form]])
    ends_phrase = text.ends_run.copy()
    ends_phrase[_strangers(text)] = True
    spans = []
    starts = np.flatnonzero(content)
    for length in range(1, LONGEST + 1):
        ends = starts + length
        phrase = content[ends - 1] & (letters[ends] > letters[starts]) & (clauses[ends] == clauses[starts])
        if length > 2:
            phrase &= glued[ends] - glued[starts] <= _MOST_GLUED_LETTERS + 2 * length
        first = starts[phrase]
        hashes = hash_spans(text.hashes, first, length)
        spans.append(
            (_as_one_word(text, first, hashes) if length == 2 else hashes, first, first + length - 1)
        )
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


def _as_one_word(text: Text, starts: Array, hashes: Array) -> Array:
    """Give "data base" the hash of "database", if that was said too: their stems differ."""
    spellings = hash_words(text.folded)[text.form]
    known, token = np.unique(spellings[:, 0], return_index=True)
    places = find(known, hash_spans(spellings, starts, 2))
    return np.where(places >= 0, text.hashes[token[places], 0], hashes)


def _strangers(text: Text) -> list[int]:
    """Content words that merely stand before the next: no name, no repeat, and not a pair by grammar."""
    content = text.kind == CONTENT
    firsts = np.flatnonzero(content & np.roll(content, -1) & ~text.ends_run)
    pairs = text.stem[firsts] * len(content) + text.stem[firsts + 1]
    _, pair, repeats = np.unique(pairs, return_inverse=True, return_counts=True)
    once = firsts[repeats[pair] == 1]

    def is_phrase(first: Form, second: Form) -> bool:
        written = f"{first.text} {second.text}"
        return bool(first.language.pairs.match(written)) or written.istitle()

    pairs_once = zip(once.tolist(), text.form[once].tolist(), text.form[once + 1].tolist(), strict=True)
    return [place for place, one, other in pairs_once if not is_phrase(text.forms[one], text.forms[other])]
