"""Read a table with a column of text and one of times, with or without a row that names them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, pairwise
from typing import NamedTuple

from earmark.core.errors import InputError
from earmark.core.records import Transcript
from earmark.transcripts.fields import fields_of, is_time, read_time
from earmark.transcripts.speakers import few_people
from earmark.transcripts.survey import items_of
from earmark.transcripts.timed_lists import read_timed_list
from earmark.transcripts.values import UnknownFormatError

_HEADER_ROWS = 6
_SAMPLED_ROWS = 40
_LONGEST_TITLE = 100
_HEAD = 20_000
_LATEST_YEAR = 2100
_WHOLE_TIMES = re.compile(
    r"^ *[\[(]?(\d{1,12})(?:,? +| *--?> *| +- +)(\d{1,12})[\])]?:? +(?=\S)", re.MULTILINE
)
_PLAIN_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")


class Columns(NamedTuple):
    separator: str
    names: list[str]
    skipped: int
    """How many lines come before the first row of speech."""


def find_columns(text: str) -> Columns | None:
    lines = _tabbed(text.lstrip()[:_HEAD]).split("\n")[: -1 if len(text) > _HEAD + 100 else None]
    for separator in "\t;,|":
        for number, line in enumerate(lines[:_HEADER_ROWS], 1):
            names = [name.strip(' "') for name in line.split(separator)]
            if _is_header(names, [row for row in lines[number : number + 9] if row.strip()], separator):
                return Columns(separator, names, number)
    # A header may be missing, or in another language.
    for separator in "\t;,":
        timed = (
            any(is_time(cell.strip(' "')) for cell in line.split(separator)[:12])
            for line in lines[:_HEADER_ROWS]
        )
        skipped = next(
            (number for number, has_time in enumerate(timed) if has_time and separator in lines[number]), None
        )
        if skipped is None or any(len(line) > _LONGEST_TITLE for line in lines[:skipped]):
            continue
        sample = [line for line in lines[skipped:] if line.strip(separator + " ")][:_SAMPLED_ROWS]
        rows = [cells for _, cells in _rows("\n".join(sample), separator)]
        if (len(rows) > 1 or not skipped) and (guessed := _guess_names(rows, separator)):
            return Columns(separator, guessed, skipped)
    return None


def _tabbed(text: str) -> str:
    """Make columns of lines such as "0 1500 Hello". Smaller numbers may as well be years, pages or verses."""
    head = text[:_HEAD]
    ends = [int(end) for _, end in _WHOLE_TIMES.findall(head)]
    lines = sum(bool(line.strip()) for line in head.split("\n"))
    is_table = len(ends) >= max(2, 0.9 * lines) and ends[-1] > _LATEST_YEAR
    return _WHOLE_TIMES.sub(r"\1\t\2\t", text) if is_table else text


def _is_header(names: Sequence[str], rows: Sequence[str], separator: str) -> bool:
    if not 1 < len(names) < 100 or max(map(len, names)) > 40:
        return False
    fields = fields_of(tuple(names))
    if not (fields.text and (fields.start or fields.speaker)):
        return False
    # "Time, text, and tide" may open an essay.
    filled = [row for row in rows if row.count(separator) >= min(len(names) - 1, 2)]
    if not fields.start:
        return len(filled) >= max(1, 0.8 * len(rows))
    return any(sign.isdigit() for row in filled for sign in row) or (not rows and bool(fields.end))


def read_table(text: str) -> Transcript:
    columns = find_columns(text)
    assert columns is not None
    titles = text.lstrip().split("\n", columns.skipped)[: columns.skipped]
    fields = fields_of(tuple(columns.names))
    column = columns.names.index(fields.text[0])
    if titles and fields_of(tuple(titles[-1].split(columns.separator)[column:][:1])).speaker:
        raise UnknownFormatError("a table with speakers and times but no column of text")
    items, last = [], len(columns.names) - 1
    body = "".join(islice(io.StringIO(_tabbed(text.lstrip())), columns.skipped, None))
    for line, cells in _rows(body, columns.separator):
        if len(cells) > len(columns.names) and columns.names[last] in fields.text:
            cells[last:] = [columns.separator.join(cells[last:]).rstrip(columns.separator)]
        item = dict(zip(columns.names, map(str.strip, cells), strict=False))
        if item.get(fields.text[0], "").strip("-:") and list(item.values()) != columns.names:
            (timed,) = items_of(item)
            _check_times(
                [timed.get(role[0].key) for role in (fields.start, fields.end) if role],
                line + columns.skipped,
            )
            items.append(item)
    transcript = read_timed_list({"rows" if fields.start else "utterances": items})
    if items and fields.start and transcript is None:
        raise InputError(f"a table whose column {fields.start[0].key!r} holds no times of a recording")
    return transcript or Transcript(())


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    # Whisper does not quote its text, which may itself open with a quote.
    bare = separator in "\t|" and any(row.count('"') % 2 for row in text.split("\n"))
    reader = csv.reader(
        (line.lstrip(" ").rstrip(" \t\n") + "\n" for line in io.StringIO(text)),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if bare else csv.QUOTE_MINIMAL,
    )
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"a damaged table at line {reader.line_num}") from error


def _check_times(cells: Sequence[str | None], line: int) -> None:
    try:
        times = [time for time in map(read_time, cells) if time is not None]
    except InputError as error:
        raise InputError(f"line {line}: {error}") from error
    if times != sorted(times):
        raise InputError(f"line {line} ends before it starts: save its times as plain numbers")


def _guess_names(rows: Sequence[Sequence[str]], separator: str) -> list[str] | None:
    """Times run forward, the longest cells are the text, and short ones that recur are speakers."""
    width = min(map(len, rows), default=0)
    columns = [[row[index].strip() for row in rows] for index in range(min(width, 12))]
    times = [index for index, cells in enumerate(columns) if _runs_forward(cells)]
    worded = [index for index, cells in enumerate(columns) if not any(map(is_time, cells[:3])) and any(cells)]
    # Prose has a space after its commas.
    if not times or not worded or (times[0] > 0 and rows[0][times[0]].startswith(" ")):
        return None
    span = next((pair for pair in combinations(times, 2) if _are_spans(*(columns[at] for at in pair))), None)
    if _PLAIN_NUMBER.fullmatch(columns[times[0]][0]):
        certain = span is not None  # One column of numbers may as well hold years.
    elif separator == "\t":
        certain = span is not None and len(times) > 2  # Otherwise it is timed text like any other.
    else:
        certain = len(rows) > 1 and (span is not None or rows[0][-1][:1] != " ")
    text = max(worded, key=lambda index: len("".join(columns[index])))
    if not certain:
        return None
    if text > times[-1] and any(len(row) != width for row in rows):
        width = text + 1  # The rest is text with separators in it.
    roles = dict(zip(span or times[:1], ("start", "end"), strict=False)) | {text: "text"}
    others = [index for index in worded if index < width and index != text]
    if speakers := [index for index in others if few_people(columns[index]) or len(others) == 1]:
        roles[speakers[-1]] = "speaker"
    return [roles.get(index, f"column {index}") for index in range(width)]


def _are_spans(starts: Sequence[str], ends: Sequence[str]) -> bool:
    """Each ends after it starts, and most end about when the next begins."""
    spans = list(zip(map(_amount, starts), map(_amount, ends), strict=True))
    overlapping = sum(end - following > (end - start) / 2 for (start, end), (following, _) in pairwise(spans))
    lasting = all(start <= end for start, end in spans) and any(start < end for start, end in spans)
    return lasting and overlapping <= len(spans) / 3 and (":" in starts[0]) == (":" in ends[0])


def _runs_forward(cells: Sequence[str]) -> bool:
    if not all(map(is_time, cells)) or any("-" in cell for cell in cells):
        return False
    steps = [following - time for time, following in pairwise(map(_amount, cells))]
    counts_rows = len(steps) > 1 and set(steps) == {1} and cells[0] == "1"
    return not counts_rows and sum(step < 0 for step in steps) <= len(steps) / 4 and (not steps or any(steps))


def _amount(cell: str) -> float:
    return read_time(cell) or 0.0
