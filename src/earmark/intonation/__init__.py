"""Tones from pitch, and keywords from tones.

After Lezhenin et al., "Automatic intonation-based keyword extraction from academic discourse".
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from earmark.intonation.settings import STEP, Settings

if TYPE_CHECKING:
    from earmark.intonation.keywords import rank
    from earmark.intonation.listener import Intonation, Listener, listen
    from earmark.intonation.tones import Move, Unit, find_moves, find_units
    from earmark.intonation.words import annotate

__all__ = [
    "STEP",
    "Intonation",
    "Listener",
    "Move",
    "Settings",
    "Unit",
    "annotate",
    "find_moves",
    "find_units",
    "listen",
    "rank",
]
_HOMES = {
    **dict.fromkeys(["Intonation", "Listener", "listen"], "listener"),
    **dict.fromkeys(["Move", "Unit", "find_moves", "find_units"], "tones"),
    "annotate": "words",
    "rank": "keywords",
}


def __getattr__(name: str) -> Any:
    """Import NumPy on first use, so that the command's help can show the settings without it."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
