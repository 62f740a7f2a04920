"""Read the transcripts that people already have, whatever the file is called."""

from earmark.transcripts.plain import from_text
from earmark.transcripts.reading import is_transcript, read_transcript
from earmark.transcripts.sniffing import sniff

__all__ = ["from_text", "is_transcript", "read_transcript", "sniff"]
