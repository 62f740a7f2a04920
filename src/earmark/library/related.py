"""Recordings on the same subject: near in meaning as wholes, and saying each other's keyphrases."""

from collections.abc import Iterator
from itertools import islice
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from earmark.library.database import parts_of
from earmark.library.moments import phrases_in
from earmark.library.postings import places_of
from earmark.library.query import Query
from earmark.library.records import Related
from earmark.library.shelf import Shelf, shelf_of
from earmark.library.snippets import read_stretch
from earmark.library.terms import parts_of_text, quoted
from earmark.library.vectors import from_nibbles
from earmark.text.arrays import Array, descending

_SHOWN_PHRASES = 4
_MOST_PHRASES = 20
_NEAR, _VERY_NEAR = 0.6, 0.68
"""Of the cosine, with some of the share of keyphrases. Only the very near need have no phrase in common."""
_PHRASES_WORTH = 0.5
_NEAR_BY_PHRASES = 0.12
"""The share of keyphrases that is enough where there are no vectors."""


class _Topic(NamedTuple):
    """A keyphrase."""

    text: str
    weight: float
    query: Query

    @property
    def expression(self) -> str:
        derived = (quoted(part.lemma) for part in self.query.parts if part.lemma != part.term)
        return " AND ".join([quoted(*self.query.terms), *derived])


def related(db: Connection, recording: int, limit: int) -> list[Related]:
    shelf = shelf_of(db)
    at = shelf.position(recording)
    said, likeness = signals(db, shelf, at)
    by_phrases = np.sqrt(said / _NEAR_BY_PHRASES) * _NEAR
    scores = np.where(np.isnan(likeness), by_phrases, likeness + _PHRASES_WORTH * said).round(4)
    scores[at] = 0

    def near() -> Iterator[Related]:
        for other in descending(scores)[: np.count_nonzero(scores >= _NEAR)].tolist():
            phrases = tuple(islice(_shared_phrases(db, shelf, at, other), _SHOWN_PHRASES))
            if phrases or likeness[other] >= _VERY_NEAR:
                yield Related(shelf.sources[other], float(scores[other]), phrases, int(shelf.ids[other]))

    return list(islice(near(), limit))


def signals(db: Connection, shelf: Shelf, at: int) -> tuple[Array, Array]:
    """For each recording, the share of this one's keyphrases that it says, and the cosine of their topics."""
    said, total = np.zeros(len(shelf.ids)), 1e-9
    for topic in _topics(db, shelf, at):
        counts = np.bincount(shelf.holding(places_of(db, shelf, topic.expression)), minlength=len(said))
        worth = topic.weight * np.log(1 + len(said) / max(1, int(np.count_nonzero(counts))))
        said += worth * counts / (counts + 1)
        total += worth
    return said / total, _likeness(db, shelf, at)


def _likeness(db: Connection, shelf: Shelf, at: int) -> Array:
    """NaN where the two were not read by the same encoder."""
    lookup = "SELECT recording, topic FROM meanings WHERE encoder = ? AND length(topic)"
    topics = dict(db.execute(lookup, (shelf.encoders[at],)))
    likeness = np.full(len(shelf.ids), np.nan)
    if own := topics.get(int(shelf.ids[at])):
        packed = b"".join(topics.get(number, b"") for number in shelf.ids.tolist())
        vectors, vector = from_nibbles(packed, 2 * len(own)), from_nibbles(own, 2 * len(own))[0]
        likeness[np.isin(shelf.ids, list(topics))] = vectors @ vector
    return likeness


def _topics(db: Connection, shelf: Shelf, at: int) -> list[_Topic]:
    language = shelf.languages[at]
    rows = db.execute(
        "SELECT text, weight FROM keyphrases WHERE id BETWEEN ? AND ? ORDER BY weight DESC, id LIMIT ?",
        (*parts_of(int(shelf.ids[at])), _MOST_PHRASES),
    )
    topics = (
        _Topic(text, weight, Query(language, tuple(parts_of_text(text, language)), ()))
        for text, weight in rows
    )
    return [topic for topic in topics if topic.query.parts]


def _shared_phrases(db: Connection, shelf: Shelf, at: int, other: int) -> Iterator[str]:
    """Keyphrases of either that the other says too, first those that matter most to both."""
    found: dict[tuple[str, ...], tuple[float, _Topic, list[int]]] = {}
    for owner, sayer in ((at, other), (other, at)):
        for topic in _topics(db, shelf, owner):
            rows = db.execute(
                "SELECT rowid FROM passages(?) WHERE rowid BETWEEN ? AND ?",
                (topic.expression, *parts_of(int(shelf.ids[sayer]))),
            )
            if passages := [passage for (passage,) in rows]:
                earlier = found.get(topic.query.terms, (0.0,))[0]
                found[topic.query.terms] = (
                    earlier + topic.weight * len(passages) / (len(passages) + 1),
                    topic,
                    passages,
                )
    for _, topic, passages in sorted(found.values(), key=lambda entry: -entry[0]):
        if any(any(phrases_in(read_stretch(db, passage), topic.query)) for passage in passages):
            yield topic.text
