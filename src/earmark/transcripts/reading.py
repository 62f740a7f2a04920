"""From a file to a transcript, through the reader for its kind."""

import unicodedata
from dataclasses import replace
from pathlib import Path

from earmark.core.errors import InputError
from earmark.core.records import Transcript
from earmark.core.types import StrPath
from earmark.system.files import HEAD_BYTES, is_binary, naming, parse_json, read_head, read_text
from earmark.transcripts.documents import (
    html_text,
    is_word_file,
    looks_like_markdown,
    markdown_text,
    word_text,
)
from earmark.transcripts.kinds import MEDIA_EXTENSIONS, kind_of, refusal, refuse_data
from earmark.transcripts.languages import true_language
from earmark.transcripts.nist import read_ctm, read_stm
from earmark.transcripts.own import is_own, read_own
from earmark.transcripts.plain import read_plain
from earmark.transcripts.subtitles import read_ass, read_cues, read_sami
from earmark.transcripts.table import read_table
from earmark.transcripts.textgrid import read_textgrid
from earmark.transcripts.values import UnknownFormatError, expecting
from earmark.transcripts.vendors import read_json
from earmark.transcripts.xml_files import read_xml

MARKDOWN_EXTENSIONS = (".md", ".markdown")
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
    text = load(path)
    with naming(path):
        transcript = parse(text, Path(path), tier)
    last = max((word.end for word in transcript.words if word.end is not None), default=None)
    duration = transcript.duration if last is None else max(transcript.duration or 0.0, last)
    return replace(transcript, source=str(path), duration=duration)


def load(path: StrPath) -> str:
    """The text of a text file or of a Word file."""
    file = Path(path)
    if read_head(path) is None:
        with naming(path):
            if is_word_file(file):
                return unicodedata.normalize("NFC", word_text(file))
            if cause := _DOCUMENTS.get(file.suffix.lower()):
                raise InputError(cause)
    return read_text(path)


def parse(text: str, path: Path, tier: str | None = None) -> Transcript:
    if kind_of(text[:HEAD_BYTES], path) != "json":
        transcript = _parse_text(text, path, tier)
    elif is_own(document := parse_json(text)):
        with expecting("Earmark JSON"):
            return read_own(document)
    else:
        transcript = read_json(document)
    warnings = transcript.warnings
    if damaged := sum("\ufffd" in word.text for word in transcript.words):
        warnings += (f"bytes that are cut off or in another encoding spoil {damaged:,} of its words",)
    return replace(transcript, language=true_language(transcript), warnings=warnings)


def _parse_text(text: str, path: Path, tier: str | None) -> Transcript:
    is_markdown = path.suffix.lower() in MARKDOWN_EXTENSIONS or text[:100].lstrip().startswith("|")
    match kind_of(text[:HEAD_BYTES], path):
        case "cues":
            return read_cues(text)
        case "ass":
            return read_ass(text)
        case "sami":
            return read_sami(text)
        case "ctm":
            return read_ctm(text)
        case "stm":
            return read_stm(text)
        case "textgrid":
            return read_textgrid(text, tier)
        case "xml":
            return read_xml(text, tier)
        case "table" if not is_markdown:
            return read_table(text)
        case "html":
            page = _parse_lines(html_text(text), path)
            if not any(word.start is not None or word.speaker for word in page.words):
                raise UnknownFormatError("a web page with no times or speakers: save its words as plain text")
            return page
        case "other":
            raise refusal(text[:HEAD_BYTES])
    return _parse_lines(markdown_text(text) if is_markdown or looks_like_markdown(text) else text, path)


def _parse_lines(text: str, path: Path) -> Transcript:
    if kind_of(text[:HEAD_BYTES], path) == "table":
        return read_table(text)
    transcript = read_plain(text)
    if not any(word.start is not None for word in transcript.words[:1]):
        refuse_data(text[:HEAD_BYTES], path)
    return transcript
