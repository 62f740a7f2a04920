"""A library in the browser, and its JSON API."""

from earmark.server.app import create_app, open_socket, serve
from earmark.server.settings import Settings

__all__ = ["Settings", "create_app", "open_socket", "serve"]
