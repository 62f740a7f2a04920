"""One recording's tones, and their text formats."""

import json
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from earmark.core.clock import timestamp
from earmark.core.records import Transcript, Word, joined, time_span
from earmark.core.types import Seconds
from earmark.formatting.display import one_line
from earmark.formatting.spreadsheet import to_csv
from earmark.formatting.textgrid import to_textgrid
from earmark.intonation.accent import Glide
from earmark.intonation.listener import Intonation
from earmark.intonation.notation import tone_units
from earmark.intonation.settings import STEP
from earmark.intonation.tones import Move, find_moves
from earmark.intonation.units import Unit, units_with_glides
from earmark.intonation.words import annotate_with_glides

FORMAT_VERSION = 1
_NEAR: Seconds = 0.2
_Row = tuple[str, Seconds, Seconds, str, float | None, float, str]


@dataclass(frozen=True)
class Report:
    """Everything that `earmark tones` found in one recording."""

    source: str
    intonation: Intonation = field(repr=False)
    moves: Sequence[Move]
    units: Sequence[Unit]
    words: Sequence[Word] = ()
    """The given transcript's words that have times, in time order."""
    glides: Sequence[Glide] = field(default=(), repr=False)
    """What the units' tones were told from."""

    @property
    def settings(self) -> dict[str, object]:
        return {**asdict(self.intonation.settings), "step": STEP}

    def words_between(self, start: Seconds, end: Seconds) -> Sequence[Word]:
        """The words whose middle lies in this span."""
        first, last = (bisect_left(self.words, time, key=middle) for time in (start, end))
        return self.words[first:last]


def analyse(intonation: Intonation, transcript: Transcript | None = None, *, source: str = "") -> Report:
    transcript, glides = annotate_with_glides(transcript or Transcript(()), intonation)
    words = transcript.words
    timed = sorted((word for word in words if word.start is not None and word.end is not None), key=middle)
    units = _units_of(words)
    for unit, glide in units_with_glides(intonation):
        if not _is_near_a_word(unit, timed):
            units.append(unit)
            glides.append(glide)
    units.sort(key=lambda unit: unit.start)
    return Report(source, intonation, find_moves(intonation), units, timed, glides)


def _units_of(words: Sequence[Word]) -> list[Unit]:
    return [
        Unit(
            *time_span(words[first], words[stop - 1]),
            tone,
            time_span(words[tonic])[0],
            words[stop - 1].boundary or 0.0,
        )
        for first, stop, tonic, tone in tone_units(words)
    ]


def _is_near_a_word(unit: Unit, timed: Sequence[Word]) -> bool:
    after = bisect_left(timed, unit.start, key=middle)
    nearest = map(time_span, timed[max(after - 1, 0) : after + 1])
    return any(start < unit.end + _NEAR and end > unit.start - _NEAR for start, end in nearest)


def middle(word: Word) -> Seconds:
    return sum(time_span(word)) / 2


def to_table(report: Report) -> str:
    """Each unit on a line, with its moves indented below."""
    lines = [report.source, settings_text(report), ""]
    heading = f"{'':6}  {'start':11}  {'end':11}  {'tone':9}  correlation  strength"
    lines.append(heading + ("  words" if report.words else ""))
    for kind, start, end, tone, correlation, strength, words in _rows(report):
        label = kind if kind == "unit" else f"  {kind}"
        measures = f"{'' if correlation is None else f'{correlation:.2f}':>11}  {strength:8.2f}"
        times = f"{timestamp(start)[:-1]}  {timestamp(end)[:-1]}"
        lines.append(f"{label:6}  {times}  {tone:9}  {measures:21}  {words}")
    return "".join(one_line(line).rstrip() + "\n" for line in lines)


def to_json(report: Report) -> str:
    word_fields = ("text", "start", "end", "speaker", "tone", "prominence", "pitch", "boundary", "unit_tone")
    document = {
        "format": FORMAT_VERSION,
        "source": report.source,
        "duration": report.intonation.duration,
        "settings": report.settings,
        "moves": [asdict(move) for move in report.moves],
        "units": [asdict(unit) for unit in report.units],
        "words": [{name: getattr(word, name) for name in word_fields} for word in report.words],
    }
    return json.dumps(document, ensure_ascii=False) + "\n"


def to_spreadsheet(report: Report) -> str:
    """The settings are columns, so that they survive when tables are merged."""
    settings = report.settings
    header = ["source", "kind", "start", "end", "tone", "correlation", "strength", "words", *settings]
    return to_csv(header, ((report.source, *row, *settings.values()) for row in _rows(report)))


def to_praat(report: Report) -> str:
    duration = report.intonation.duration
    tiers: dict[str, list[tuple[Seconds, Seconds, str]]] = {}
    if report.words:
        tiers["words"] = [(*time_span(word), word.text) for word in report.words]
    tiers["moves"] = [(move.start, move.end, move.tone) for move in report.moves]
    tiers["units"] = [(unit.start, unit.end, unit.tone) for unit in report.units]
    tiers["notes"] = [(0.0, duration, settings_text(report))]
    return to_textgrid(tiers, duration)


def settings_text(report: Report) -> str:
    return " ".join(f"{name}={value}" for name, value in report.settings.items())


def _rows(report: Report) -> list[_Row]:
    parts: list[Unit | Move] = [*report.units, *report.moves]
    rows: list[_Row] = []
    for part in sorted(
        parts, key=lambda part: part.start if isinstance(part, Unit) else (part.start + part.end) / 2
    ):
        words = joined(word.text for word in report.words_between(part.start, part.end))
        correlation, strength = (
            (part.correlation, part.strength) if isinstance(part, Move) else (None, part.boundary)
        )
        rows.append(
            (type(part).__name__.lower(), part.start, part.end, part.tone, correlation, strength, words)
        )
    return rows


TEXT_FORMATS = {"table": to_table, "json": to_json, "csv": to_spreadsheet, "textgrid": to_praat}
