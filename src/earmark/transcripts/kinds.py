"""Tell formats apart by their content."""

import re
from collections import Counter
from pathlib import Path
from typing import Literal, TypeAlias

from earmark.core.errors import InputError
from earmark.transcripts.values import UnknownFormatError

Kind: TypeAlias = Literal[
    "json", "textgrid", "ctm", "stm", "cues", "ass", "sami", "xml", "html", "table", "text", "other"
]

_MEDIA = """3g2 3gp aac ac3 aif aifc aiff amr ape asf au avi caf dss dts eac3 flac flv gsm m2ts m4a m4b m4v
mka mkv mov mp2 mp3 mp4 mpeg mpg mpga mts mxf oga ogg ogv opus ra rm sph spx ts vob w64 wav weba webm wma
wmv wv"""
MEDIA_EXTENSIONS = frozenset(f".{name}" for name in _MEDIA.split())
MARKDOWN_EXTENSIONS = (".md", ".markdown")
TRANSCRIPT_XML = r"<(?:\w+:)?(?:tt|timedtext|transcript|annotation_document)[\s>]"

# "[Music] Hello" and "[1] See" open prose, not JSON.
_JSON = (
    r"""\{\s*(?:["'}]|\Z)|\[\s*(?:[{"\]]|\[\s*[\[{"\]\d]|\Z"""
    r"|(?:-?[\d.]+|true|false|null)\s*(?:,(?!\s*[\d.]+\]\s*\w)|\]\s*\Z))"
)
_PROLOGUE = r"(?:<\?xml[^<>]*>\s*|<!--[^<>]*>\s*){0,20}"
_OPENINGS: tuple[tuple[Kind, str], ...] = (
    ("json", rf"(?:(?:```|//).*\n\s*){{0,20}}(?:{_JSON})"),
    ("cues", r"webvtt\b"),
    ("ass", r"(?:;.*\n\s*){0,20}\[(?:script\s+info|events|v4\+?\s+styles)\]"),
    ("textgrid", r'file\s+type\s*=\s*"ootextfile'),
    ("sami", rf"{_PROLOGUE}<(?:sami|sync)[\s>]"),
    ("html", rf"{_PROLOGUE}<(?:!doctype\s+html|html|head|body|meta)[\s>]"),
    ("html", r"<(cite|time|div|p|h[1-6]|section|article|table|span)[\s>](?s:.*)</\1>\s*(?:<|\Z)"),
    ("xml", rf"<\?xml|<!doctype|<!--|{TRANSCRIPT_XML}"),
    ("xml", r"<([\w:]+)(?:\s[^<>]*)?>\s*<[\w:]+[\s>/]"),
)
_CONVERT = "which Earmark does not read: convert them to SRT or WebVTT"
_OTHER_TRANSCRIPTS = {
    r"scenarist_scc\b": f"Scenarist (SCC) captions, {_CONVERT}",
    r"file\s+format\s*=\s*maccaption": f"MacCaption (MCC) captions, {_CONVERT}",
    r"\{\d+\}\{\d*\}|\[\d+\]\[\d*\]": f"MicroDVD or MPL2 subtitles, {_CONVERT}",
    r"@(?:utf8|begin|font)\b": "a CHAT transcript, which Earmark does not read: export it for ELAN or Praat",
}
_PLAYLIST = r"#extm3u|ffconcat\s|\[playlist\]|v=0\s+o=|<mpd|(?:https?|file|rt[sm]p)://\S+\s*\Z"
_REFUSED = _OTHER_TRANSCRIPTS | {
    _PLAYLIST: "a playlist or link, which Earmark never follows: name the recording itself",
    r"\{\\rtf|%pdf-": "an RTF or PDF document: save it as plain text",
    r";ffmetadata": "FFmpeg's metadata, not a transcript",
    r"speaker\s+\S+\s+\d+\s+[\d.]+\s+[\d.]+\s+<na>": "RTTM, which says who spoke when but holds no words",
}
_SETTING = re.compile(r"(?:- )?[\"']?[A-Za-z_][\w.-]*[\"']? *(?:= *(\S.*)|:(?: +(.*))?)|\[+[\w.\"-]+\]+|---")
_VALUE = re.compile(r"[-\d.:]*|true|false|null|[\[{\"'].*", re.IGNORECASE)


def kind_of(head: str, path: Path) -> Kind:
    """The format of a text from its start. The name counts only where the content says nothing."""
    head = head.lstrip()
    if any(re.match(opening, head, re.IGNORECASE) for opening in _REFUSED):
        return "other"
    for kind, opening in _OPENINGS:
        if re.match(opening, head, re.IGNORECASE):
            return kind
    from earmark.transcripts import nist, subtitles, table

    if subtitles.are_cues(_rows(head)):
        return "cues"
    if table.find_columns(head):
        return "table"
    return nist.kind_of(_rows(head)) or ("json" if head and path.suffix.lower() == ".json" else "text")


def is_word_file(path: Path) -> bool:
    import zipfile

    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.startswith("word/document") for name in archive.namelist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


def refusal(head: str) -> InputError:
    """Why a text of the kind "other" is not read."""
    opening = next(opening for opening in _REFUSED if re.match(opening, head.lstrip(), re.IGNORECASE))
    return (InputError if opening in _OTHER_TRANSCRIPTS else UnknownFormatError)(_REFUSED[opening])


def refuse_settings(head: str, *, timed: bool) -> None:
    """A dialogue has names before colons too, but sentences after them. Timed text may name its fields."""
    rows = [row for row in _rows(head) if not row.startswith("#")]
    settings = [found for row in rows if (found := _SETTING.fullmatch(row))]
    values = sum(found[1] is not None or bool(_VALUE.fullmatch(found[2] or "")) for found in settings)
    nested = any(found[0].startswith(("- ", "[")) for found in settings)
    if len(settings) >= max(3, 0.8 * len(rows)) and values >= len(settings) / 3 and (nested or not timed):
        raise UnknownFormatError("names and values, as in YAML, TOML or INI: not a transcript")


def refuse_data(head: str, path: Path) -> None:
    """Raise if a text in which no times were found is a table or a dump, and not prose either."""
    rows = _rows(head)
    for separator in "\t;,|" if rows else "":
        ((count, alike),) = Counter(row.count(separator) for row in rows).most_common(1)
        # Prose has a space after its commas.
        packed = sum(row.count(separator + " ") < row.count(separator) / 2 for row in rows) >= 0.8 * len(rows)
        numbers = sum(bool(re.search(rf"(?:^|[{separator}])[\d.:]+(?:$|[{separator}])", row)) for row in rows)
        regular = (
            len(rows) > 2 and alike >= 0.8 * len(rows) and packed and (count > 1 or numbers >= len(rows) - 1)
        )
        if count and (regular or path.suffix.lower() in (".csv", ".tsv")):
            raise UnknownFormatError(
                f'a table with no columns such as "start" and "text" (its first row is {rows[0][:60]!r})'
            )
    printed = "".join("".join(rows).split())
    if len(rows) > 3 and sum(map(str.isdigit, printed)) > 1.5 * sum(map(str.isalpha, printed)):
        raise UnknownFormatError("mostly numbers, in a layout that is unknown: not a transcript")


def _rows(head: str) -> list[str]:
    return [row for row in map(str.strip, head.split("\n", 200)[:200]) if row]
