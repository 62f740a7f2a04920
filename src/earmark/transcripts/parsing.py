"""From a file's text to a transcript, through the reader for its kind."""

from dataclasses import replace
from pathlib import Path

from earmark.core.records import Transcript
from earmark.system.files import HEAD_BYTES, parse_json
from earmark.transcripts.documents import html_text, looks_like_markdown, markdown_text
from earmark.transcripts.kinds import (
    MARKDOWN_EXTENSIONS,
    Kind,
    kind_of,
    refusal,
    refuse_data,
    refuse_settings,
)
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

_READERS = {"cues": read_cues, "ass": read_ass, "sami": read_sami, "ctm": read_ctm, "stm": read_stm}


def parse(text: str, path: Path, tier: str | None = None) -> Transcript:
    if (kind := kind_of(text[:HEAD_BYTES], path)) != "json":
        transcript = _parse_text(text, kind, path, tier)
    elif is_own(document := parse_json(text)):
        with expecting("Earmark JSON"):
            return read_own(document)
    else:
        transcript = read_json(document)
    warnings = transcript.warnings
    if damaged := sum("\ufffd" in word.text for word in transcript.words):
        warnings += (f"bytes that are cut off or in another encoding spoil {damaged:,} of its words",)
    return replace(transcript, language=true_language(transcript), warnings=warnings)


def _parse_text(text: str, kind: Kind, path: Path, tier: str | None) -> Transcript:
    is_markdown = path.suffix.lower() in MARKDOWN_EXTENSIONS or text[:100].lstrip().startswith("|")
    match kind:
        case _ if kind in _READERS:
            return _READERS[kind](text)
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
    timed = any(word.start is not None for word in transcript.words[:1])
    refuse_settings(text[:HEAD_BYTES], timed=timed)
    if not timed:
        refuse_data(text[:HEAD_BYTES], path)
    return transcript
