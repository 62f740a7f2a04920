"""Read a Praat TextGrid."""

import re
from decimal import Decimal

from earmark.core.errors import InputError
from earmark.core.records import Transcript
from earmark.transcripts.tiers import Tier, tier_words
from earmark.transcripts.values import Draft, expecting, seconds

_COUNTS = re.compile(r'(?:<exists>\n|"(?:Interval|Text)Tier"\n(?:.*\n){3})[a-z: =]*(\d{1,9})\n')
_EXPONENT = re.compile(r"^((?:xmin|xmax|number) ?= ?)?(-?\d(?:\.\d{1,30})?[eE][-+]?\d\d?)$", re.MULTILINE)


def read_textgrid(text: str, tier: str | None) -> Transcript:
    tiers, duration = read_tiers(text)
    return Transcript(tier_words(tiers, tier), duration=duration)


def read_tiers(text: str) -> tuple[list[Tier], float | None]:
    from praatio.utilities.errors import PraatioException
    from praatio.utilities.textgrid_io import parseTextgridStr

    # praatio counts lines, and knows only one of Praat's two names for a point's time.
    kind, content, *rows = [" ".join(row.split()) for row in text.split("\n") if row.strip()] + [""]
    tidy = re.sub(r"(?m)^time ?=", "number =", "\n".join([kind, content, "", *rows]))
    # Nor does it know the exponents that Praat writes in very small times.
    tidy = _EXPONENT.sub(lambda time: f"{time[1] or ''}{Decimal(time[2]):f}", tidy)
    tiers = []
    with expecting("TextGrid"):
        try:
            grid = parseTextgridStr(tidy, includeEmptyIntervals=True)
        except (PraatioException, IndexError, ValueError) as error:
            raise InputError("a TextGrid that is damaged or cut off") from error
        for tier in grid["tiers"]:
            labels = [
                Draft(label, seconds(times[0]) if len(times) > 1 else None, seconds(times[-1]))
                for *times, label in tier["entries"]
                if label
            ]
            tiers.append(Tier(tier["name"], labels))
        # praatio stops without a word where a file does.
        declared = [int(count) for count in _COUNTS.findall(tidy)]
        found = [len(tiers), *(len(tier["entries"]) for tier in grid["tiers"])]
        if any(wanted > got for wanted, got in zip(declared, found, strict=False)):
            raise InputError("a TextGrid that is cut off: it holds less than it announces")
        return tiers, seconds(grid["xmax"])
