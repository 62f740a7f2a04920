"""Tell formats apart by their content."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypeAlias

from earmark.core.errors import InputError
from earmark.transcripts.markup import TAG, VOICE
from earmark.transcripts.nist import ALTERNATIVE, CTM_LINE, STM_LINE
from earmark.transcripts.subtitles import CUE_NUMBER, TIMING
from earmark.transcripts.table import find_columns
from earmark.transcripts.values import UnknownFormatError

Kind: TypeAlias = Literal[
    "json", "textgrid", "ctm", "stm", "cues", "ass", "sami", "xml", "html", "table", "text", "other"
]

_MEDIA = """3g2 3gp aac ac3 aif aifc aiff amr ape asf au avi caf dss dts eac3 flac flv gsm m2ts m4a m4b m4v
mka mkv mov mp2 mp3 mp4 mpeg mpg mpga mts mxf oga ogg ogv opus ra rm sph spx ts vob w64 wav weba webm wma
wmv wv"""
MEDIA_EXTENSIONS = frozenset(f".{name}" for name in _MEDIA.split())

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
    ("xml", r"<\?xml|<!doctype|<!--|<(?:\w+:)?(?:tt|timedtext|transcript|annotation_document)[\s>]"),
    ("xml", r"<([\w:]+)(?:\s[^<>]*)?>\s*<[\w:]+[\s>/]"),
)
_PLAIN = "save it as plain text"
_CONVERT = "which Earmark does not read: convert them to SRT or WebVTT"
# Each opening, its name, and whether it is a transcript at all.
_REFUSED = (
    (
        r"#extm3u|ffconcat\s|\[playlist\]|v=0\s+o=|<mpd|(?:https?|file|rt[sm]p)://\S+\s*\Z",
        "a playlist or link, which Earmark never follows: name the recording itself",
        False,
    ),
    (r"\{\\rtf|%pdf-", f"an RTF or PDF document: {_PLAIN}", False),
    (r";ffmetadata", "FFmpeg's metadata, not a transcript", False),
    (
        r"speaker\s+\S+\s+\d+\s+[\d.]+\s+[\d.]+\s+<na>",
        "RTTM, which says who spoke when but holds no words",
        False,
    ),
    (r"scenarist_scc\b", f"Scenarist (SCC) captions, {_CONVERT}", True),
    (r"file\s+format\s*=\s*maccaption", f"MacCaption (MCC) captions, {_CONVERT}", True),
    (r"\{\d+\}\{\d*\}|\[\d+\]\[\d*\]", f"MicroDVD or MPL2 subtitles, {_CONVERT}", True),
    (
        r"@(?:utf8|begin|font)\b",
        "a CHAT transcript, which Earmark does not read: export it for ELAN or Praat",
        True,
    ),
)
_SETTING = re.compile(r"(?:- )?[\"']?[A-Za-z_][\w.-]*[\"']? *(?:= *(\S.*)|:(?: +(.*))?)|\[+[\w.\"-]+\]+|---")
_VALUE = re.compile(r"[-\d.:]*|true|false|null|[\[{\"'].*", re.IGNORECASE)


def kind_of(head: str, path: Path) -> Kind:
    """The format of a text from its start. The name counts only where the content says nothing."""
    head = head.lstrip()
    if any(re.match(opening, head, re.IGNORECASE) for opening, _, _ in _REFUSED):
        return "other"
    for kind, opening in _OPENINGS:
        if re.match(opening, head, re.IGNORECASE):
            return kind
    rows = _rows(head)
    first = next((index for index, row in enumerate(rows[:12]) if TIMING.fullmatch(row)), None)
    # Cues that have neither numbers nor markup are timed text like any other.
    if first is not None and (
        CUE_NUMBER.fullmatch(rows[first - 1]) or TAG.search(head) or VOICE.search(head)
    ):
        return "cues"
    if find_columns(head):
        return "table"
    entries = [row for row in rows if not row.startswith((";;", "#"))][:9]
    if not entries and head.startswith(";;"):
        return "ctm"
    words = sum(bool(CTM_LINE.fullmatch(row) or ALTERNATIVE.fullmatch(row)) for row in entries)
    turns = sum(bool(STM_LINE.fullmatch(row)) for row in entries)
    if entries and turns == len(entries) and "." in entries[0]:
        return "stm"
    if entries and words >= len(entries) / 2:
        return "ctm"
    if head and path.suffix.lower() == ".json":
        return "json"
    return "other" if _is_settings(rows) else "text"


def refusal(head: str) -> InputError:
    """Why a text of the kind "other" is not read."""
    for opening, cause, is_transcript in _REFUSED:
        if re.match(opening, head.lstrip(), re.IGNORECASE):
            return InputError(cause) if is_transcript else UnknownFormatError(cause)
    return UnknownFormatError("names and values, as in YAML, TOML or INI: not a transcript")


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


def _is_settings(rows: Sequence[str]) -> bool:
    """A dialogue has names before colons too, but sentences after them."""
    settings = [found for row in rows if (found := _SETTING.fullmatch(row))]
    values = sum(found[1] is not None or bool(_VALUE.fullmatch(found[2] or "")) for found in settings)
    return (
        len(settings) >= max(3, 0.8 * sum(not row.startswith("#") for row in rows))
        and values >= len(settings) / 3
    )
