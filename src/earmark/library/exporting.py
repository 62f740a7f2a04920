"""Write a library's results out as files."""

from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path
from sqlite3 import Connection

from earmark import export
from earmark.core.errors import EarmarkError, OptionError, OutputError
from earmark.export.saving import distinct_stems
from earmark.library import store
from earmark.library.records import IndexReport
from earmark.library.sources import describe


def export_items(db: Connection, items: Mapping[int, store.Stored], folder: Path, format: str) -> IndexReport:
    """The report lists the files that were written as `added`."""
    if format not in export.FORMATS:
        raise OptionError(f"format must be one of {', '.join(export.FORMATS)}, not {format!r}")
    indexed = {file for item in store.stored_items(db).values() for file in item.source.files}
    paths = {number: item.source.path for number, item in items.items()}
    levels = zip(*(path.parent.parts for path in paths.values()), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    places = [
        Path(*(part.strip(":\\/") for part in path.parent.parts[shared:]), path.name)
        for path in paths.values()
    ]
    report = IndexReport()
    for (number, path), stem in zip(paths.items(), distinct_stems(places), strict=True):
        target = folder / (stem + export.FORMATS[format].extension)
        try:
            if target in indexed:
                raise OutputError(f"its export would overwrite your own file {target}")
            export.write(store.read_result(db, number), target, format, replace=False)
        except (EarmarkError, OSError) as error:
            report.failed.append(describe(path, error))
        else:
            report.added.append(str(target))
    return report
