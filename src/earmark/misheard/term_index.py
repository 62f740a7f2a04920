"""A transcript's words as arrays, made quickly enough to look over hours of speech."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from earmark.core.records import Transcript
from earmark.text import Language, language_for
from earmark.text.arrays import Array, first_seen, spread
from earmark.text.pieces import split_word
from earmark.text.sounds import sounds_of
from earmark.text.stretches import find_stretches

_SHORTEST = 3


class Part(NamedTuple):
    """A word, or one part of a hyphenated word, without a possessive ending."""

    written: str
    form: str
    """In lower case."""
    stem: str
    is_stop: bool


@lru_cache(maxsize=1 << 16)
def parts_of(word: str, language: Language) -> tuple[Part, ...]:
    parts = []
    for piece in split_word(word, language):
        if piece.folded in language.fillers:
            continue
        if piece.is_stop or piece.text.isalpha():
            parts.append(Part(piece.text, piece.folded, piece.key, piece.is_stop))
        else:
            bare = piece.text.removesuffix("'s").removesuffix("’s").removesuffix("'S").rstrip("'’")
            parts += [
                Part(p, language.fold(p), language.stem(p), language.is_stop(p)) for p in bare.split("-") if p
            ]
    return tuple(parts)


@dataclass(frozen=True, eq=False)
class TermIndex:
    """A *place* counts parts from the start. A *term* is all the parts with one stem, by its number.

    Stretches in another language are left out, or all their words would seem misheard.
    """

    transcript: Transcript
    language: Language
    parts: Sequence[Part]
    """Each distinct part."""
    sequence: Array
    """At each place, the index in `parts`."""
    words: Array
    """At each place, the index in `transcript.words`."""
    terms: Array
    """At each place, the term."""
    headwords: Sequence[Part]
    """Each term as it was first written."""
    is_foreign: Array
    """For each word of the transcript, whether it is in another language."""

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The term of each stem."""
        return {name.stem: term for term, name in enumerate(self.headwords)}

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.terms, minlength=len(self.headwords))

    @cached_property
    def is_keyword(self) -> Array:
        """For each term, whether it can be called misheard. Numerals and tiny words have no one spelling."""
        return np.array(
            [not n.is_stop and len(n.stem) >= _SHORTEST and n.stem.isalpha() for n in self.headwords], bool
        )

    @cached_property
    def capitals(self) -> Array:
        """At each place, whether only the first letter is a capital."""
        return np.array([part.written.istitle() for part in self.parts], bool)[self.sequence]

    @cached_property
    def is_cased(self) -> bool:
        return bool(self.capitals.mean() > 0.03)

    @cached_property
    def confidences(self) -> Array | None:
        """At each place; None if the recogniser gave none, or one value throughout."""
        given = np.array([word.confidence for word in self.transcript.words], float)[self.words]
        known = given[~np.isnan(given)]
        if 2 * len(known) <= len(given) or known.min() == known.max() > 0.99:
            return None
        return np.asarray(np.nan_to_num(given, nan=float(np.median(known))).clip(0, 1))

    @property
    def is_recognised(self) -> bool:
        """Whether a recogniser is known to have written the words. If not, a person may have typed them."""
        return self.transcript.recogniser is not None or self.confidences is not None

    def sounds(self, terms: Array) -> list[str]:
        return sounds_of([self.headwords[term].form for term in terms.tolist()], self.language.code)

    def commonest(self, count: int) -> Array:
        """The keywords that are said most often."""
        keywords = np.flatnonzero(self.is_keyword)
        return keywords[np.argsort(-self.counts[keywords], kind="stable")[:count]]

    def spelling(self, term: int) -> str:
        """The term as it is most often written."""
        parts: Counter[int] = Counter(self.sequence[self.places(term)].tolist())
        return self.parts[max(parts, key=parts.__getitem__)].written

    def places(self, term: int) -> Array:
        order, ends = self._by_term
        return order[ends[term] - self.counts[term] : ends[term]]

    @cached_property
    def _by_term(self) -> tuple[Array, Array]:
        return np.argsort(self.terms, kind="stable"), np.cumsum(self.counts)

    def keywords_in(self, text: str) -> list[int]:
        stems = dict.fromkeys(part.stem for word in text.split() for part in parts_of(word, self.language))
        return [
            term for stem in stems if (term := self.numbers.get(stem)) is not None and self.is_keyword[term]
        ]


def index_terms(transcript: Transcript) -> TermIndex:
    language = language_for(transcript.language)
    is_foreign = np.zeros(len(transcript.words), bool)
    for stretch in find_stretches(transcript.words, language):
        is_foreign[stretch.start : stretch.stop] = stretch.language is not language
    texts = [word.text for word in compress(transcript.words, (~is_foreign).tolist())]
    split = [parts_of(text, language) for text in dict.fromkeys(texts)]
    items, origins = spread(np.fromiter(map(len, split), np.intp), first_seen(texts))
    parts = list(dict.fromkeys(chain.from_iterable(split)))
    sequence = first_seen(chain.from_iterable(split))[items]
    terms = first_seen(part.stem for part in parts)
    names = [parts[first] for first in np.unique(terms, return_index=True)[1]]
    words = np.flatnonzero(~is_foreign)[origins]
    return TermIndex(transcript, language, parts, sequence, words, terms[sequence], names, is_foreign)
