"""A library in the browser, and its JSON API."""

from earmark.server.app import create_app, listen, serve
from earmark.server.settings import Settings

__all__ = ["Settings", "create_app", "listen", "serve"]
