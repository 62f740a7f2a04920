"""Tones from pitch, and keywords from tones (Lezhenin et al.)."""

from earmark.intonation.listener import Intonation, Listener, listen
from earmark.intonation.settings import STEP, Settings
from earmark.intonation.words import annotate

__all__ = ["STEP", "Intonation", "Listener", "Settings", "annotate", "listen"]
