"""Read the transcripts that people already have, whatever the file is called."""

from dataclasses import replace
from pathlib import Path

from earmark.errors import InputError
from earmark.files import HEAD_BYTES, is_binary, naming, parse_json, read_head, read_text
from earmark.options import StrPath
from earmark.records import Transcript
from earmark.transcripts.ctm import read_ctm
from earmark.transcripts.kinds import MEDIA_EXTENSIONS, kind_of
from earmark.transcripts.plain import from_text
from earmark.transcripts.subtitles import read_ass, read_cues
from earmark.transcripts.table import read_table
from earmark.transcripts.textgrid import read_textgrid
from earmark.transcripts.vendors import SIGNATURE, read_json, shape_of

__all__ = ["from_text", "is_transcript", "read_transcript", "sniff"]

_DOCUMENTS = (".doc", ".docx", ".odt", ".pages", ".pdf")
_PROSE = (".txt", ".text", ".srt", ".vtt")
_FORMATTED = "a web page or formatted document, not a transcript: save it as plain text"


def is_transcript(path: StrPath) -> bool:
    """Whether the file is text, to be read and not decoded. Prose under a name like "talk.mp3" is not."""
    file = Path(path)
    named_as_media = file.suffix.lower() in MEDIA_EXTENSIONS
    if named_as_media and is_binary(path):
        return False
    if (head := read_head(path)) is None:
        return file.suffix.lower() in _DOCUMENTS
    return not named_as_media or kind_of(head, file) != "text"


def sniff(path: StrPath) -> str | None:
    """What a folder's search should make of a file.

    "words" has a time for each word, "cues" has times for cues, lines or turns, "text" is untimed prose,
    and None is no transcript. Raises InputError for a transcript that cannot be read.
    """
    file = Path(path)
    if not (head := read_head(path)) or not head.strip():
        return None
    kind = kind_of(head, file)
    if kind in ("playlist", "markup") or (kind == "text" and file.suffix.lower() not in _PROSE):
        return None
    if kind == "json" and not SIGNATURE.search(head):
        try:
            if shape_of(parse_json(head)) is None:
                return None
        except InputError:
            return None
    words = (from_text(head) if kind == "text" else read_transcript(path)).words
    if kind in ("text", "json") and all(word.start is None for word in words):
        return "text"
    return "words" if sum(word.estimated for word in words) < len(words) / 2 else "cues"


def read_transcript(path: StrPath, *, tier: str | None = None) -> Transcript:
    """The words of a file, with whatever times, confidences and speakers it has.

    `tier` names the tier of a TextGrid that holds the words. Raises InputError if the file cannot be used.
    """
    if Path(path).suffix.lower() in _DOCUMENTS and read_head(path) is None:
        raise InputError(f"{path}: {_FORMATTED}")
    text = read_text(path)
    with naming(path):
        transcript = _read(text, Path(path), tier)
    last = max((word.end for word in transcript.words if word.end is not None), default=None)
    duration = transcript.duration if last is None else max(transcript.duration or 0.0, last)
    return replace(transcript, source=str(path), duration=duration)


def _read(text: str, path: Path, tier: str | None) -> Transcript:
    match kind_of(text[:HEAD_BYTES], path):
        case "json":
            return read_json(parse_json(text))
        case "cues":
            return read_cues(text)
        case "ass":
            return read_ass(text)
        case "ctm":
            return read_ctm(text)
        case "textgrid":
            return read_textgrid(text, tier)
        case "table":
            return read_table(text)
        case "text":
            return from_text(text)
        case "playlist":
            raise InputError("a playlist or link, which Earmark never follows: name the recording itself")
        case "markup":
            raise InputError(_FORMATTED)
