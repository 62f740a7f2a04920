"""Read a table of start, end and text: Whisper's TSV, whisper.cpp's CSV, or either after a spreadsheet."""

import csv
import io
import re
from dataclasses import replace

from earmark.errors import InputError
from earmark.records import Transcript
from earmark.transcripts.cues import Cue, cue_words
from earmark.transcripts.values import clock_seconds, seconds, speaker_name

_NEEDED = {"start", "end", "text"}
_HEADER_ROWS = 6
_CLOCK = re.compile(r"(?:\d{1,4}:)?\d{1,4}:\d\d(?:[.,]\d{1,9})?")
_NUMBER = re.compile(r"\d{1,12}(?:[.,]\d{0,20})?")
# A word takes about 0.4 seconds, so the unit shows in how many of them go to a word.
_MILLISECONDS_FROM = 30


def find_header(text: str) -> tuple[int, str, list[str]] | None:
    """The line that names the columns, its separator, and the names."""
    for number, row in enumerate(text.split("\n", _HEADER_ROWS)[:_HEADER_ROWS]):
        for separator in "\t;," if len(row) < 1000 else "":
            names = [name.strip(' "').lower() for name in row.split(separator)]
            if _NEEDED.issubset(names):
                return number, separator, names
    return None


def read_table(text: str) -> Transcript:
    text = text.lstrip()
    header = find_header(text)
    assert header is not None
    top, separator, names = header
    # Whisper does not quote its text, which may itself open with a quote.
    bare = separator == "\t" and any(row.count('"') % 2 for row in text.split("\n"))
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, quoting=csv.QUOTE_NONE if bare else csv.QUOTE_MINIMAL
    )
    cues, counted = [], True
    try:
        for cells in reader:
            row = dict(zip(names, map(str.strip, cells), strict=False))
            if reader.line_num <= top + 1 or not row.get("text"):
                continue
            start, end = (_time(row.get(name, ""), reader.line_num) for name in ("start", "end"))
            if start is not None and end is not None and end < start:
                raise InputError(
                    f"line {reader.line_num} ends before it starts: save its times as plain numbers"
                )
            counted &= ":" not in row.get("start", "")
            cues.append(Cue(start, end, row["text"], speaker_name(row.get("speaker"))))
    except csv.Error as error:
        raise InputError(f"a damaged table at line {reader.line_num}") from error
    spoken = sum(cue.end - cue.start for cue in cues if cue.start is not None and cue.end is not None)
    unit = 1000 if counted and spoken > _MILLISECONDS_FROM * sum(len(cue.text) / 6 for cue in cues) else 1
    return Transcript(
        cue_words(replace(cue, start=seconds(cue.start, unit), end=seconds(cue.end, unit)) for cue in cues)
    )


def _time(cell: str, line: int) -> float | None:
    if _CLOCK.fullmatch(cell):
        return clock_seconds(cell)
    if _NUMBER.fullmatch(cell):
        return float(cell.replace(",", "."))
    if cell:
        raise InputError(f"line {line}: {cell[:20]!r} is not a time such as 1500, 1.5 or 0:01.5")
    return None
