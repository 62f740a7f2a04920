"""Tones from pitch, and keywords from tones.

After Lezhenin et al., "Automatic intonation-based keyword extraction from academic discourse".
"""

from earmark.intonation.keywords import rank
from earmark.intonation.listener import Intonation, Listener, listen
from earmark.intonation.settings import STEP, Settings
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
