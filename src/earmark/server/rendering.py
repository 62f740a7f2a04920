"""Fill the server's templates, and answer errors in the form that the client reads."""

from collections.abc import Mapping
from functools import cache
from pathlib import PurePath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from earmark.core.clock import clock
from earmark.export.html import stylesheet
from earmark.formatting.display import counted, one_line

_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'self'; base-uri 'none'"
)


def page(
    template: str, status: int = 200, headers: Mapping[str, str] | None = None, **values: Any
) -> Response:
    text = _environment().get_template(template).render(values)
    return HTMLResponse(
        text.encode(errors="replace"), status, {"Content-Security-Policy": _POLICY, **(headers or {})}
    )


def problem(
    request: Request, status: int, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    if wants_page(request):
        return page("problem.html", status, headers, message=message)
    return JSONResponse({"detail": one_line(message)}, status, headers)


def wants_page(request: Request) -> bool:
    return request.method == "GET" and "text/html" in request.headers.get("accept", "")


def asset(name: str) -> str:
    environment = _environment()
    assert environment.loader is not None
    return environment.loader.get_source(environment, name)[0]


@cache
def _environment() -> Environment:
    loader = PackageLoader("earmark.server")
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals["style"] = Markup(stylesheet() + loader.get_source(environment, "library.css")[0])
    environment.filters.update(
        clock=clock,
        counted=counted,
        file_name=lambda source: one_line(PurePath(source).name),
        folder_name=lambda source: one_line(PurePath(source).parent.name),
    )
    return environment
