"""Read plain text: prose, a script with speakers, or a transcript with a time on some lines."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from earmark.records import Transcript
from earmark.transcripts.drafts import Draft, finish
from earmark.transcripts.speakers import split_turns, take_speakers
from earmark.transcripts.values import clean, clock_seconds

_CLOCK = r"(?P<clock>(?:\d{1,3}:)?\d{1,3}:[0-5]\d(?:[.,]\d{1,3})?)"
_LEADING_TIME = re.compile(rf"(?P<name>)[\[(]?{_CLOCK}[\])]?(?: -)?(?: |$)")
_NAME_AND_TIME = re.compile(rf"(?P<name>[^\W\d][\w.'’ -]{{0,40}}?) [\[(]?{_CLOCK}(?:[\])]:(?: |$)|[\])]?$)")
_MARKER = re.compile(r"(?:#{1,6}|[*•]|-(?= [A-Z])|\d{1,2}[.)](?= [A-Z])) ")
_TITLE_WORDS = 12


def from_text(text: str) -> Transcript:
    """Words from plain text. Paragraph ends and titles end phrases; the ends of wrapped lines do not."""
    rows = [" ".join(row.split()) for row in unicodedata.normalize("NFC", clean(text)).splitlines()]
    lines = [Draft(part) for row in _single_spaced(rows) for part in split_turns(row)]
    if not _take_times(lines):
        _mark_breaks(lines)
    take_speakers(lines, captions=False)
    return Transcript(finish(lines))


def _single_spaced(rows: Sequence[str]) -> Sequence[str]:
    """Undo an empty line after every wrapped line, which a doubled line end leaves behind."""
    filled = [row for row in rows if row]
    carried_on = sum(row[-1].isalnum() and following[0].islower() for row, following in pairwise(filled))
    wrapped = carried_on > max(2, len(filled) / 3) and max(map(len, filled)) <= 132
    if wrapped and not any(row and following for row, following in pairwise(rows)) and "." in "".join(filled):
        return "\n".join(rows).replace("\n\n", "\n").split("\n")
    return rows


def _take_times(lines: Sequence[Draft]) -> bool:
    """Move times such as "[00:01:02]" out of the text, if they start near the top and run forward."""
    stamped = [
        (index, stamp)
        for index, line in enumerate(lines)
        if (stamp := _LEADING_TIME.match(line.text) or _NAME_AND_TIME.match(line.text))
    ]
    times = [clock_seconds(stamp["clock"]) for _, stamp in stamped]
    if (
        len(times) < 2
        or times != sorted(times)
        or sum(len(line.text) for line in lines[: stamped[0][0]]) > 300
    ):
        return False
    for (index, stamp), time in zip(stamped, times, strict=True):
        lines[index].text, lines[index].speaker = stamp.string[stamp.end() :], stamp["name"] or None
        spoken = next((line for line in lines[index : index + 3] if line.text), lines[index])
        spoken.start = time
    return True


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
