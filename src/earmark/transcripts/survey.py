"""Find, anywhere in a document, the lists whose items have a text and a time, and the unit of their times."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import zip_longest
from statistics import median
from typing import Any, TypeAlias

from earmark.core.language_codes import language_code
from earmark.transcripts.fields import Fields, TimeField, fields_of, is_time, plain_name, read_time
from earmark.transcripts.values import MAX_SECONDS

Item: TypeAlias = dict[str, Any]
Path: TypeAlias = tuple[str, ...]
"""The keys that lead to a list. Lists along the way are entered without a step of their own."""

_HYPOTHESES = ("alternatives", "nbest", "hypotheses")
_TIME_GROUP = re.compile("time(?:stamp|code|span|range)?s?|timing|span|interval|range|instances|offsets")
# Lists with a text and a time that are about the speech, or finer than its words.
_NOT_SPEECH = re.compile(
    "char|phone|syllable|translat|entit|summar|topic|keyword|keyphrase|sentiment|(?:auto)?highlight"
    "|search|wordalternatives|params|ocr|comment|intent|redact"
)
_PERSONS_NAME = ("name", "displayName", "display_name", "id")
_SPAN = re.compile(r"\[?([\d:;.,s]{1,20}) ?(?:-|–|--?>) ?([\d:;.,s]{1,20})\]?")
_SAMPLED_RUN = 100
_SECONDS_A_WORD = 0.4
# Nobody says a word in less than a tenth of a second, so fewer than this are not milliseconds.
_FEWEST_A_WORD = 100
_UNITS = (1e3, 1e6, 1e7, 1e9)


@dataclass
class Listing:
    """A sample of the items under one path."""

    path: Path
    items: list[Item] = field(default_factory=list)
    count: float = 0
    letters: float = 0
    """The last two are estimates for the whole document, of the items that have a text."""
    text_name: str = ""

    @cached_property
    def start(self) -> TimeField | None:
        return self._time_field("start")

    @cached_property
    def end(self) -> TimeField | None:
        return self._time_field("end")

    @cached_property
    def duration(self) -> TimeField | None:
        return self._time_field("duration") if self.start and not self.end else None

    @cached_property
    def has_speakers(self) -> bool:
        return any(speaker_of(item, fields_of(tuple(item))) is not None for item in self.items)

    @cached_property
    def per_second(self) -> float:
        """The unit of bare numbers. A word takes about 0.4 seconds, so it shows in how many go to a word."""
        spans = [self._times(item, 1.0) for item in self.items]
        rates = [
            (reached - start) / max(0.5, len(text.encode()) / 6)
            for item, (start, end), (following, _) in zip(
                self.items, spans, [*spans[1:], (0, 0)], strict=True
            )
            if start is not None and (text := text_of(item))
            if (reached := max(end or 0, following or 0)) > start
        ]
        if not rates or median(rates) < _FEWEST_A_WORD:
            return 1.0
        return min(_UNITS, key=lambda unit: abs(math.log(median(rates) / unit / _SECONDS_A_WORD)))

    @cached_property
    def origin(self) -> float:
        """Dates are counted from the first."""
        first = min(filter(None, (self._times(item, self.per_second)[0] for item in self.items)), default=0)
        return first if first > 10 * MAX_SECONDS else 0.0

    def times(self, item: Item) -> tuple[float | None, float | None]:
        """An item's start and end in seconds."""
        start, end = self._times(item, self.per_second)
        if self.origin:
            return start and start - self.origin, end and end - self.origin
        return start, end

    def takes_turns_with(self, other: "Listing") -> bool:
        """Lists that tell the same speech twice, or sum it up, have their times inside each other's."""
        ours, theirs = ([one.times(item) for item in one.items[:_SAMPLED_RUN]] for one in (self, other))
        for inner, outer in ((ours, theirs), (theirs, ours)):
            spans = [(start, end or start) for start, end in outer if start is not None]
            inside = sum(any(a == at or a < (at or 0) < b for a, b in spans) for at, _ in inner)
            if inside > len(inner) / 2:
                return False
        return True

    def counts_characters(self) -> bool:
        """Named entities have a text, a start and an end too."""
        spans = [(self._times(item, 1.0), len(text)) for item in self.items if (text := text_of(item))]
        fitting = (start is not None and end == start + length for (start, end), length in spans)
        return sum(length for _, length in spans) > 3 and all(fitting)

    def _times(self, item: Item, per_second: float) -> tuple[float | None, float | None]:
        first, last = self.start, self.end or self.duration
        start = first and read_time(item.get(first.key), first.per_second or per_second)
        end = last and read_time(item.get(last.key), last.per_second or per_second)
        if self.duration and end is not None:
            return start, None if start is None else start + end
        return start, end

    def _time_field(self, role: str) -> TimeField | None:
        usable = (
            candidate
            for item in self.items
            for candidate in getattr(fields_of(tuple(item)), role)
            if is_time(item[candidate.key])
        )
        return min(usable, default=None, key=lambda candidate: candidate.rank)


