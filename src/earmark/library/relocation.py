"""Point a library at an archive that has moved, perhaps to another system."""

from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection

from earmark.core.errors import InputError
from earmark.library import store
from earmark.library.database import NotIndexedError
from earmark.library.records import IndexReport
from earmark.library.sources import absolute, describe, slashed


def relocate(db: Connection, old: str, new: Path) -> IndexReport:
    """An item moves only if files of its size are at the new place; the others are reported and stay."""
    items = store.stored_items(db)
    # The old place may be written as another system writes it, so it is compared as text.
    for prefix in (slashed(old), slashed(absolute(old))):
        if under := {n: item for n, item in items.items() if slashed(item.source.path).startswith(prefix)}:
            break
    else:
        raise NotIndexedError(f"{old}: nothing in the library lies there")

    def moved(path: Path) -> Path:
        return new / slashed(path).removeprefix(prefix)

    report = IndexReport()
    for number, item in under.items():
        transcript = item.source.transcript and moved(item.source.transcript)
        source = replace(item.source, path=moved(item.source.path), transcript=transcript)
        try:
            if source.stamp().size != item.stamp.size:
                raise InputError("is not the size of the file that was indexed")
            if store.find(db, source.path) not in (None, number):
                raise InputError("is in the library already")
        except (InputError, OSError) as error:
            report.failed.append(describe(source.path, error))
        else:
            # The old dates stay. If a copy changed them, the next run checks the content once.
            store.point_at(db, number, source, item.stamp)
            report.moved.append(str(source.path))
    return report
