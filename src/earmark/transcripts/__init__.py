"""Read the transcripts that people already have, whatever the file is called.

Every run imports this package, even on a recording, so the readers are imported only when they are needed.
"""

from typing import TYPE_CHECKING

from earmark.core.lazy import lazy_names
from earmark.transcripts.reading import is_transcript, read_transcript
from earmark.transcripts.sniffing import sniff

if TYPE_CHECKING:
    from earmark.transcripts.plain import from_text

__all__ = ["from_text", "is_transcript", "read_transcript", "sniff"]
__getattr__ = lazy_names(__name__, {"plain": ["from_text"]})
