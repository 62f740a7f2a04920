"""The JSON API for reading a library."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated, TypeVar

from fastapi import APIRouter, Depends, Query, Response

from earmark import export
from earmark.core.errors import InputError, OutputError
from earmark.library import Hit, Library, Phrase, Recording, Related, Totals

MOST_RESULTS = 1000

Limit = Annotated[int, Query(ge=1, le=MOST_RESULTS, description="How many to give.")]
Offset = Annotated[int, Query(ge=0, le=10**9, description="How many to skip.")]
Record = TypeVar("Record", Hit, Recording, Related)


def _filters(
    speaker: Annotated[str, Query(description="Only what this person says.")] = "",
    folder: Annotated[str, Query(description="Only recordings in this folder: its path, or a part.")] = "",
    since: Annotated[
        str, Query(description="Only those of this date or later: 2024, 2024-03 or 2024-03-05.")
    ] = "",
    until: Annotated[str, Query(description="Only those of this date or earlier.")] = "",
) -> dict[str, str]:
    """A form sends its empty fields too."""
    given = {"speaker": speaker, "folder": folder, "since": since, "until": until}
    return {name: value.strip() for name, value in given.items() if value.strip()}


Filters = Annotated[dict[str, str], Depends(_filters)]


def api_routes(library: Library) -> APIRouter:
    router = APIRouter(prefix="/api")

    @router.get("/search")
    def search(
        q: Annotated[
            str, Query(description="Plain words or a question. Those in quotes must be said exactly.")
        ],
        filters: Filters,
        limit: Limit = 20,
    ) -> list[Hit]:
        """The moments where something is said or answered, keyphrases and exact phrases first."""
        return list(map(_sendable, library.search(q, limit=limit, **filters)))

    @router.get("/phrases")
    def phrases(
        limit: Limit = 20,
        offset: Offset = 0,
        starting: Annotated[
            str | None, Query(description="List those that start so, alphabetically.")
        ] = None,
    ) -> list[Phrase]:
        """The library's top phrases."""
        return library.phrases(limit=limit, offset=offset, starting=starting)

    @router.get("/library")
    def totals() -> Totals:
        """How much the library holds."""
        return library.totals()

    @router.get("/recordings")
    def recordings(limit: Limit = 100, offset: Offset = 0) -> list[Recording]:
        """The recordings, in the order of their paths."""
        return list(map(_sendable, library.recordings(limit=limit, offset=offset)))

    @router.get("/recordings/{id}")
    def recording(id: int) -> Recording:
        """One recording, with its keyphrases and the settings that made them."""
        return _sendable(library.recording(id))

    @router.get("/recordings/{id}/related")
    def related(id: int, limit: Limit = 10) -> list[Related]:
        """Recordings on the same subject, with phrases that both say."""
        return list(map(_sendable, library.related(id, limit=limit)))

    @router.get("/recordings/{id}/result")
    def result(
        id: int, format: Annotated[str, Query(description=", ".join(export.FORMATS) + ".")] = "json"
    ) -> Response:
        """The whole result, as `earmark --format` writes it: words, mentions and sections."""
        try:
            text = export.render(library.result(id), format)
        except OutputError as error:
            raise InputError(str(error)) from error
        kind = "application/json" if format.endswith("json") else "text/plain"
        return Response(text.encode(errors="replace"), media_type=kind)

    return router


def _sendable(record: Record) -> Record:
    """JSON cannot carry a file name that is not valid Unicode."""
    if isinstance(record, Recording):
        media, transcript = (path and Path(_valid(path)) for path in (record.media, record.transcript))
        record = replace(
            record, media=media, transcript=transcript, warnings=tuple(map(_valid, record.warnings))
        )
    return replace(record, source=_valid(record.source))


def _valid(name: str | Path) -> str:
    return os.fspath(name).encode(errors="replace").decode()
