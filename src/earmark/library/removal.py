"""Take items out of a library, even on a full disk."""

from collections.abc import Callable, Mapping
from pathlib import Path
from sqlite3 import Connection

from earmark.library import reserve, store
from earmark.library.database import DiskFullError, transaction
from earmark.library.migration import updating
from earmark.library.weights import reweigh

_Choice = Callable[[Connection], Mapping[int, store.Stored]]


def remove(library: Path, choose: _Choice) -> list[Path]:
    """Gives the paths of the items that were chosen."""
    try:
        items = _at_once(library, choose)
    except DiskFullError:
        reserve.release(library)
        items = _one_by_one(library, choose)
    return [item.source.path for item in items.values()]


def _at_once(library: Path, choose: _Choice) -> Mapping[int, store.Stored]:
    with updating(library) as db, transaction(db):
        store.delete(db, items := choose(db))
        reweigh(db)
    return items


def _one_by_one(library: Path, choose: _Choice) -> Mapping[int, store.Stored]:
    """The log is emptied after each, so it never needs more room than one item takes."""
    with updating(library) as db:
        for number in (items := choose(db)):
            with transaction(db):  # Another process may have removed it meanwhile.
                store.delete(db, store.stored_items(db, "id = ?", number))
            db.execute("PRAGMA wal_checkpoint")
        with transaction(db):
            reweigh(db)
    return items
