"""Write tiers of labelled intervals as a Praat TextGrid."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from earmark.records import Seconds

Interval: TypeAlias = tuple[Seconds, Seconds, str]


def to_textgrid(tiers: Mapping[str, Iterable[Interval]], duration: Seconds | None = None) -> str:
    """Praat's long text format. Intervals that overlap are trimmed, and gaps become empty intervals."""
    from praatio.utilities.textgrid_io import getTextgridAsStr

    fitted = {name: _without_overlap(intervals) for name, intervals in tiers.items()}
    end = max([duration or 0.0, 0.001, *(entries[-1][1] for entries in fitted.values() if entries)])
    grid = {
        "xmin": 0.0,
        "xmax": end,
        "tiers": [
            {"class": "IntervalTier", "name": name, "xmin": 0.0, "xmax": end, "entries": entries}
            for name, entries in fitted.items()
        ],
    }
    return str(getTextgridAsStr(grid, "long_textgrid", includeBlankSpaces=True))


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
