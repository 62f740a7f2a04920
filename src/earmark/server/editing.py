"""The API for correcting a recording, which its page uses too."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from earmark.core.errors import EarmarkError, InputError
from earmark.core.records import Transcript, Word
from earmark.export.html.editing import Keeper, Kept
from earmark.library import KeptCorrection, Library, LibraryError, NotIndexedError

_MOST_RULES = 1000

Wait = Annotated[
    bool, Query(description="Answer only when this recording's phrases and search have followed.")
]


class NewCorrections(BaseModel):
    rules: list[str] = Field(max_length=_MOST_RULES, description="Lines of a corrections file.")
    all_recordings: bool = Field(False, description="For every recording, and later ones.")


@dataclass(frozen=True, slots=True)
class Stored:
    corrections: list[int]


class Editor:
    """Applies a library's corrections once they are stored: first where they were made, then elsewhere."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._turns: dict[int | None, threading.Lock] = defaultdict(threading.Lock)
        self._warming = threading.Thread(target=_load_models)
        self._starting = threading.Lock()

    def apply(self, recording: int | None) -> None:
        with self._turns[recording]:
            report = self._library.apply_corrections(recording)
        if report.failed:
            raise LibraryError(report.failed[0])

    def apply_soon(self, recordings: Sequence[int | None]) -> None:
        """In turn, in the background. None stands for all."""

        def work() -> None:
            for recording in recordings:
                # What fails stays stale, and is reported to whoever next asks for its corrections.
                with suppress(EarmarkError):
                    self.apply(recording)

        if recordings:
            threading.Thread(target=work, daemon=True).start()

    def warm_up(self) -> None:
        """While the first edit is being typed."""
        with self._starting:
            if self._warming.ident is None:
                self._warming.start()

    def keeper(self, recording: int) -> Keeper:
        """For the recording's page. A result that is read after this shows these corrections."""
        with suppress(LibraryError):  # A read-only library is shown as it is.
            self.apply(recording)
        kept = [
            Kept(one.rule, one.matches, one.id, for_all=one.recording is None)
            for one in self._library.corrections(recording)
        ]
        return Keeper(f"/api/recordings/{recording}/corrections", kept)

    def close(self) -> None:
        """Lets the edited recordings finish. The rest follow when they are next opened or indexed."""
        for recording, turn in list(self._turns.items()):
            if recording is not None:
                with turn:
                    pass
        if self._warming.is_alive():
            self._warming.join()


def editing_routes(library: Library, editor: Editor) -> APIRouter:
    router = APIRouter(prefix="/api/recordings/{id}/corrections")

    def follow(id: int, *, wait: bool, elsewhere: bool) -> None:
        later: list[int | None] = [] if wait else [id]
        try:
            if wait:
                editor.apply(id)
        finally:  # The others follow even if this one cannot.
            editor.apply_soon([*later, None] if elsewhere else later)

    @router.get("")
    def corrections(id: int) -> list[KeptCorrection]:
        """The corrections that hold for a recording, once they have all been applied to it."""
        editor.apply(id)
        editor.warm_up()
        return [
            replace(one, source=one.source and one.source.encode(errors="replace").decode())
            for one in library.corrections(id)
        ]

    @router.post("", status_code=201)
    def correct(id: int, new: NewCorrections, wait: Wait = True) -> Stored:
        """Correct words, name speakers, hide phrases or rename sections. Gives the corrections' ids."""
        library.recording(id)
        report = library.correct(*new.rules, recording=None if new.all_recordings else id, apply=False)
        if not report.corrections:
            raise InputError("give at least one rule, such as 'Seth => Ceph'")
        follow(id, wait=wait, elsewhere=new.all_recordings)
        return Stored(report.corrections)

    @router.delete("/{correction}", status_code=204)
    def withdraw(id: int, correction: int, wait: Wait = True) -> Response:
        """Undo one of them. One that is for all recordings is undone in all."""
        if correction not in (one.id for one in library.corrections(id)):
            raise NotIndexedError(f"{correction}: this recording has no such correction")
        library.withdraw(correction, apply=False)
        # Its name may also have joined the vocabulary of other recordings.
        follow(id, wait=wait, elsewhere=True)
        return Response(status_code=204)

    return router


def _load_models() -> None:
    from earmark.library import indexing  # noqa: F401
    from earmark.pipeline.api import extract

    extract(Transcript(tuple(Word(text, confidence=1.0) for text in ("solar", "sail")), "en"))
