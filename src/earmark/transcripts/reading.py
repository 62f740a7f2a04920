"""From a file to a transcript."""

import unicodedata
from dataclasses import replace
from pathlib import Path

from earmark.core.errors import InputError
from earmark.core.records import Transcript
from earmark.core.types import StrPath
from earmark.system.files import is_binary, naming, read_head, read_text
from earmark.transcripts.kinds import MEDIA_EXTENSIONS, is_word_file, kind_of

_DOCUMENTS = {
    ".docx": "a Word file that is damaged or locked with a password",
    ".stl": "EBU STL subtitles, which Earmark does not read: convert them to SRT or WebVTT",
    **dict.fromkeys(
        (".doc", ".odt", ".pages", ".pdf"), "a formatted document: save it as plain text or .docx"
    ),
    **dict.fromkeys((".xls", ".xlsx", ".ods"), "a spreadsheet: save it as CSV"),
}


def is_transcript(path: StrPath) -> bool:
    """Whether the file is to be read and not decoded. Prose under a name like "talk.mp3" is not."""
    file = Path(path)
    named_as_media = file.suffix.lower() in MEDIA_EXTENSIONS
    if named_as_media and is_binary(path):
        return False
    if (head := read_head(path)) is None:
        return file.suffix.lower() in _DOCUMENTS or is_word_file(file)
    with naming(path):
        return not named_as_media or kind_of(head, file) != "text"


def read_transcript(path: StrPath, *, tier: str | None = None) -> Transcript:
    """The words of a file, with whatever times, confidences and speakers it has.

    `tier` names the tier of a TextGrid or ELAN file that holds the words.
    Raises InputError if the file cannot be used.
    """
    from earmark.transcripts.parsing import parse

    text = load(path)
    with naming(path):
        transcript = parse(text, Path(path), tier)
    last = max((word.end for word in transcript.words if word.end is not None), default=None)
    duration = transcript.duration if last is None else max(transcript.duration or 0.0, last)
    return replace(transcript, source=str(path), duration=duration)


def load(path: StrPath) -> str:
    """The text of a text file or of a Word file."""
    from earmark.transcripts.documents import word_text

    file = Path(path)
    if read_head(path) is None:
        with naming(path):
            if is_word_file(file):
                return unicodedata.normalize("NFC", word_text(file))
            if cause := _DOCUMENTS.get(file.suffix.lower()):
                raise InputError(cause)
    return read_text(path)
