"""One self-contained page that shows a result and plays each phrase."""

import base64
import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined, Template
from markupsafe import Markup

from earmark.audio import probe
from earmark.core.clock import clock
from earmark.core.records import Result
from earmark.export.html.editing import Keeper
from earmark.export.html.view import page_view

__all__ = ["Keeper", "render_page", "stylesheet"]

TEMPLATES = files("earmark.export") / "templates"
STYLES = ("base", "page", "gist", "tones", "editing")
SCRIPTS = (
    *("content", "player", "speakers", "following", "transcript", "bookmark", "tones", "mentions"),
    *("rules", "matching", "preview", "edits", "pins", "editing", "asking", "correcting", "cursor", "naming"),
    *("keys", "address"),
)
"""As each loads, it uses only those before it."""
PIECE_BYTES = 3 * 2**19
"""The recording is embedded in pieces that a browser decodes without a noticeable stall."""


def render_page(
    result: Result,
    *,
    media_url: str | None = None,
    library_url: str | None = None,
    keeper: Keeper | None = None,
    controls: Markup | None = None,
) -> str:
    """The page, with a small copy of `result.media` inside it unless `media_url` says where to play it from.

    `library_url` adds a link back to a library. An address that ends in `#t=SECONDS` opens at that second.
    Edits go to the `keeper`; without one, the reader saves them as a file.
    A server's `controls` end the masthead, and may load that server's scripts.
    """
    media = probe(result.media) if result.media else None
    player = "video" if media and media.has_video else "audio" if media or media_url else None
    view = page_view(result, media.duration if media else None, keeper)
    recording = b""
    if result.media and not media_url:
        from earmark.export.html.playable import playable_copy

        channel = result.settings.get("channel")
        copy = playable_copy(
            result.media,
            track=result.settings.get("track"),
            channel=channel if isinstance(channel, int) else None,
        )
        recording, player = copy.content, copy.mime_type.partition("/")[0]
        view["data"]["mimeType"] = copy.mime_type
    scripts = (*SCRIPTS, "syncing" if keeper else "saving")
    script = "\n".join(['"use strict";', *(_read(f"{name}.js") for name in scripts)])
    return _template().render(
        view,
        player=player,
        media_url=media_url,
        library_url=library_url,
        controls=controls,
        recording=_pieces(recording),
        policy=_policy(script, embedded=not media_url, served=bool(keeper or controls)),
        style=Markup("".join(_read(f"{name}.css") for name in STYLES)),
        script=Markup(script),
    )


def stylesheet() -> str:
    """The colours, type and controls that other pages share with this one."""
    return _read("base.css")


def _policy(script: str, *, embedded: bool, served: bool) -> str:
    """Tells the browser to run no script but ours, and to fetch only the recording or from our server."""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    scripts = f"script-src 'sha256-{digest}'" + " 'self'; connect-src 'self'" * served
    return (
        f"default-src 'none'; {scripts}; style-src 'unsafe-inline'; img-src data:; "
        f"media-src {'blob:' if embedded else '* file:'}; base-uri 'none'"
    )


def _pieces(content: bytes) -> Iterator[Markup]:
    for start in range(0, len(content), PIECE_BYTES):
        yield Markup(base64.b64encode(content[start : start + PIECE_BYTES]).decode())


@cache
def _read(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


@cache
def _template() -> Template:
    environment = Environment(
        loader=FunctionLoader(_read),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(clock=clock, percent=lambda part, whole: round(100 * part / whole, 2))
    return environment.get_template("page.html")
