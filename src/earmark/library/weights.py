"""Discount the phrases that recur in every episode, and rank phrases across the library."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import groupby
from sqlite3 import Connection
from typing import NamedTuple

from earmark.library.database import PART_BITS
from earmark.library.stock import said_alike
from earmark.library.terms import fold

_RECURRING = 3
"""A phrase in fewer recordings than this is never discounted."""
_SOME, _NEARLY_ALL = 0.3, 0.8
"""Between these shares of a folder, or of the library, a phrase's weight falls to its floor."""
_FLOOR = 0.25
_STOCK_MENTIONS = 3
"""How many mentions an opening and a closing can account for."""
_STOCK_DISCOUNT = 0.85


class _Use(NamedTuple):
    terms: str
    id: int
    text: str
    score: float
    mentions: int
    context: int
    weight: float


def reweigh(db: Connection) -> None:
    """Bring weights and the phrase index up to date, inside the caller's transaction.

    They depend only on what the library holds, never on the order in which it came.
    """
    if db.execute("SELECT weighed FROM state").fetchone()[0]:
        return
    paths = db.execute("SELECT id, path FROM recordings WHERE words > 0")
    folders = {number: os.path.dirname(path) for number, path in paths}  # noqa: PTH120
    sizes = Counter(folders.values())
    stock = said_alike(db, _RECURRING)
    changes, phrases = [], []
    rows = db.execute(f"SELECT {', '.join(_Use._fields)} FROM keyphrases ORDER BY terms")
    for terms, group in groupby(map(_Use._make, rows), key=lambda use: use.terms):
        uses = list(group)
        weights = list(_weights(uses, stock, folders, sizes))
        changes += [(new, use.id) for use, new in zip(uses, weights, strict=True) if new != use.weight]
        recordings = len({use.id >> PART_BITS for use in uses})
        # The best use counts in full, the second by half, the next by a third, and so on.
        score = sum(weight / place for place, weight in enumerate(sorted(weights, reverse=True), 1))
        forms = sorted(use.text for use in uses)
        text = forms[0] if len(forms) == 1 else Counter(reversed(forms)).most_common(1)[0][0]
        phrases.append(
            (terms, text, fold(text), round(score, 4), recordings, sum(use.mentions for use in uses))
        )
    db.executemany("UPDATE keyphrases SET weight = ? WHERE id = ?", changes)
    known = set(db.execute("SELECT * FROM phrases"))
    db.executemany("DELETE FROM phrases WHERE terms = ?", (row[:1] for row in known.difference(phrases)))
    db.executemany(
        "INSERT INTO phrases VALUES (?, ?, ?, ?, ?, ?)", (row for row in phrases if row not in known)
    )
    db.execute("UPDATE state SET weighed = 1")


def _weights(
    uses: list[_Use],
    stock: Mapping[int, frozenset[int]],
    folders: Mapping[int, bytes],
    sizes: Mapping[bytes, int],
) -> Iterator[float]:
    sayers = {stock[use.id] for use in uses if use.id in stock}
    recordings = {use.id >> PART_BITS for use in uses}.union(*sayers)
    if len(recordings) < _RECURRING:
        yield from (use.score for use in uses)
        return
    in_folder = Counter(folders[recording] for recording in recordings)
    in_context = Counter(use.context for use in uses)
    for use in uses:
        folder = folders[use.id >> PART_BITS]
        # One show among many recurs throughout its own folder, though it is rare in the library.
        share = max(_share(len(recordings), len(folders)), _share(in_folder[folder], sizes[folder]))
        excess = min(1.0, max(0.0, (share - _SOME) / (_NEARLY_ALL - _SOME)))
        weight = use.score * (1 - (1 - _FLOOR) * excess)
        if use.id in stock or in_context[use.context] >= _RECURRING:
            weight *= 1 - _STOCK_DISCOUNT * min(1.0, _STOCK_MENTIONS / use.mentions)
        yield round(weight, 4)


def _share(count: int, total: int) -> float:
    """Of the other recordings, the share that have the phrase too."""
    return (count - 1) / (total - 1) if count >= _RECURRING and total >= _RECURRING else 0.0
