"""Tell formats apart by their content."""

import re
from pathlib import Path
from typing import Literal, TypeAlias

from earmark.transcripts.ctm import LINE
from earmark.transcripts.subtitles import TIMING
from earmark.transcripts.table import find_header

Kind: TypeAlias = Literal["json", "textgrid", "ctm", "cues", "ass", "table", "text", "playlist", "markup"]

_MEDIA = """3g2 3gp aac ac3 aif aifc aiff amr ape asf au avi caf dss dts eac3 flac flv gsm m2ts m4a m4b m4v
mka mkv mov mp2 mp3 mp4 mpeg mpg mpga mts mxf oga ogg ogv opus ra rm sph spx ts vob w64 wav weba webm wma
wmv wv"""
MEDIA_EXTENSIONS = frozenset(f".{name}" for name in _MEDIA.split())

# "[Music] Hello" and "[1] See" open prose, not JSON.
_JSON = (
    r"""\{\s*(?:["'}]|\Z)|\[\s*(?:[{"\]]|\[\s*[\[{"\]\d]|\Z|(?:-?[\d.]+|true|false|null)\s*(?:,|\]\s*\Z))"""
)
_OPENINGS: tuple[tuple[Kind, str], ...] = (
    ("json", rf"(?:(?:```|//).*\n\s*){{0,20}}(?:{_JSON})"),
    ("cues", r"webvtt\b"),
    ("ass", r"(?:;.*\n\s*){0,20}\[(?:script\s+info|events|v4\+?\s+styles)\]"),
    ("textgrid", r'file\s+type\s*=\s*"ootextfile'),
    ("playlist", r"#extm3u|ffconcat\s|\[playlist\]|v=0\s+o=|(?:https?|file|rt[sm]p)://\S+\s*\Z"),
    ("markup", r"<\?xml|<!doctype|<html|<tt[\s>]|<mpd|\{\\rtf|%pdf-|;ffmetadata"),
)


def kind_of(head: str, path: Path) -> Kind:
    """The format of a text from its start. The name counts only where the content says nothing."""
    head = head.lstrip()
    for kind, opening in _OPENINGS:
        if re.match(opening, head, re.IGNORECASE):
            return kind
    rows = [row for row in map(str.strip, head.split("\n", 200)[:200]) if row]
    if any(TIMING.fullmatch(row) for row in rows[:12]):
        return "cues"
    if find_header(head):
        return "table"
    entries = [row for row in rows if not row.startswith((";;", "#"))][:9]
    fitting = sum(bool(LINE.fullmatch(row)) for row in entries)
    if fitting >= len(entries) / 2 if entries else head.startswith(";;"):
        return "ctm"
    return "json" if head and path.suffix.lower() == ".json" else "text"
