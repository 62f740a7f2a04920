"""Read plain text: prose, a script with speakers, or a transcript with a time on some lines."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from earmark.records import Transcript
from earmark.transcripts.drafts import Draft, finish
from earmark.transcripts.speakers import split_turns, take_speakers
from earmark.transcripts.timed_lines import take_times
from earmark.transcripts.values import clean

_MARKER = re.compile(r"(?:#{1,6}|[*•]|-(?= [A-Z])|\d{1,2}[.)](?= [A-Z])) ")
_MARKDOWN = re.compile(
    r"(?<![\w*])\*\*(?=\S)([^*\n]{1,200})\*\*|\[([^\[\]\n]{1,200})\]\(https?:[^\s()]{1,999}\)"
)
_TITLE_WORDS = 12


def from_text(text: str) -> Transcript:
    """Words from plain text. Paragraph ends and titles end phrases; the ends of wrapped lines do not."""
    text = _MARKDOWN.sub(lambda found: found[1] or found[2], unicodedata.normalize("NFC", clean(text)))
    rows = [" ".join(row.split()) for row in text.splitlines()]
    lines = [Draft(part) for row in _single_spaced(rows) for part in split_turns(row)]
    notices = take_times(lines)
    if notices is None:
        _mark_breaks(lines)
    take_speakers(lines, captions=False)
    return Transcript(finish(lines), warnings=notices or ())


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