class Survey:
    def __init__(self, document: Any) -> None:
        self.listings: dict[Path, Listing] = {}
        self.language: str | None = None
        self._visit(document, (), 1.0)

    def _visit(self, value: Any, path: Path, weight: float) -> None:
        entries = _entries(value)
        if len(entries) > 3 * _SAMPLED_RUN:
            weight *= len(entries) / (3 * _SAMPLED_RUN)
            runs = (0, len(entries) // 2, len(entries) - _SAMPLED_RUN)
            entries = [entry for first in runs for entry in entries[first : first + _SAMPLED_RUN]]
        for item in items_of(entries):
            listing = self.listings.get(path) or self.listings.setdefault(path, Listing(path))
            if len(listing.items) < 10 * _SAMPLED_RUN:
                listing.items.append(item)
            if text := text_of(item):
                listing.text_name = listing.text_name or plain_name(fields_of(tuple(item)).text[0])
                listing.count += weight * any(map(str.isalnum, text))
                listing.letters += weight * sum(map(str.isalnum, text))
            for key in fields_of(tuple(item)).language:
                self.language = self.language or language_code(item[key])
            for key, inner in item.items():
                if isinstance(inner, dict | list) and not _NOT_SPEECH.match(plain_name(key)):
                    self._visit(inner, (*path, key), weight)


def items_of(value: Any) -> Iterator[Item]:
    """The objects in a value, each with its best hypothesis and its grouped times among its own fields."""
    for entry in _entries(value):
        if isinstance(entry, dict):
            for key in _nesting_keys(tuple(entry)):
                entry = _unnested(entry, key)
            yield entry
        elif isinstance(entry, list):
            yield from [row] if (row := _row(entry)) else items_of(entry)


def text_of(item: Item) -> str | None:
    for key in fields_of(tuple(item)).text:
        if isinstance(text := item[key], str):
            return text
        if isinstance(text, list) and text and all(isinstance(line, str) for line in text):
            return "\n".join(text)
    return None


def speaker_of(item: Item, fields: Fields) -> Any:
    for key in fields.speaker:
        speaker = item[key]
        if isinstance(speaker, dict):
            speaker = next(filter(None, map(speaker.get, _PERSONS_NAME)), None)
        # Google's tag 0 and Speechmatics' "UU" stand for nobody in particular.
        unknown = speaker in (None, "", "UU") or (speaker == 0 and plain_name(key) == "speakertag")
        if not unknown and not isinstance(speaker, list):
            return speaker
    return None


def _entries(value: Any) -> list[Any]:
    """A list's items, also if they are keyed by their numbers, or saved as a column for each field."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if value and all(map(str.isdigit, value)):
        return list(value.values())
    fields = fields_of(tuple(value))
    if fields.text and fields.start and isinstance(value[fields.text[0]], list | dict):
        columns = {key: _entries(column) for key, column in value.items() if isinstance(column, list | dict)}
        texts = columns[fields.text[0]]
        if texts and isinstance(texts[0], str) and len(texts) == len(columns.get(fields.start[0].key, ())):
            return [dict(zip(columns, row, strict=True)) for row in zip_longest(*columns.values())]
    return [value]


@lru_cache(maxsize=1024)
def _nesting_keys(keys: tuple[str, ...]) -> tuple[str, ...]:
    nesting = (key for key in keys if (name := plain_name(key)) in _HYPOTHESES or _TIME_GROUP.fullmatch(name))
    # Later ones overrule earlier ones, and whisper.cpp's "offsets" are exact.
    return tuple(sorted(nesting, key=lambda key: key == "offsets"))


def _unnested(item: Item, key: str) -> Item:
    inner, name = item[key], plain_name(key)
    if name in _HYPOTHESES and isinstance(inner, list):
        inner = inner[0] if inner and isinstance(inner[0], dict) else {}
        if "displayWords" in inner:  # Azure's other list has numbers spelled out.
            inner = {**inner, "words": None}
    elif isinstance(inner, list) and len(inner) == 2 and is_time(inner[0]):
        inner = {"start": inner[0], "end": inner[1]}
    elif isinstance(inner, str) and (span := _SPAN.fullmatch(inner)) and all(map(is_time, span.groups())):
        inner = {"start": span[1], "end": span[2]}
    elif name == "instances" and isinstance(inner, list) and inner and isinstance(inner[0], dict):
        inner = inner[0]  # Azure's Video Indexer
    elif not (isinstance(inner, dict) and fields_of(tuple(inner)).start):
        return item
    elif name == "offsets":  # whisper.cpp
        inner = {f"{part}_ms": time for part, time in inner.items()}
    return {**item, **inner, key: None}


def _row(values: list[Any]) -> Item | None:
    """["sail", 0.4, 0.9] or [0.4, 0.9, "sail"], perhaps with a confidence, or a speaker before the text."""
    numbers = [value for value in values[:5] if type(value) in (int, float)]
    texts = [value for value in values[:5] if isinstance(value, str)]
    if len(texts) in (1, 2) and len(numbers) == len(values) - len(texts) >= 2 and numbers[0] <= numbers[1]:
        words = zip(("text", "speaker"), reversed(texts), strict=False)
        return dict(words) | dict(zip(("start", "end", "confidence"), numbers, strict=False))
    return None
