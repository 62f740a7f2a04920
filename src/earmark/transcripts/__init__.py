"""Read the transcripts that people already have."""

from dataclasses import replace

from earmark.files import naming, parse_json, read_head, read_text
from earmark.options import StrPath
from earmark.records import Transcript
from earmark.transcripts.own import read_own
from earmark.transcripts.plain import from_text

__all__ = ["from_text", "is_transcript", "read_transcript"]


def is_transcript(path: StrPath) -> bool:
    return read_head(path) is not None


def read_transcript(path: StrPath, *, tier: str | None = None) -> Transcript:
    text = read_text(path)
    with naming(path):
        transcript = read_own(parse_json(text)) if text.lstrip().startswith("{") else from_text(text)
    return replace(transcript, source=str(path))
