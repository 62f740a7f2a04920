"""Every phrase that might be a keyphrase: one to four words said in one run, with no stop word at an edge."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earmark.phrases.hashing import Array, find, hash_spans, hash_words
from earmark.text import Language, Token
from earmark.text.languages import fold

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
    tokens: Sequence[Token]
    forms: Sequence[Token]
    """The first token of each distinct spelling."""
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


def arrange(tokens: Sequence[Token], language: Language) -> Text:
    places: dict[tuple[str, bool], int] = {}
    form = np.array([places.setdefault((token.text, token.is_stop), len(places)) for token in tokens])
    forms = [tokens[index] for index in np.unique(form, return_index=True)[1]]
    folded = [fold(token.text) for token in forms]
    hashes = hash_words(token.key for token in forms)
    stems = np.unique(hashes[:, 0], return_inverse=True)[1]
    kinds = [
        KINDS.index(language.stop_words.get(word, "other")) if token.is_stop else CONTENT
        for token, word in zip(forms, folded, strict=True)
    ]
    ends_run = np.array([token.ends_run for token in tokens])
    return Text(
        language, tokens, forms, folded, form, stems[form], hashes[form], np.array(kinds)[form], ends_run
    )


def find_candidates(text: Text) -> Candidates:
    content = text.kind == CONTENT
    lettered = np.array([any(map(str.isalpha, word)) for word in text.folded])[text.form]
    letters, clauses = (
        np.cumsum(np.r_[0, flags]) for flags in (lettered & content, np.isin(text.kind, _CLAUSE_KINDS))
    )
    # Chinese and Japanese have no word count to speak of: four long words would be a clause.
    glued = np.cumsum(np.r_[0, np.array([len(form.text) * form.glued for form in text.forms])[text.form]])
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
    return [
        first
        for first in firsts[repeats[pair] == 1].tolist()
        if not text.language.pairs.match(
            written := f"{text.tokens[first].text} {text.tokens[first + 1].text}"
        )
        and not written.istitle()
    ]
