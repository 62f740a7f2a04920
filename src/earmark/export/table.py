"""The table that the command shows."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from earmark.core.clock import clock
from earmark.core.records import Keyphrase, Result
from earmark.export.changes import changes
from earmark.export.gist import Talker, in_order, shown_name, talkers
from earmark.export.words import speaker_label
from earmark.formatting.display import counted, one_line, percent, shortened, width, wrapped

_PLAIN, _BOLD, _DIM, _YELLOW, _CYAN = "", "1", "2", "33", "36"
_DOUBTFUL = 0.5
_BAR_CELLS = 6
_TIMELINE_CELLS = 20
_MOST_NOTES = 12
_LONGEST_LINE = 100
_LONGEST_NAME = 30


@dataclass(frozen=True, slots=True)
class _Cell:
    text: str
    style: str = _PLAIN


@dataclass(frozen=True, slots=True)
class _Column:
    title: str
    cells: Sequence[_Cell]
    right: bool = False

    @property
    def width(self) -> int:
        return max(width(text) for text in [self.title, *(cell.text for cell in self.cells)])


def table(result: Result, *, columns: int = 100, colour: bool = False) -> str:
    """The summary, phrases, sections, speakers and what was changed or rejected, fitted to a screen."""
    speakers = talkers(result)
    named = len(speakers) > 1
    heading = [_Cell(one_line(result.source or "transcript"), _BOLD)]
    heading += (_Cell(f" · {one_line(fact)}", _DIM) for fact in facts(result, speakers))
    notes = {"Corrected": corrections(result), "Repaired": repairs(result), "Rejected": rejections(result)}
    blocks = [
        [heading],
        list(_summary(result, columns, named=named)),
        list(_rows(_fitted(result, columns, named=named))) or [[_Cell("  No keyphrases.")]],
        list(_sections(result, columns)),
        list(_speakers(speakers, columns)) if named else [],
        [line for label, entries in notes.items() for line in _note(label, entries, columns)],
    ]
    return "\n".join("".join(_line(cells, colour) for cells in block) for block in blocks if block)


def facts(result: Result, speakers: Sequence[Talker]) -> list[str]:
    known = (
        clock(result.duration),
        result.language,
        counted(len(result.words), "word"),
        counted(len(speakers), "speaker") if speakers else None,
        result.transcript.captions and f"from {result.transcript.captions}",
    )
    return [fact for fact in known if fact]


def corrections(result: Result) -> list[str]:
    return _changes(result, by_user=True)


def repairs(result: Result) -> list[str]:
    return _changes(result, by_user=False)


def _changes(result: Result, *, by_user: bool) -> list[str]:
    """Each once, commonest first: "Sef → Ceph (×3)"."""
    found = changes(result.transcript)
    counts = Counter({one: len(spans) for one, spans in found.items() if one.is_correction == by_user})
    return [f"{one.heard} → {one.text}{f' (×{n})' * (n > 1)}" for one, n in counts.most_common()]


def rejections(result: Result) -> list[str]:
    return [f"{rejection.text} ({rejection.reason})" for rejection in result.rejected]


def other_times(keyphrase: Keyphrase) -> list[str]:
    """When the phrase was said, apart from its best mention."""
    times = dict.fromkeys(clock(mention.start) for mention in keyphrase.mentions)
    return [time for time in times if time and time != clock(keyphrase.best_mention.start)]


def _summary(result: Result, screen: int, *, named: bool) -> Iterator[list[_Cell]]:
    sentences = in_order(result.summary)
    if not sentences:
        return
    yield [_Cell("  Summary", _DIM)]
    starts = [clock(sentence.start) or "-" for sentence in sentences]
    size = max(map(len, starts))
    for start, sentence in zip(starts, sentences, strict=True):
        label = speaker_label(sentence.speaker) if named and sentence.speaker else ""
        lines = wrapped(one_line(label + sentence.text), min(screen - size - 5, _LONGEST_LINE))
        for index, line in enumerate(lines):
            yield [_Cell(f"  {'' if index else start:>{size}}  ", _CYAN), _Cell(line)]


def _fitted(result: Result, screen: int, *, named: bool) -> list[_Column]:
    """The columns that have something to say. The ornaments and further times get the room that is left."""
    phrases = result.keyphrases
    if not phrases:
        return []
    columns = [
        _Column("#", [_Cell(str(rank), _DIM) for rank in range(1, len(phrases) + 1)], right=True),
        _Column("Keyphrase", [_Cell(one_line(phrase.text), _BOLD) for phrase in phrases]),
        _Column("Score", [_Cell(f"{phrase.score:.2f}") for phrase in phrases], right=True),
    ]
    if any(phrase.confidence is not None for phrase in phrases):
        columns.append(_Column("Confidence", [_confidence(phrase) for phrase in phrases], right=True))
    columns.append(_Column("Said", [_Cell(f"{len(phrase.mentions)}×") for phrase in phrases], right=True))
    timed = any(phrase.best_mention.start is not None for phrase in phrases)
    if timed:
        best = [_Cell(clock(phrase.best_mention.start), _CYAN) for phrase in phrases]
        columns.append(_Column("Best at", best, right=True))

    def room() -> int:
        return screen - 3 - sum(column.width + 2 for column in columns)

    by = _Column("By", [_Cell(_name(phrase.best_mention.speaker)) for phrase in phrases])
    if named and room() >= by.width:
        columns.append(by)
    kept_for_times = 16 if timed else 0
    if room() >= _BAR_CELLS + 2 + kept_for_times:
        columns.insert(3, _Column("", [_Cell(_bar(phrase.score), _CYAN) for phrase in phrases]))
    if room() >= _TIMELINE_CELLS + 2 + kept_for_times:
        columns.append(_Column("Where", [_Cell(_timeline(phrase, result), _CYAN) for phrase in phrases]))
    if room() >= 10 and any(map(other_times, phrases)):
        space = min(room(), 40)
        columns.append(_Column("Also at", [_Cell(_times(phrase, space), _DIM) for phrase in phrases]))
    return columns


def _confidence(phrase: Keyphrase) -> _Cell:
    if phrase.confidence is None:
        return _Cell("")
    return _Cell(f"{phrase.confidence:.0%}", _YELLOW if phrase.confidence < _DOUBTFUL else _PLAIN)


def _bar(score: float) -> str:
    # Whole and half blocks are in every console font; the finer ones are not.
    whole, half = divmod(max(1, round(min(score, 1.0) * 2 * _BAR_CELLS)), 2)
    return "█" * whole + "▌" * half


def _timeline(phrase: Keyphrase, result: Result) -> str:
    """The recording from left to right, marked where the phrase is said."""
    places = {
        mention.start / result.duration
        if mention.start is not None and result.duration
        else mention.span[0] / max(len(result.words), 1)
        for mention in phrase.mentions
    }
    marked = {min(int(place * _TIMELINE_CELLS), _TIMELINE_CELLS - 1) for place in places}
    return "".join("■" if cell in marked else "·" for cell in range(_TIMELINE_CELLS))


def _times(phrase: Keyphrase, space: int) -> str:
    times = other_times(phrase)
    for count in range(min(len(times), space), 0, -1):
        text = " ".join(times[:count]) + f" +{len(times) - count}" * (count < len(times))
        if len(text) <= space:
            return text
    return f"+{len(times)}" if times else ""


def _rows(columns: Sequence[_Column]) -> Iterator[list[_Cell]]:
    widths = [column.width for column in columns]
    titles = [_Cell(column.title, _DIM) for column in columns]
    for cells in [titles, *zip(*(column.cells for column in columns), strict=True)] if columns else ():
        row = []
        for cell, column, size in zip(cells, columns, widths, strict=True):
            gap = " " * (size - width(cell.text))
            row += [_Cell("  " + gap), cell] if column.right else [_Cell("  "), cell, _Cell(gap)]
        yield row


def _sections(result: Result, screen: int) -> Iterator[list[_Cell]]:
    if len(result.sections) < 2:
        return
    yield [_Cell("  Sections", _DIM)]
    starts = [clock(section.start) or f"{number}." for number, section in enumerate(result.sections, 1)]
    size = max(map(len, starts))
    for start, section in zip(starts, result.sections, strict=True):
        title = shortened(one_line(section.title), screen - size - 5)
        more = [one_line(text) for text in section.keyphrases if text.casefold() not in title.casefold()]
        listed = _listed(more, screen - size - width(title) - 7)
        yield [_Cell(f"  {start:>{size}}  ", _CYAN), _Cell(title), _Cell("  " + listed, _DIM)]


def _speakers(speakers: Sequence[Talker], screen: int) -> Iterator[list[_Cell]]:
    columns = [_Column("Speakers", [_Cell(_name(speaker.name), _BOLD) for speaker in speakers])]
    if any(speaker.seconds is not None for speaker in speakers):
        columns.append(_Column("Talk", [_Cell(clock(one.seconds), _CYAN) for one in speakers], right=True))
    columns.append(_Column("Share", [_Cell(percent(speaker.share)) for speaker in speakers], right=True))
    space = screen - 3 - sum(column.width + 2 for column in columns)
    phrases = [_Cell(_listed(list(map(one_line, speaker.keyphrases)), space), _DIM) for speaker in speakers]
    if any(cell.text for cell in phrases):
        columns.append(_Column("Keyphrases", phrases))
    return _rows(columns)


def _name(speaker: str | None) -> str:
    return shortened(one_line(shown_name(speaker or "")), _LONGEST_NAME)


def _listed(phrases: Sequence[str], space: int) -> str:
    """As many of the first as fit."""
    lists = (", ".join(phrases[:count]) for count in range(len(phrases), 0, -1))
    return next((text for text in lists if width(text) <= space), "")


def _note(label: str, entries: Sequence[str], screen: int) -> Iterator[list[_Cell]]:
    shown = [one_line(entry).replace(" ", "\xa0") for entry in entries[:_MOST_NOTES]]
    text = ", ".join(shown) + f" and {len(entries) - len(shown)} more" * (len(entries) > len(shown))
    for index, line in enumerate(
        textwrap.wrap(text, max(screen - len(label) - 5, 20), break_on_hyphens=False)
    ):
        yield [_Cell(f"  {' ' * len(label) if index else label}  ", _DIM), _Cell(line.replace("\xa0", " "))]


def _line(cells: Sequence[_Cell], colour: bool) -> str:
    painted = (
        f"\x1b[{cell.style}m{cell.text}\x1b[0m" if colour and cell.style and cell.text.strip() else cell.text
        for cell in cells
    )
    return "".join(painted).rstrip() + "\n"
