"""The library's phrases, and the recordings that share them."""

import math
import os
from collections import defaultdict
from sqlite3 import Connection

from earmark.library.database import PART_BITS, parts_of
from earmark.library.query import parse
from earmark.library.records import Phrase, Related
from earmark.library.terms import fold, quoted

_WORD_SHARE = 0.4
"""What one shared word of two keyphrases is worth beside the whole phrase."""
_MOST_USES = 2000
_WEAKEST = 0.1
"""Recordings that score under this share of the best are chance likenesses."""
_SHOWN_PHRASES = 4


def phrases(db: Connection, limit: int, offset: int, starting: str | None) -> list[Phrase]:
    columns = "SELECT text, score, recordings, mentions FROM phrases"
    if starting is None:
        rows = db.execute(f"{columns} ORDER BY score DESC, folded LIMIT ? OFFSET ?", (limit, offset))
    else:
        rows = db.execute(
            f"{columns} WHERE folded BETWEEN ? AND ? ORDER BY folded LIMIT ? OFFSET ?",
            (fold(starting), fold(starting) + "\U0010ffff", limit, offset),
        )
    return [Phrase(*row) for row in rows]


def initials(db: Connection) -> list[str]:
    """The first characters of the library's phrases, in order."""
    found = [""]
    following = "SELECT substr(min(folded), 1, 1) FROM phrases WHERE folded > ?"
    while initial := db.execute(following, (found[-1] and found[-1] + "\U0010ffff",)).fetchone()[0]:
        found.append(initial)
    return found[1:]


def related(db: Connection, recording: int, limit: int) -> list[Related]:
    """Others by the keyphrases, and the words of keyphrases, that they share; the rarer the better."""
    language, total = db.execute(
        "SELECT language, (SELECT count(*) FROM recordings) FROM recordings WHERE id = ?", (recording,)
    ).fetchone()
    clues: dict[tuple[str, ...], float] = {}
    own = db.execute("SELECT text, weight FROM keyphrases WHERE id BETWEEN ? AND ?", parts_of(recording))
    for text, weight in own.fetchall():
        query = parse(text, language)
        for clue, share in [(query.phrase, 1.0), *((word.forms[0], _WORD_SHARE) for word in query.words)]:
            clues[clue] = max(clues.get(clue, 0.0), share * weight)

    shared: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for clue, weight in clues.items():
        uses = db.execute(
            "SELECT k.id, k.text, k.weight FROM keyphrase_terms(?) AS found"
            " JOIN keyphrases AS k ON k.id = found.rowid LIMIT ?",
            (quoted(*clue), _MOST_USES),
        ).fetchall()
        if len(uses) == _MOST_USES:
            continue
        best = {
            number >> PART_BITS: (text, other) for number, text, other in sorted(uses, key=lambda use: use[2])
        }
        for number, (text, other) in best.items():
            shared[number][text] += weight * other * math.log(1 + total / len(best))
    shared.pop(recording, None)

    scores = {number: round(math.fsum(parts.values()), 4) for number, parts in shared.items()}
    cutoff = max(_WEAKEST * max(scores.values(), default=0), *sorted(scores.values())[-limit:][:1], 0)
    found = [
        Related(
            os.fsdecode(db.execute("SELECT path FROM recordings WHERE id = ?", (number,)).fetchone()[0]),
            score,
            tuple(sorted(shared[number], key=shared[number].__getitem__, reverse=True)[:_SHOWN_PHRASES]),
            number,
        )
        for number, score in scores.items()
        if score >= cutoff
    ]
    return sorted(found, key=lambda other: (-other.score, other.source))[:limit]
