"""Narrow a search to a speaker, a folder or some dates."""

import os
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from sqlite3 import Connection

import numpy as np

from earmark.core.errors import OptionError
from earmark.core.types import StrPath
from earmark.library.database import NotIndexedError
from earmark.library.dates import period
from earmark.library.postings import labels_with, under
from earmark.library.query import MAX_QUERY_CHARACTERS
from earmark.library.shelf import Shelf
from earmark.library.sources import absolute, slashed
from earmark.library.terms import parts_of_text, quoted
from earmark.text.arrays import Flags
from earmark.text.languages import UNKNOWN


@dataclass(frozen=True, slots=True)
class Filters:
    speaker: str | None = None
    folder: StrPath | None = None
    since: date | str | None = None
    until: date | str | None = None

    def __post_init__(self) -> None:
        for name, value in (("speaker", self.speaker), ("folder", self.folder)):
            if value is not None and not 0 < len(os.fspath(value).strip()) <= MAX_QUERY_CHARACTERS:
                raise OptionError(f"the {name} must have from 1 to {MAX_QUERY_CHARACTERS:,} characters")
        first, last = self._days
        if first > last:
            raise OptionError(f"since {self.since} is later than until {self.until}")

    @property
    def _days(self) -> tuple[date, date]:
        first = date.min if self.since is None else period(self.since)[0]
        return first, date.max if self.until is None else period(self.until)[1]

    def admits(self, speaker: str | None) -> bool:
        """Whole words count, so "Ann" is "Ann Lee" but not "Anna", and "Speaker 1" is not "Speaker 10"."""
        return self.speaker is None or (speaker is not None and _spelt(self.speaker) in _spelt(speaker))

    def allowed(self, db: Connection, shelf: Shelf) -> Flags | None:
        """For each place, whether it may hold a hit. None allows all."""
        if self == Filters():
            return None
        is_chosen = np.ones(len(shelf.ids), bool)
        if self.folder is not None:
            is_chosen &= _in_folder(shelf.sources, os.fspath(self.folder))
        if (days := self._days) != (date.min, date.max):
            is_chosen &= np.array([days[0] <= day <= days[1] for day in shelf.dates], bool)
        allowed = is_chosen.repeat(np.diff(shelf.starts))
        if self.speaker is not None:
            runs = ([part.term for part in parts_of_text(self.speaker, own)] for own in shelf.spoken)
            labels = labels_with(db, " OR ".join(quoted(*run) for run in runs) or quoted())
            allowed &= under(
                shelf, [one for one in labels if one.kind == "speaker" and self.admits(one.text)]
            )
        return allowed


@lru_cache(maxsize=2**12)
def _spelt(name: str) -> str:
    return f" {' '.join(part.spelling for part in parts_of_text(name, UNKNOWN))} "


def _in_folder(sources: list[str], folder: str) -> Flags:
    """A path is tried first; then the folder may be named by any part of one, such as "lectures/2024"."""
    paths = [slashed(source) for source in sources]
    # Windows would call the host of a share's path, which a visitor to the server may have typed.
    if not slashed(folder).startswith("//") and "\0" not in folder:
        try:
            place = slashed(absolute(folder))
        except (OSError, RuntimeError):  # Such as "~nobody".
            place = slashed(folder)
        if (flags := np.array([path.startswith(place) for path in paths], bool)).any():
            return flags
    part = "/" + slashed(folder).lstrip("/").casefold()
    if not (flags := np.array([part in path.casefold() for path in paths], bool)).any():
        raise NotIndexedError(f"{folder}: nothing in the library lies there")
    return flags
