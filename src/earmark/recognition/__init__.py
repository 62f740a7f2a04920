"""From sound to timed words."""

from typing import TYPE_CHECKING

from earmark.core.lazy import lazy_names
from earmark.recognition.protocol import Recogniser, Rescorer

if TYPE_CHECKING:
    from earmark.recognition.alignment import Alignment, align_script, needs_times

__all__ = ["Alignment", "Recogniser", "Rescorer", "align_script", "needs_times"]
__getattr__ = lazy_names(__name__, {"alignment": ["Alignment", "align_script", "needs_times"]})
