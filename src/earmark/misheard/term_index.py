"""The view's words by stem, cut as the detector learnt them: with stutters, and apart at hyphens."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from statistics import mode
from typing import NamedTuple

import numpy as np

from earmark.core.records import Transcript
from earmark.text import Language, TextView, view_of
from earmark.text.arrays import Array, Groups, descending, first_seen, spread
from earmark.text.pieces import Piece, split_word
from earmark.text.sounds import blur, sounds_of

_SHORTEST = 3
_LEAST_CAPITALS = 0.03


class Part(NamedTuple):
    """A word, or one part of a hyphenated word, without a possessive ending."""

    written: str
    form: str
    """In lower case."""
    stem: str
    is_stop: bool

    @property
    def is_keyword(self) -> bool:
        """Whether it can be called misheard. Numerals and tiny words have no one spelling."""
        return not self.is_stop and len(self.stem) >= _SHORTEST and self.stem.isalpha()


@lru_cache(maxsize=1 << 14)
def parts_of(word: str, language: Language) -> tuple[Part, ...]:
    return tuple(part for piece in split_word(word, language) for part in _parts(piece))


def _parts(piece: Piece) -> list[Part]:
    language = piece.language
    if piece.folded in language.fillers:
        return []
    if piece.is_stop or piece.text.isalpha():
        return [Part(piece.text, piece.folded, piece.key, piece.is_stop)]
    bare = piece.text.removesuffix("'s").removesuffix("’s").removesuffix("'S").rstrip("'’")
    texts = filter(None, bare.split("-"))
    return [Part(text, language.fold(text), language.stem(text), language.is_stop(text)) for text in texts]


@dataclass(frozen=True, eq=False)
class TermIndex:
    """A *place* counts parts from the start. A *term* is all the parts with one stem, by its number.

    Stretches in another language are left out, or all their words would seem misheard.
    """

    view: TextView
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

    @property
    def transcript(self) -> Transcript:
        return self.view.transcript

    @property
    def language(self) -> Language:
        return self.view.language

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The term of each stem."""
        return {name.stem: term for term, name in enumerate(self.headwords)}

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.terms, minlength=len(self.headwords))

    @cached_property
    def is_keyword(self) -> Array:
        """For each term."""
        return np.array([word.is_keyword for word in self.headwords], bool)

    @cached_property
    def capitals(self) -> Array:
        """At each place, whether only the first letter is a capital."""
        return np.array([part.written.istitle() for part in self.parts], bool)[self.sequence]

    @cached_property
    def is_cased(self) -> bool:
        return bool(self.capitals.mean() > _LEAST_CAPITALS)

    @cached_property
    def confidences(self) -> Array | None:
        """At each place; None if the recogniser gave none, or one value throughout."""
        given = np.array([word.confidence for word in self.transcript.words], float)[self.words]
        known = given[~np.isnan(given)]
        if 2 * len(known) <= len(given) or known.min() == known.max() > 0.99:
            return None
        return np.asarray(np.nan_to_num(given, nan=float(np.median(known))).clip(0, 1))

    @cached_property
    def confidence_ranks(self) -> Array:
        """At each place, the share of the transcript that was heard less surely. Ties count half."""
        given = np.ones(len(self.terms)) if self.confidences is None else self.confidences
        _, level, counts = np.unique(given, return_inverse=True, return_counts=True)
        return np.asarray((np.cumsum(counts) - counts / 2)[level] / len(given))

    @cached_property
    def sound_groups(self) -> Array:
        """For each term, a number that it shares with the keywords that sound much the same."""
        blurred = blur(self.sounds(range(len(self.headwords))))
        return first_seen(
            sound if word.is_keyword else word for sound, word in zip(blurred, self.headwords, strict=True)
        )

    @property
    def is_recognised(self) -> bool:
        """Whether a recogniser is known to have written the words. If not, a person may have typed them."""
        return self.transcript.recogniser is not None or self.confidences is not None

    @cached_property
    def looks_typed(self) -> bool:
        """It has a person's capitals, and no sign of a recogniser. A script's word times are no such sign."""
        is_timed = any(word.start is not None and not word.estimated for word in self.transcript.words)
        has_own_times = is_timed and self.transcript.captions is None
        return self.is_cased and not self.is_recognised and not has_own_times

    def sounding_like(self, term: int) -> list[int]:
        """Itself among them."""
        alike: list[int] = np.flatnonzero(self.sound_groups == self.sound_groups[term]).tolist()
        return alike

    def is_name(self, term: int) -> bool:
        return self.is_cased and bool(self.capitals[self.places(term)].all())

    def has_inner_capitals(self, term: int) -> bool:
        """As "OpenStack" and "ZFS" have. In a text that is all in capitals they tell nothing."""
        if not self.is_cased or self.spelling(term)[1:].islower():
            return False
        return 2 * sum(part.written.isupper() for part in self.parts) < len(self.parts)

    def forms(self, terms: Iterable[int]) -> list[str]:
        return [self.headwords[term].form for term in terms]

    def sounds(self, terms: Iterable[int]) -> list[str]:
        return sounds_of(self.forms(terms), self.language.code)

    def commonest(self, count: int) -> Array:
        """The keywords that are said most often."""
        keywords = np.flatnonzero(self.is_keyword)
        return keywords[descending(self.counts[keywords])[:count]]

    def spelling(self, term: int) -> str:
        """The term as it is most often written."""
        commonest: int = mode(self.sequence[self.places(term)].tolist())
        return self.parts[commonest].written

    def places(self, term: int) -> Array:
        return self._places[term]

    @cached_property
    def _places(self) -> Groups:
        return Groups(self.terms)

    def terms_in(self, *texts: str) -> list[int]:
        """In order, and each once. What the transcript lacks is left out."""
        words = " ".join(texts).split()
        stems = dict.fromkeys(part.stem for word in words for part in parts_of(word, self.language))
        return [self.numbers[stem] for stem in stems if stem in self.numbers]

    def keywords_in(self, *texts: str) -> list[int]:
        return [term for term in self.terms_in(*texts) if self.is_keyword[term]]


def index_terms(source: Transcript | TextView) -> TermIndex:
    view = view_of(source)
    placed = view.pieces
    split = [_parts(piece) if piece.language is view.language else [] for piece in placed.pieces]
    items, origins = spread(np.fromiter(map(len, split), np.intp), placed.piece)
    parts = list(dict.fromkeys(chain.from_iterable(split)))
    sequence = first_seen(chain.from_iterable(split))[items]
    terms = first_seen(part.stem for part in parts)
    headwords = [parts[first] for first in np.unique(terms, return_index=True)[1]]
    return TermIndex(view, parts, sequence, placed.word[origins], terms[sequence], headwords)
