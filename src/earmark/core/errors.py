"""Errors that users can act on. Each message is one line that names the thing and the cause."""

from collections.abc import Iterator
from contextlib import contextmanager


class EarmarkError(Exception):
    """Base of every error that Earmark raises on purpose."""


class InputError(EarmarkError, ValueError):
    """A file or value that cannot be read or used."""


class OptionError(EarmarkError, ValueError):
    """An option that is out of range or does not fit the others."""


class ModelError(EarmarkError, RuntimeError):
    """A model that cannot be found, fetched or loaded."""


class OutputError(EarmarkError, OSError):
    """A result that cannot be written."""


class MissingExtraError(EarmarkError, ImportError):
    """A feature whose optional dependencies are not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the import of an optional dependency, to say how to install it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'this needs {error.name}: run pip install ".[{extra}]" in Earmark\'s source folder'
        ) from error
