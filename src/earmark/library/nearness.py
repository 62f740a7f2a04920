"""How near in meaning a query is to a library's passages and sentences."""

import json
from dataclasses import dataclass
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from earmark.library.database import PART_BITS
from earmark.library.encoders import reader_at_hand
from earmark.library.rows import PASSAGE_WORDS
from earmark.library.shelf import Shelf, Space
from earmark.library.vectors import from_nibbles, likeness_of_signs, likeness_to_signs
from earmark.text.arrays import Array, Indexes


class Sentences(NamedTuple):
    recordings: Array
    spans: Array
    likeness: Array

    def of(self, recording: int) -> "Sentences":
        is_own = self.recordings == recording
        return Sentences(*(column[is_own] for column in self))


class _Question(NamedTuple):
    space: Space
    vector: Array
    chance: float

    def levelled(self, likeness: Array) -> Array:
        """On the shipped encoder's scale."""
        return (likeness - np.float32(self.chance)) / np.float32(1 - self.chance) if self.chance else likeness


@dataclass(frozen=True, eq=False)
class Nearness:
    """Likeness is a cosine, or NaN for a passage that has no vector."""

    db: Connection
    shelf: Shelf
    questions: list[_Question]
    rough: Array
    """For every place."""

    @classmethod
    def of(cls, db: Connection, shelf: Shelf, text: str | None) -> "Nearness":
        questions, rough = [], np.full(shelf.size, np.nan, np.float32)
        read = {language for language, own in zip(shelf.languages, shelf.encoders, strict=True) if own}
        # One encoder has English, and at most one has all the rest.
        for language in {language == "en": language for language in sorted(read)}.values() if text else ():
            reader = reader_at_hand(language, shelf.named_encoder)
            if text and reader and (space := shelf.spaces.get(reader.version)):
                questions.append(question := _Question(space, reader.ask(text), reader.chance()))
                likeness = question.levelled(likeness_of_signs(question.vector, space.signs))
                np.fmax(rough, np.append(likeness, np.float32("nan")).take(space.paragraph_at), out=rough)
        return cls(db, shelf, questions, rough)

    def exactly(self, places: Indexes) -> tuple[Array, Array, Sentences]:
        """Of each passage, and of its best sentence; and the sentences in and around them."""
        shelf = self.shelf
        likeness = np.full(len(places), np.nan, np.float32)
        found = [Sentences(np.zeros(0, np.int64), np.zeros((0, 2), np.int64), np.zeros(0, np.float32))]
        starts, passages = shelf.starts[shelf.holding(places)], shelf.passages(places)
        for question in self.questions:
            paragraph_at = question.space.paragraph_at
            if not (is_read := paragraph_at[places] >= 0).any():
                continue
            numbers = (paragraph_at[places] - paragraph_at[starts])[is_read]
            own = (passages[is_read] >> PART_BITS << PART_BITS) + numbers
            rows = self.db.execute(
                "SELECT p.* FROM json_each(?) JOIN paragraphs AS p ON p.id = value ORDER BY p.id",
                (json.dumps(np.unique([own - (numbers > 0), own, own + 1]).tolist()),),
            ).fetchall()
            ids, vectors, spans, signs = zip(*rows, strict=True)
            chosen = b"".join(vectors[at] for at in np.searchsorted(ids, own))
            likeness[is_read] = question.levelled(
                from_nibbles(chosen, len(question.vector)) @ question.vector
            )
            found.append(
                Sentences(
                    (np.array(ids, np.int64) >> PART_BITS).repeat([len(span) // 8 for span in spans]),
                    np.frombuffer(b"".join(spans), "<u4").reshape(-1, 2).astype(np.int64),
                    question.levelled(likeness_to_signs(question.vector, b"".join(signs))),
                )
            )
        sentences = Sentences(*map(np.concatenate, zip(*found, strict=True)))
        return likeness, _best_in(passages, sentences), sentences


def _best_in(passages: Array, sentences: Sentences) -> Array:
    """A sentence belongs to the passage that holds its middle word."""
    holders = (sentences.recordings << PART_BITS) + sentences.spans.sum(axis=1) // (2 * PASSAGE_WORDS)
    distinct, at = np.unique(np.r_[passages, holders], return_inverse=True)
    best = np.full(len(distinct), np.nan, np.float32)
    np.fmax.at(best, at[len(passages) :], sentences.likeness)
    found: Array = best[at[: len(passages)]]
    return found
