"""Put the server together and run it."""

import ipaddress
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

import uvicorn
from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException

from earmark.core.errors import EarmarkError, InputError, OptionError
from earmark.core.version import VERSION
from earmark.library import Library, NotIndexedError
from earmark.library.choices import choices_from
from earmark.server.api import api_routes
from earmark.server.guard import Guard
from earmark.server.media import Copies, media_routes
from earmark.server.pages import page_routes
from earmark.server.rendering import problem
from earmark.server.settings import Settings
from earmark.server.uploads import Uploads, upload_routes

_STATUSES: dict[type[Exception], int] = {NotIndexedError: 404, InputError: 400, OptionError: 400}
_SHUTDOWN_SECONDS = 2


def create_app(library: Library, settings: Settings | None = None) -> FastAPI:
    """An ASGI application for the library, which is made if there is none yet."""
    settings = settings or Settings()
    # A wrong option or file is said now, not at the first request.
    choices_from(settings.options)
    if not library.path.exists():
        library.index()
    library.totals()
    uploads, copies = Uploads(library, settings), Copies()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        uploads.start()
        with closing(uploads), closing(copies):
            yield

    app = FastAPI(
        title="Earmark",
        version=VERSION,
        summary="Search a library of recordings, and add to it.",
        lifespan=lifespan,
        # FastAPI's own pages load scripts from other sites, so /docs is drawn here from the same schema.
        docs_url=None,
        redoc_url=None,
        # It would pass queries and tokens to OpenTelemetry. A FastAPI that has none ignores this.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={EarmarkError: _explain, HTTPException: _explain},
    )
    app.include_router(api_routes(library))
    app.include_router(upload_routes(uploads))
    app.include_router(media_routes(library, copies))
    app.include_router(page_routes(library, settings), include_in_schema=False)
    app.add_middleware(Guard, token=settings.token)
    return app


def open_socket(host: str, port: int, settings: Settings) -> socket.socket:
    """Open the port. Anything but loopback is refused unless there is a token."""
    if not 0 <= port < 2**16:
        raise OptionError(f"port must be from 0 to 65535, not {port}")
    host = "127.0.0.1" if host == "localhost" else host.strip("[]")
    try:
        is_loopback = ipaddress.ip_address(host).is_loopback
    except ValueError:
        is_loopback = False
    if not is_loopback and settings.token is None:
        raise OptionError(
            f"other machines could reach {host or 'that address'}, so set --token or EARMARK_TOKEN"
        )
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise OptionError(f"cannot listen on {host} port {port}: {cause}") from error


def serve(app: FastAPI, listener: socket.socket) -> None:
    # Addresses hold queries and tokens, so none is logged.
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, timeout_graceful_shutdown=_SHUTDOWN_SECONDS
    )
    uvicorn.Server(config).run([listener])


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return problem(request, error.status_code, error.detail, error.headers)
    return problem(request, _STATUSES.get(type(error), 500), str(error))
