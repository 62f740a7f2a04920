"""Users' text as it is shown: on one line, harmless to a terminal, and measured in columns."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from earmark.core.scripts import UNSPACED_LETTERS

_THAI_MARKS = "\u0e31\u0e33-\u0e3a\u0e47-\u0e4e"
_WORD = re.compile(rf" *(?:[{UNSPACED_LETTERS}](?:[{_THAI_MARKS}]|[^\w ])*|[^ {UNSPACED_LETTERS}]+)")
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def one_line(text: str) -> str:
    """The text with every control character, line ends included, made a plain mark or a space."""
    return _UNSAFE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def width(text: str) -> int:
    """Columns on a screen: two for a Chinese character, none for a combining mark."""
    if text.isascii():
        return len(text)
    return sum(
        0
        if unicodedata.category(letter) in ("Mn", "Me", "Cf")
        else 1 + (unicodedata.east_asian_width(letter) in "WF")
        for letter in text
    )


def shortened(text: str, columns: int) -> str:
    if width(text) <= columns:
        return text
    return text[: bisect_left(list(accumulate(map(width, text))), columns)] + "…"


def wrapped(text: str, columns: int) -> list[str]:
    """Lines that end at spaces or, in the scripts that have none, between letters."""
    lines = [""]
    for word in _WORD.findall(text):
        if lines[-1] and width(lines[-1] + word) > columns:
            lines.append(word.lstrip())
        else:
            lines[-1] += word
    return lines


def percent(share: float) -> str:
    return "<1%" if 0 < share <= 0.005 else f"{share:.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def aligned(rows: Sequence[Sequence[object]]) -> str:
    """A plain table: labels to the left, and every other column to the right."""
    first, *widths = (max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([str(label).ljust(first), *map(str.rjust, map(str, cells), widths)])
        for label, *cells in rows
    )
