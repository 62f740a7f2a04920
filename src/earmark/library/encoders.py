"""Which encoder reads an item: the shipped one for English, and for other languages any that is named."""

from collections.abc import Callable
from typing import NamedTuple

from earmark.core.errors import MissingExtraError, ModelError
from earmark.core.meanings import Meanings
from earmark.core.records import Result
from earmark.library.vectors import VectorRows, vector_rows
from earmark.text import TextView, language_for, view_of
from earmark.text.arrays import Array
from earmark.text.encoder import meanings, shipped_encoder
from earmark.text.meanings import meanings_of


class Reader(NamedTuple):
    version: str
    read: Callable[[TextView], Meanings]
    """The view must have some tokens."""
    ask: Callable[[str], Array]
    """A unit vector for a query."""
    chance: Callable[[], float] = lambda: 0.0
    """How alike it finds texts that have nothing in common."""


def reader_for(language: str, named: str | None, threads: int = 1, *, fetch: bool = True) -> Reader | None:
    if language == "en":
        return Reader(shipped_encoder().version, meanings_of, lambda text: meanings([text])[0])
    if named is None:
        return None
    from earmark.library.multilingual import load_encoder

    encoder = load_encoder(named, threads, fetch=fetch)
    return Reader(encoder.version, encoder.read, encoder.vector, lambda: encoder.chance)


def reader_at_hand(language: str, named: str | None) -> Reader | None:
    """For a search, which downloads nothing, and goes by words where the named encoder is not installed."""
    try:
        return reader_for(language, named, fetch=False)
    except (MissingExtraError, ModelError, OSError):
        if language == "en":
            raise
        return None


def vectors_of(result: Result, named: str | None, threads: int = 1) -> VectorRows | None:
    """None if no encoder knows its language."""
    view = view_of(result.transcript, language_for(result.language))
    if (reader := reader_for(view.language.code, named, threads)) is None:
        return None
    if result.meanings and result.meanings.encoder == reader.version:
        return vector_rows(result.meanings)
    return vector_rows(reader.read(view)) if len(view.tokens) else VectorRows.empty(reader.version)
