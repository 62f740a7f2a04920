"""Everywhere that a query's words are said, or name a file, speaker or section. Nothing is left out.

FTS5's own ranking knows nothing of neighbours or meanings, and is too slow for a question's common words in a
large library. Its lists are read whole instead, and weighed as arrays.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from earmark.library.database import PART_BITS
from earmark.library.query import Query, Wanted
from earmark.library.rows import OVERLAP_WORDS, LabelKind
from earmark.library.shelf import Shelf
from earmark.library.terms import DERIVED, Part, quoted
from earmark.text import language_for
from earmark.text.arrays import Array, Flags, Indexes, prefix_sums
from earmark.text.frequencies import word_frequencies

# What one occurrence counts for, if it is not the word itself.
_OTHER_LEMMA, _NEAR_SPELLING = 0.5, 0.5
_WORDS_BETWEEN = 2
_UNSEEN_PASSAGES = 200
_SURE_TERMS = OVERLAP_WORDS - 2
"""So many terms in a row lie whole in one passage, even with a filler or two among them."""

NOWHERE: Indexes = np.zeros(0, np.intp)


@dataclass(frozen=True, eq=False)
class Tally:
    """How often something occurs in each of the passages that have it."""

    places: Indexes
    counts: Array

    @classmethod
    def of(cls, lists: Iterable[tuple[Indexes, float]]) -> "Tally":
        """From lists of occurrences, each with what one of them counts for."""
        places, weights = zip(*lists, strict=True)
        joined = np.concatenate(places)
        order = np.argsort(joined, kind="stable")
        firsts = np.flatnonzero(np.diff(joined[order], prepend=-1))
        counts = np.add.reduceat(np.repeat(weights, list(map(len, places)))[order], firsts)
        return cls(joined[order[firsts]][counts > 0], counts[counts > 0])

    @cached_property
    def _sums(self) -> Array:
        return prefix_sums(self.counts)

    def between(self, firsts: Array, stops: Array) -> Array:
        counts: Array = (
            self._sums[self.places.searchsorted(stops)] - self._sums[self.places.searchsorted(firsts)]
        )
        return counts


class Label(NamedTuple):
    id: int
    terms: str
    kind: LabelKind
    text: str
    passages: bytes


class Word(NamedTuple):
    wanted: Wanted
    said: Tally
    """In any form."""
    itself: Indexes
    """The places that have the word itself, in any inflection."""
    labelled: dict[LabelKind, Flags]
    """For each place, whether a label of that kind has the word."""
    rarity: float


class Clues(NamedTuple):
    """A query in one language, and where its words are."""

    query: Query
    words: list[Word]
    pairs: list[tuple[Tally, float]]
    """Where each word is said close to the next, and the rarity of that."""

    @property
    def shares(self) -> list[float]:
        total = sum(word.rarity for word in self.words)
        return [word.rarity / total for word in self.words]


def clues_of(db: Connection, shelf: Shelf, query: Query) -> Clues:
    words = [_look_up(db, shelf, word, query) for word in query.words]
    pairs = []
    for one, other in pairwise(words):
        if len(shared([one.said.places, other.said.places])):
            near = f"NEAR({quoted(*one.wanted.terms)} {quoted(*other.wanted.terms)}, {_WORDS_BETWEEN})"
            pair = Tally.of([(places_of(db, shelf, near), 1.0)])
            pairs.append((pair, _rarity(len(pair.places), shelf, query.language)))
    return Clues(query, words, pairs)


def is_known(db: Connection, query: Query) -> bool:
    """Whether any of its words is said, or is in a label."""
    runs = [run for word in query.words for run in (word.terms, *(terms for terms, _ in word.near))]
    anything = " OR ".join(quoted(*run) for run in [*runs, query.terms[:_SURE_TERMS]])
    asking = "SELECT EXISTS (SELECT 1 FROM passages(:any)) OR EXISTS (SELECT 1 FROM labels(:any))"
    return bool(db.execute(asking, {"any": anything}).fetchone()[0])


def _rarity(count: int, shelf: Shelf, language: str) -> float:
    """BM25's inverse document frequency. A small library says little of it, so it counts as a larger one."""
    total = max(shelf.sizes_by_language.get(language, shelf.size), count) + _UNSEEN_PASSAGES
    return math.log(1 + (total - count + 0.5) / (count + 0.5))


