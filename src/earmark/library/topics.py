"""The library's phrases."""

from sqlite3 import Connection

from earmark.library.records import Phrase
from earmark.library.terms import fold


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
