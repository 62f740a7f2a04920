"""From sound to timed words."""

from earmark.recognition.protocol import Recogniser, Rescorer

__all__ = ["Recogniser", "Rescorer"]
