"""Stock wording: what several recordings say alike in their openings and closings.

A ranker may list a show's name for one episode and pass over it in the rest, so the lists alone cannot tell.
"""

from collections import defaultdict
from collections.abc import Iterator
from sqlite3 import Connection
from typing import TypeAlias

from earmark.library.database import parts_of
from earmark.library.rows import count_passages
from earmark.library.terms import DERIVED

Wording: TypeAlias = tuple[str, ...]

_END_PASSAGES = 4
_WORDING_TERMS = 8
"""So many lie whole in one passage, wherever the cuts fall."""


def said_alike(db: Connection, fewest: int) -> dict[int, frozenset[int]]:
    """For each keyphrase that at least `fewest` recordings say in the same wording, those recordings."""
    ends = {
        recording: list(_ends(db, recording, words))
        for recording, words in db.execute("SELECT id, words FROM recordings").fetchall()
    }
    keyphrases: dict[Wording, list[int]] = defaultdict(list)
    for recording, passages in ends.items():
        listed = db.execute("SELECT id, terms FROM keyphrases WHERE id BETWEEN ? AND ?", parts_of(recording))
        for number, phrase in listed:
            for wording in _wordings_around(phrase, passages):
                keyphrases[wording].append(number)

    sayers: dict[Wording, set[int]] = defaultdict(set)
    for recording, passages in ends.items():
        for terms in map(str.split, passages):
            wordings = zip(*(terms[first:] for first in range(_WORDING_TERMS)), strict=False)
            for wording in keyphrases.keys() & wordings:
                sayers[wording].add(recording)

    stock = [(frozenset(found), wording) for wording, found in sayers.items() if len(found) >= fewest]
    stock.sort(key=lambda entry: (len(entry[0]), entry[1]))  # A phrase's commonest wording is the one kept.
    return {number: recordings for recordings, wording in stock for number in keyphrases[wording]}


def _ends(db: Connection, recording: int, words: int) -> Iterator[str]:
    """The terms of the first and last passages, each between spaces."""
    first, count = parts_of(recording)[0], count_passages(words)
    closing = max(_END_PASSAGES, count - _END_PASSAGES)
    for start, stop in ((0, _END_PASSAGES), (closing, count)):
        lookup = "SELECT terms FROM passages WHERE rowid >= ? AND rowid < ?"
        for (terms,) in db.execute(lookup, (first + start, first + stop)):
            # Lemmas follow the terms.
            yield f" {terms.partition(DERIVED)[0].rpartition(' ')[0] if DERIVED in terms else terms} "


def _wordings_around(phrase: str, passages: list[str]) -> Iterator[Wording]:
    """Each has the phrase as near to its middle as the passage allows."""
    spaced = f" {phrase} "
    for passage in passages:
        at = passage.find(spaced)
        while at >= 0:
            terms = passage.split()
            centred = passage.count(" ", 0, at) - (_WORDING_TERMS - len(phrase.split())) // 2
            first = max(0, min(centred, len(terms) - _WORDING_TERMS))
            yield tuple(terms[first : first + _WORDING_TERMS])
            at = passage.find(spaced, at + 1)
