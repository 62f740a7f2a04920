"""Write a library's results out as files."""

from collections import Counter
from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path
from sqlite3 import Connection

from earmark import export
from earmark.errors import EarmarkError, OptionError, OutputError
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
    stems = Counter(str(path.with_suffix("")).casefold() for path in paths.values())
    report = IndexReport()
    for number, path in paths.items():
        # "talk.mp3" and "talk.wav" keep their extensions, to stay apart.
        name = path.stem if stems[str(path.with_suffix("")).casefold()] == 1 else path.name
        inside = [part.strip(":\\/") for part in path.parent.parts[shared:]]
        target = folder.joinpath(*inside, name + export.FORMATS[format].extension)
        try:
            if target in indexed:
                raise OutputError(f"its export would overwrite your own file {target}")
            export.write(store.read_result(db, number), target, format, replace=False)
        except (EarmarkError, OSError) as error:
            report.failed.append(describe(path, error))
        else:
            report.added.append(str(target))
    return report
