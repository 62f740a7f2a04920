"""Ranked keyphrases with times from speech."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# Both libraries report usage by default, and read these when first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

from earmark.errors import EarmarkError, InputError, ModelError, OptionError, OutputError
from earmark.options import Options
from earmark.records import Keyphrase, Mention, Rejection, Result, Section, Transcript, Word

if TYPE_CHECKING:
    from earmark.library import Library
    from earmark.pipeline import extract, extract_many, transcribe, transcribe_many

__version__ = "0.1.0"
__all__ = [
    "EarmarkError",
    "InputError",
    "Keyphrase",
    "Library",
    "Mention",
    "ModelError",
    "OptionError",
    "Options",
    "OutputError",
    "Rejection",
    "Result",
    "Section",
    "Transcript",
    "Word",
    "extract",
    "extract_many",
    "transcribe",
    "transcribe_many",
]


def __getattr__(name: str) -> Any:
    """Import the heavy parts on first use, so that the command starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'earmark' has no attribute {name!r}")
    return getattr(import_module("earmark.library" if name == "Library" else "earmark.pipeline"), name)