def _look_up(db: Connection, shelf: Shelf, wanted: Wanted, query: Query) -> Word:
    forms, own = _occurrences(db, shelf, wanted.parts)
    near = [(places_of(db, shelf, quoted(*terms)), _NEAR_SPELLING) for terms, _ in wanted.near]
    itself = Tally.of(own)
    if len(own) == 1 and own[0][0] is forms and not near:
        said = itself
    else:
        rest = [(places, weight * (1 - _OTHER_LEMMA)) for places, weight in own]
        said = Tally.of([(forms, _OTHER_LEMMA), *rest, *near])
    labels = [label for label in labels_with(db, quoted(*wanted.terms)) if _is_meant(label, wanted, query)]
    labelled = {
        kind: under(shelf, [label for label in labels if label.kind == kind])
        for kind in sorted({label.kind for label in labels})
    }
    count = max([len(said.places), *(int(np.count_nonzero(flags)) for flags in labelled.values())])
    return Word(wanted, said, itself.places, labelled, _rarity(count, shelf, query.language))


def _is_meant(label: Label, wanted: Wanted, query: Query) -> bool:
    """A surname may be an everyday word: "green energy" does not ask for Ann Green."""
    if label.kind != "speaker" or wanted.seems_name or label.terms.partition(" ")[0] in query.terms:
        return True
    return wanted.spelling not in word_frequencies(language_for(query.language).list_code)


def in_order(db: Connection, shelf: Shelf, parts: tuple[Part, ...], words: Iterable[Word]) -> Indexes:
    """The places where these parts may start, in order. Only reading them can tell for sure."""
    opening = parts[:_SURE_TERMS]
    lists = [word.itself for word in words if set(word.wanted.parts) <= set(opening)]
    if not lists:
        return np.sort(places_of(db, shelf, quoted(*(part.term for part in opening))))
    possible = shared(lists)
    if len(opening) == 1 or not len(possible):
        return possible
    return shared([possible, places_of(db, shelf, quoted(*(part.term for part in opening)))])


def shared(lists: Iterable[Indexes]) -> Indexes:
    return reduce(lambda some, others: np.intersect1d(some, others, assume_unique=True), lists)


def places_of(db: Connection, shelf: Shelf, expression: str) -> Indexes:
    return _places(db, shelf, "SELECT group_concat(rowid) FROM passages(?)", expression)


def labels_with(db: Connection, expression: str) -> list[Label]:
    return list(map(Label._make, db.execute("SELECT rowid, * FROM labels(?)", (expression,))))


def under(shelf: Shelf, labels: list[Label]) -> Flags:
    """For each place, whether one of the labels holds for it."""
    starts = shelf.places(np.array([label.id for label in labels], np.int64) >> PART_BITS << PART_BITS)
    sizes = np.array([len(label.passages) // 4 for label in labels], np.intp)
    flags = np.zeros(shelf.size, bool)
    flags[starts.repeat(sizes) + np.frombuffer(b"".join(label.passages for label in labels), "<u4")] = True
    return flags


def _occurrences(
    db: Connection, shelf: Shelf, parts: tuple[Part, ...]
) -> tuple[Indexes, list[tuple[Indexes, float]]]:
    """Those of every word with this stem, and lists that add up to those of this word alone."""
    if len(parts) > 1:
        forms = places_of(db, shelf, quoted(*(part.term for part in parts)))
        return forms, [(forms, 1.0)]
    ((_, term, lemma),) = parts
    listing = "SELECT group_concat(doc) FROM occurrences WHERE term"
    forms = _places(db, shelf, f"{listing} = ?", term)
    if lemma != term:
        return forms, [(_places(db, shelf, f"{listing} = ?", lemma), 1.0)]
    derived = _places(db, shelf, f"{listing} BETWEEN ? AND ?", term + DERIVED, f"{term}{DERIVED}\U0010ffff")
    return forms, [(forms, 1.0), *[(derived, -1.0)] * bool(len(derived))]


def _places(db: Connection, shelf: Shelf, listing: str, *values: str) -> Indexes:
    # One string is ten times quicker to fetch than a row for each.
    (listed,) = db.execute(listing, values).fetchone()
    return shelf.places(np.fromstring(listed, np.int64, sep=",")) if listed else NOWHERE
