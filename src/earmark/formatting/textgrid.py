"""Write tiers of labelled intervals as a Praat TextGrid."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from earmark.core.types import Seconds
from earmark.formatting.display import one_line

Interval: TypeAlias = tuple[Seconds, Seconds, str]


def to_textgrid(tiers: Mapping[str, Iterable[Interval]], duration: Seconds | None = None) -> str:
    """Praat's long text format. Intervals that overlap are trimmed, and gaps become empty intervals."""
    fitted = {name: _without_overlap(intervals) for name, intervals in tiers.items()}
    end = max([round(duration or 0.0, 3), 0.001, *(tier[-1][1] for tier in fitted.values() if tier)])
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", f"xmax = {end}"]
    lines += ["tiers? <exists>", f"size = {len(fitted)}", "item []:"]
    for number, (name, tier) in enumerate(fitted.items(), 1):
        intervals = _without_gaps(tier, end)
        fields = ('class = "IntervalTier"', f"name = {_quoted(name)}", "xmin = 0", f"xmax = {end}")
        lines += [f"    item [{number}]:", *(f"        {field}" for field in fields)]
        lines.append(f"        intervals: size = {len(intervals)}")
        for index, (start, stop, label) in enumerate(intervals, 1):
            lines.append(f"        intervals [{index}]:")
            lines += [f"            xmin = {start}", f"            xmax = {stop}"]
            lines.append(f"            text = {_quoted(label)}")
    return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    return '"' + one_line(text).replace('"', '""') + '"'


def _without_gaps(intervals: Iterable[Interval], end: Seconds) -> list[Interval]:
    filled: list[Interval] = []
    reached = 0.0
    for interval in intervals:
        filled += [(reached, interval[0], ""), interval] if interval[0] > reached else [interval]
        reached = interval[1]
    return [*filled, (reached, end, "")] if end > reached else filled


def _without_overlap(intervals: Iterable[Interval]) -> list[Interval]:
    """Praat wants every interval to have a length, and to end before the next one starts."""
    ordered = sorted(intervals, key=lambda interval: interval[0])
    fitted: list[Interval] = []
    reached = 0.0
    for index, (start, end, label) in enumerate(ordered, 1):
        start = max(round(float(start), 3), reached)
        if index < len(ordered):
            end = min(end, ordered[index][0])
        reached = round(max(float(end), start + 0.001), 3)
        fitted.append((start, reached, label))
    return fitted
