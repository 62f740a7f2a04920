"""Find every value in a text that looks like a time, and note how it is written and where it stands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from earmark.transcripts.speakers import NAME, could_be_name, is_name
from earmark.transcripts.values import clock_seconds

Style: TypeAlias = Literal["clock", "dotted", "units", "number", "daytime"]
Place: TypeAlias = Literal["alone", "start", "heading", "named", "end", "inside"]
"""Alone on its line or at its start; either of those after a name; at the end of speech, or inside it."""

SEPARATORS = " \t:|,;-–—>→•·@~=/"

_PER_UNIT = {"h": 3600, "st": 3600, "ms": 0.001, "m": 60, "s": 1}
_UNIT = r"hours?|hrs?|heures?|horas?|stunden?|minut[a-z]{1,2}|mins?|se[ckg][ou]nd[a-z]{0,2}|secs?"
# "1.5 m" is a length.
_AMOUNT = rf"\d{{1,7}}(?:[hm]|(?:\.\d{{1,6}})?(?:m?s|[ ]?(?:{_UNIT})))(?![^\W\d_])"
_SPELLED = r"(?:1[ ](?:hour|minute|second)|\d\d?[ ](?:hour|minute|second)s)"
_SHORT_CLOCK = r"(?:\d\d?:)?\d\d?:[0-5]\d"
_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:T|,?[ ])"
_STYLES: dict[Style, str] = {
    "daytime": rf"(?:{_DATE})?\d\d?:[0-5]\d(?::[0-5]\d)?[ ]?[ap]\.?m\b\.?"
    rf"|{_DATE}\d\d?:[0-5]\d(?::[0-5]\d(?:[.,]\d{{1,6}})?)?Z?",
    # Video editors count frames after the seconds, at a rate that they do not state; f4 writes "-4" for ".4".
    "clock": r"(?:\d{1,4}[:;][0-5]?\d[:;][0-5]?\d(?:[:;]\d{2,3}|[.,]\d{1,9}(?!:\d)|-\d(?=\#))?"
    r"|\d{1,4}:[0-5]\d(?:[.,]\d{1,9}(?!:\d))?|\d{1,3}['′][0-5]\d[\"″]?)(?!\d|:\d)",
    "dotted": r"0\d?\.[0-5]\d\.[0-5]\d(?:[.,]\d{1,3})?(?!\d)",
    "units": rf"(?<!\w){_AMOUNT}(?:,?[ ]?{_AMOUNT}){{0,2}}",
    "number": r"(?<!\w)\d{1,6}\.\d{1,9}(?![\w%]|\.\d)",
}
_VALUE = "|".join(f"(?P<{style}>{pattern})" for style, pattern in _STYLES.items())
_STAMP = re.compile(
    rf"""(?=\d)(?<!\d)(?<!\d[:.,])
    # Copied from YouTube or Teams, a time runs into its own spoken form: "1:071 minute, 7 seconds".
    (?: (?P<shown>{_SHORT_CLOCK}) {_SPELLED} (?:,[ ]{_SPELLED}){{0,2}}
    | (?:\d\d?[ ](?:{_UNIT}),?[ ]){{0,2}} \d\d?[ ](?:{_UNIT}) (?P<shown_after>{_SHORT_CLOCK})
    | {_VALUE} )""",
    re.IGNORECASE | re.VERBOSE,
)
_SECOND = re.compile(_VALUE, re.IGNORECASE | re.VERBOSE)
_SAID_AGAIN = re.compile(rf"\s{_SPELLED}(?:,? {_SPELLED}){{0,2}}")
_UNTIL = re.compile(r"[\])]?[ \t]?(?:[-–—=]{1,3} ?>|[-–—→~,|/ \t]|to\b)[ \t]?[\[(]?", re.IGNORECASE)
_AMOUNTS = re.compile(r"(\d[\d.]*) ?([a-z]+)")
_DAYTIME = re.compile(r"(\d\d?):(\d\d)(?::([\d.]+))? ?([ap])?")
_BRACKETS = {"[": "]", "(": ")", "{": "}", "<": ">", "#": "#", "【": "】", "（": "）"}
_NOTHING_SAID = re.compile(r"[\W_]*(?:\d{1,6}[.):\t ][\W_]*)?")
_LABEL = re.compile(rf"(?:\d{{1,6}}[.)\t ])?[\W_]{{0,9}}{NAME}(?i: at)?[\s\])>:|,;@•·(\[\-–—]{{0,9}}")
_OPEN_REMARK = re.compile(r"[\[(]([^\W\d][^\[\]()]{0,40}?)[ ,@|-]{0,3}$")
_REACH = 90


@dataclass(slots=True)
class Stamp:
    first: int
    stop: int
    """It is `text[first:stop]`, with its brackets."""
    start: float
    end: float | None
    style: Style
    bracket: str
    place: Place
    label: str | None
    """What could be a name, before it on its line."""


def find_stamps(text: str) -> Iterator[Stamp]:
    """The text has single spaces and tabs, and none at the ends of its lines."""
    position = 0
    while found := _STAMP.search(text, position):
        style, start = _value(found)
        first, stop, end = found.start(), found.end(), None
        if (until := _UNTIL.match(text, stop)) and (second := _SECOND.match(text, until.end())):
            second_style, end = _value(second)
            stop, end = (second.end(), end) if second_style == style else (stop, None)
        if (again := _SAID_AGAIN.match(text, stop)) and _amount(again[0]) == start:
            stop = again.end()
        position = stop
        opener = text[max(first - 2, 0) : first].rstrip(" ")[-1:]
        closer = text.find(_BRACKETS[opener], stop, stop + 2) if opener in _BRACKETS else -1
        if closer >= 0:
            first, stop = text.rindex(opener, 0, first), closer + 1
        bracket = opener if closer >= 0 else ""
        before = text[max(first - _REACH, 0) : first].rpartition("\n")[2]
        after = text[stop : stop + _REACH].partition("\n")[0]
        remark = None if bracket else _OPEN_REMARK.search(before)
        if remark and not (is_name if remark.start() else could_be_name)(remark[1]):
            continue  # "[inaudible 00:01:02]"
        place, label = _place(before, after)
        if bracket or place != "inside":
            yield Stamp(first, stop, start, end, style, bracket, place, label)


def whole_label(text: str) -> str | None:
    """The text without the marks around it, if that could be a name."""
    label = _LABEL.fullmatch(text) if len(text) < _REACH else None
    return label["name"] if label and could_be_name(label["name"]) else None


def _place(before: str, after: str) -> tuple[Place, str | None]:
    ends_line = not any(map(str.isalnum, after))
    if len(before) < _REACH and _NOTHING_SAID.fullmatch(before):
        return "alone" if ends_line else "start", None
    if label := whole_label(before):
        return "heading" if ends_line else "named", label
    signed = (name := whole_label(after)) is not None and is_name(name)
    return "end" if ends_line or signed else "inside", None


def _value(found: re.Match[str]) -> tuple[Style, float]:
    written = found[found.lastgroup or 0].lower().replace(",", ".")
    match found.lastgroup:
        case "shown" | "shown_after":
            return "units", _clock(written)
        case "clock":
            return "clock", _clock(written)
        case "dotted":
            return "dotted", _clock(written.replace(".", ":", 2))
        case "number":
            return "number", float(written)
        case "units":
            return "units", _amount(written)
    hour, minute, second, half = _DAYTIME.findall(written)[0]
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    return "daytime", hours * 3600 + int(minute) * 60 + float(second or 0)


def _amount(written: str) -> float:
    return sum(
        float(n) * _PER_UNIT.get(unit[:2], _PER_UNIT[unit[0]]) for n, unit in _AMOUNTS.findall(written)
    )


def _clock(written: str) -> float:
    parts = re.split("[:;'′]", written.replace("-", ".").rstrip('"″'))
    milliseconds = parts[3] if len(parts) == 4 and len(parts[3]) == 3 else 0
    return clock_seconds(":".join(parts[:3])) + int(milliseconds) / 1000
