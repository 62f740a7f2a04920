"""A searchable library of recordings, in one SQLite file."""

from earmark.library.database import DamagedItemError, LibraryError, NotIndexedError
from earmark.library.library import Library
from earmark.library.records import Hit, IndexReport, KeptCorrection, Phrase, Recording, Related, Totals

__all__ = [
    "DamagedItemError",
    "Hit",
    "IndexReport",
    "KeptCorrection",
    "Library",
    "LibraryError",
    "NotIndexedError",
    "Phrase",
    "Recording",
    "Related",
    "Totals",
]
