"""The pages for people."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse

from earmark.core.errors import InputError, OptionError
from earmark.export.html import render_page
from earmark.library import Library, NotIndexedError
from earmark.server.api import MOST_RESULTS, Filters, Limit, Offset
from earmark.server.media import indexed_media
from earmark.server.rendering import asset, page
from earmark.server.settings import Settings

_HOME_PHRASES = 40
_HOME_RECORDINGS = 8
_PAGE_PHRASES = 300
_PAGE_RECORDINGS = 50


def page_routes(library: Library, settings: Settings) -> APIRouter:
    router = APIRouter()

    @router.get("/")
    def home(filters: Filters, q: str = "", limit: Limit = 20) -> Response:
        if q.strip():
            try:
                hits = library.search(q, limit=limit + 1, **filters)
            except (
                NotIndexedError,
                OptionError,
            ) as error:  # The form stays, so that the filter can be mended.
                status = 404 if isinstance(error, NotIndexedError) else 400
                return page("search.html", status, query=q, filters=filters, hits=[], problem=str(error))
            more = min(2 * limit, MOST_RESULTS) if limit < min(len(hits), MOST_RESULTS) else None
            return page("search.html", query=q, filters=filters, hits=hits[:limit], more=more, problem=None)
        return page(
            "home.html",
            totals=library.totals(),
            phrases=library.phrases(limit=_HOME_PHRASES),
            recordings=library.recordings(limit=_HOME_RECORDINGS),
        )

    @router.get("/phrases")
    def phrases(starting: Annotated[str, Query(max_length=100)] = "", offset: Offset = 0) -> Response:
        listed = library.phrases(limit=_PAGE_PHRASES + 1, offset=offset, starting=starting)
        return page(
            "phrases.html",
            phrases=listed,
            initials=library.initials(),
            starting=starting,
            offset=offset,
            size=_PAGE_PHRASES,
        )

    @router.get("/recordings")
    def recordings(offset: Offset = 0) -> Response:
        listed = library.recordings(limit=_PAGE_RECORDINGS + 1, offset=offset)
        return page(
            "recordings.html",
            recordings=listed,
            totals=library.totals(),
            offset=offset,
            size=_PAGE_RECORDINGS,
        )

    @router.get("/recordings/{id}")
    def recording(id: int) -> Response:
        result = library.result(id)
        try:
            indexed_media(library, id)
            text = render_page(result, media_url=f"/media/{id}", library_url="/")
        except (HTTPException, InputError):
            # The words can still be read when the recording is out of reach.
            text = render_page(replace(result, media=None), library_url="/")
        return HTMLResponse(text.encode(errors="replace"))

    @router.get("/recordings/{id}/related")
    def related(id: int) -> Response:
        return page("related.html", recording=library.recording(id), others=library.related(id, limit=20))

    @router.get("/upload")
    def upload() -> Response:
        return page("upload.html", settings=settings)

    @router.get("/upload.js")
    def upload_script() -> Response:
        return Response(asset("upload.js"), media_type="text/javascript")

    @router.get("/docs")
    def docs(request: Request) -> Response:
        return page("docs.html", schema=request.app.openapi(), has_token=settings.token is not None)

    return router
