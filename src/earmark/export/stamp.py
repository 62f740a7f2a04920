"""Know Earmark's own exports again, so that they are not taken for new input.

SRT and plain text have no comments, and many readers of CTM and WebVTT trip on them. So the last line of a
file ends with its checksum, written in spaces and tabs. An edit breaks the checksum, and from then on the
file is the user's: it is read, and not overwritten.
"""

import os
import re
import zlib
from pathlib import Path

_STAMPED = {
    **dict.fromkeys(
        ("txt", "srt", "vtt", "ctm", "textgrid", "markdown", "chapters-json", "chapters-youtube"), b""
    ),
    "chapters-vtt": b"\n",
    "ffmetadata": b";\n",
}
"""The formats that users also write themselves, each with a last line that can carry the checksum."""

_BITS = 24
_BLANKS = bytes.maketrans(b"01", b" \t")
_OWN_JSON = re.compile(rb'\s*\{\s*"format":\s*\d+,\s*"source":.*?"recogniser":', re.DOTALL)
_REPORT = re.compile(
    r"\A.* words?\n\n(?: +# +Keyphrase |  No keyphrases\.)"  # the table
    r"|\A\d+\.\d{6}\t\d+\.\d{6}\t"  # Audacity's labels
    r'|\AFile type(?:.*\n){9,11}? +name = "(?:moves|units|tones)"'  # a TextGrid of tones, which has no words
)
_OTHER_OUTPUT = re.compile(
    r"\A\Z|\A\ufeff(?:rank,keyphrase,score|source,kind,start),"
    r"|\A<!doctype html>.{0,300}default-src &#39;none&#39;; script-src &#39;sha256-"
    r'|pitch_floor(?:=|": )[\d.]+,? "?pitch_ceiling',  # Tones carry their settings, in every format.
    re.DOTALL,
)


def stamped(content: bytes, format: str) -> bytes:
    if format not in _STAMPED:
        return content
    body = (content + _STAMPED[format]).removesuffix(b"\n")
    return body + _checksum(body) + b"\n"


def is_export(path: Path) -> bool:
    """Whether Earmark wrote this file and, JSON aside, nobody has changed it since."""
    try:
        with path.open("rb") as file:
            if _OWN_JSON.match(file.read(4096)):
                return True
            size = file.seek(0, os.SEEK_END) - _BITS - 1
            file.seek(max(size, 0))
            mark = file.read()
            if size < 0 or mark.strip():
                return False
            file.seek(0)
            return mark == _checksum(file.read(size)) + b"\n"
    except OSError:
        return False


def is_replaceable(path: Path, format: str) -> bool:
    """Whether a file that stands where an output would go is only an earlier output."""
    if is_export(path):
        return True
    try:
        with path.open("rb") as file:
            head = file.read(4096).decode(errors="replace")
    except OSError:
        return False
    return format not in _STAMPED and (is_report(head) or bool(_OTHER_OUTPUT.search(head)))


def is_report(head: str) -> bool:
    """Whether a text starts like one of Earmark's outputs that hold no transcript."""
    return bool(_REPORT.match(head))


def _checksum(body: bytes) -> bytes:
    return f"{zlib.crc32(body) % 2**_BITS:0{_BITS}b}".encode().translate(_BLANKS)
