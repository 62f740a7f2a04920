"""Give vectors to the items that have none, or another encoder's, from their stored words.

Each item is stored by itself, with the version of its encoder, so a kill loses only those in hand.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from earmark.library import store
from earmark.library.database import DamagedItemError, transaction
from earmark.library.encoders import reader_at_hand, reader_for, vectors_of
from earmark.library.sources import Source
from earmark.library.vectors import VectorRows

_BRIEF_WORDS = 100_000


class Rereading(NamedTuple):
    recording: int
    source: Source
    language: str
    packed: bytes


def named_encoder(db: Connection) -> str | None:
    named: str | None = db.execute("SELECT encoder FROM state").fetchone()[0]
    return named


def name_encoder(db: Connection, name: str) -> None:
    """For all languages but English. "none" goes back to words alone."""
    named = None if name.lower() == "none" else str(Path(name).resolve()) if Path(name).is_dir() else name
    reader_for("", named)  # A wrong name changes nothing.
    with transaction(db):
        db.execute("UPDATE state SET encoder = ?, revision = randomblob(16)", (named,))
        if named is None:
            read = "SELECT id FROM recordings JOIN meanings ON recording = id WHERE language != 'en'"
            for (recording,) in db.execute(read).fetchall():
                store.replace_vectors(db, recording, None)


def unread(db: Connection) -> list[int]:
    """The items that are searched by words alone though they could have vectors."""
    named = named_encoder(db)
    return [*_behind(db, "en", None), *(_behind(db, "", named) if named else ())]


def rereadings(db: Connection, recordings: Iterable[int]) -> Iterator[Rereading]:
    for number in recordings:
        if item := store.stored_items(db, "id = ?", number).get(number):
            (language,) = db.execute("SELECT language FROM recordings WHERE id = ?", (number,)).fetchone()
            yield Rereading(number, item.source, language, store.packed_result(db, number))


def read_again(task: Rereading, named: str | None, threads: int = 1) -> VectorRows | None:
    try:
        return vectors_of(store.unpacked(task.packed, task.source), named, threads)
    except DamagedItemError:  # It is found by its words until it is made again.
        reader = reader_for(task.language, named, threads)
        return reader and VectorRows.empty(reader.version)


def read_if_brief(db: Connection) -> None:
    """In this process, for a search that finds a small library behind."""
    for task in rereadings(db, brief_backlog(db)):
        keep(db, task, read_again(task, None))


def brief_backlog(db: Connection) -> list[int]:
    """The English items that lack their vectors, if the shipped encoder can read them all in some seconds."""
    behind = _behind(db, "en", None)
    return list(behind) if sum(behind.values()) <= _BRIEF_WORDS else []


def keep(db: Connection, task: Rereading, vectors: VectorRows | None) -> None:
    with transaction(db):
        # Another run may have removed or replaced it meanwhile.
        is_there = store.stored_items(db, "id = ?", task.recording)
        if is_there and (not task.packed or store.packed_result(db, task.recording) == task.packed):
            store.replace_vectors(db, task.recording, vectors)


def _behind(db: Connection, language: str, named: str | None) -> dict[int, int]:
    """The number of words of each, among the items in English or else among all the others."""
    condition = "language = 'en'" if language == "en" else "language != 'en'"
    if not db.execute(f"SELECT 1 FROM recordings WHERE {condition}").fetchone():
        return {}
    reader = reader_at_hand(language, named)
    listing = f"SELECT id, words FROM recordings LEFT JOIN meanings ON recording = id WHERE {condition}"
    return dict(db.execute(f"{listing} AND encoder IS NOT ?", (reader.version if reader else "",)))
