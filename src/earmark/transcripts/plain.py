"""Read plain text: prose, a script with speakers, or a transcript with times."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise

from earmark.core.records import Transcript
from earmark.transcripts.documents import looks_like_markdown, markdown_text
from earmark.transcripts.drafts import finish
from earmark.transcripts.speakers import split_turns, take_name_lines, take_speakers
from earmark.transcripts.timed_text import read_timed_text
from earmark.transcripts.values import Draft, clean

_MARKER = re.compile(r"(?:#{1,6}|[*•]|(?:-|\d{1,2}[.)])(?=\s[A-Z]))\s")
_SPACES = re.compile(r"(?<=\S) {1,8}(?=\S)")
_TITLE_WORDS = 12


def from_text(text: str) -> Transcript:
    """Words from plain text. Paragraph ends and titles end phrases; the ends of wrapped lines do not."""
    text = unicodedata.normalize("NFC", clean(text))
    return read_plain(markdown_text(text) if looks_like_markdown(text) else text)


def read_plain(text: str) -> Transcript:
    """Text that holds no markup."""
    rows = _single_spaced(_tidy_rows(clean(text)))
    if timed := read_timed_text("\n".join(rows)):
        return timed
    lines = [Draft(part, ends_cue=True) for row in rows for part in split_turns(row)]
    paragraphs = groupby(lines, lambda line: bool(line.text))
    take_name_lines([list(paragraph) for filled, paragraph in paragraphs if filled])
    _mark_breaks(lines)
    take_speakers([[line] for line in lines], subtitles=False, typed=True, prose=True)
    return Transcript(finish(lines, typed=True))


def _tidy_rows(text: str) -> list[str]:
    """Single spaces, and a tab wherever a gap wider than the text's usual one parts two columns."""
    usual = Counter(_SPACES.findall(text, 0, 10_000)).most_common(1)
    gap = re.compile(rf"\t| {{{len(usual[0][0]) + 1 if usual else 2}}}")
    rows = ((" ".join(cell.split()) for cell in gap.split(row)) for row in text.splitlines())
    return ["\t".join(filter(None, cells)) for cells in rows]


def _single_spaced(rows: Sequence[str]) -> Sequence[str]:
    """Undo an empty line after every wrapped line, which a doubled line end leaves behind."""
    filled = [row for row in rows if row]
    carried_on = sum(row[-1].isalnum() and following[0].islower() for row, following in pairwise(filled))
    wrapped = carried_on > max(2, len(filled) / 3) and max(map(len, filled)) <= 132
    if wrapped and not any(row and following for row, following in pairwise(rows)) and "." in "".join(filled):
        return "\n".join(rows).replace("\n\n", "\n").split("\n")
    return rows


def _mark_breaks(lines: Sequence[Draft]) -> None:
    lengths = sorted(len(line.text) for line in lines if line.text) or [0]
    # Not the very longest, which may be a link that could not be wrapped.
    width = lengths[len(lengths) * 4 // 5]
    opens_paragraph = True
    for line, following in pairwise([*lines, Draft("")]):
        if not line.text:
            opens_paragraph = True
            continue
        heading = line.text.startswith("#")
        if marker := _MARKER.match(line.text):
            line.text = line.text[marker.end() :]
        line.break_after = (
            not following.text
            or bool(marker and heading)
            or bool(_MARKER.match(following.text))
            or (opens_paragraph and _is_title(line.text, following.text, width))
        )
        opens_paragraph = line.break_after or line.text.endswith((".", "?", "!"))


def _is_title(line: str, following: str, width: int) -> bool:
    """A short line that no wrapping explains: the next line's first word would have fitted on it."""
    had_room = len(line) + 1 + len(following.split(maxsplit=1)[0]) < 0.75 * width
    return had_room and line[-1].isalnum() and len(line.split()) <= _TITLE_WORDS and following[0].isupper()
