"""Ranked keyphrases with times from speech."""

import os
from typing import TYPE_CHECKING

# Both libraries report usage by default, and read these when first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

from earmark.core.errors import EarmarkError, InputError, ModelError, OptionError, OutputError
from earmark.core.lazy import lazy_names
from earmark.core.records import (
    Correction,
    Edit,
    Keyphrase,
    Mention,
    Rejection,
    Result,
    Section,
    Sentence,
    Speaker,
    Transcript,
    Word,
)
from earmark.core.version import VERSION
from earmark.pipeline.options import Options

if TYPE_CHECKING:
    from earmark.library import Library
    from earmark.pipeline.api import extract, extract_many, transcribe, transcribe_many

__version__ = VERSION
__all__ = [
    "Correction",
    "EarmarkError",
    "Edit",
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
    "Sentence",
    "Speaker",
    "Transcript",
    "Word",
    "extract",
    "extract_many",
    "transcribe",
    "transcribe_many",
]
__getattr__ = lazy_names(
    __name__,
    {"library": ["Library"], "pipeline.api": ["extract", "extract_many", "transcribe", "transcribe_many"]},
)
