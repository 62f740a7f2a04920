"""Keyphrases for a spreadsheet or a document."""

import re

from earmark.core.clock import clock
from earmark.core.records import Keyphrase, Result
from earmark.export.table import other_times, rejections, repairs
from earmark.formatting.display import counted, one_line
from earmark.formatting.spreadsheet import to_csv

_HEADER = (
    "rank",
    "keyphrase",
    "score",
    "confidence",
    "mentions",
    "start",
    "end",
    "speaker",
    "times",
    "source",
)
_COLUMNS = {
    "#": "--:",
    "Keyphrase": ":--",
    "Score": "--:",
    "Confidence": "--:",
    "Said": "--:",
    "Best at": "--:",
    "Also at": ":--",
}
_MOST_TIMES = 8
# Excel holds 32,767 characters in a cell.
_MOST_TIMES_IN_A_CELL = 2000
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~&$#!]|:(?=//)|(?<=www)\.|^[-+]|(?<=\d)[.)](?= )")


def csv(result: Result) -> str:
    """A row for each phrase. Start, end and speaker are those of its best mention."""
    rows = []
    for rank, phrase in enumerate(result.keyphrases, 1):
        best = phrase.best_mention
        # With hours, so that a spreadsheet does not take a lone "4:07" for seven minutes past four.
        times = ", ".join(
            f"{'0:' * (mention.start < 3600)}{clock(mention.start):0>5}"
            for mention in phrase.mentions[:_MOST_TIMES_IN_A_CELL]
            if mention.start is not None
        )
        figures = (phrase.score, phrase.confidence, len(phrase.mentions), best.start, best.end)
        rows.append((rank, phrase.text, *figures, best.speaker, times, one_line(result.source or "")))
    return to_csv(_HEADER, rows)


def markdown(result: Result) -> str:
    captions = result.transcript.captions
    facts = (
        clock(result.duration),
        result.language,
        counted(len(result.words), "word"),
        captions and f"from {captions}",
    )
    name = re.split(r"[/\\]", result.source or "Keyphrases")[-1]
    lines = [f"# {_text(name)}", "", _text(" · ".join(filter(None, facts))), ""]
    rows = [_row(rank, phrase) for rank, phrase in enumerate(result.keyphrases, 1)]
    columns = [
        (title, rule, *cells)
        for (title, rule), *cells in zip(_COLUMNS.items(), *rows, strict=True)
        if any(cells)
    ]
    lines += [f"| {' | '.join(cells)} |" for cells in zip(*columns, strict=True)] or ["No keyphrases."]
    sections = [f"{clock(section.start)} {section.title}".strip() for section in result.sections]
    lists = {
        "Sections": sections * (len(sections) > 1),
        "Repaired": repairs(result),
        "Rejected": rejections(result),
    }
    for title, entries in lists.items():
        if entries:
            lines += ["", f"## {title}", "", *(f"- {_text(entry)}" for entry in entries)]
    return "\n".join(lines) + "\n"


def _row(rank: int, phrase: Keyphrase) -> tuple[str, ...]:
    others = other_times(phrase)
    return (
        str(rank),
        _text(phrase.text),
        f"{phrase.score:.2f}",
        "" if phrase.confidence is None else f"{phrase.confidence:.0%}",
        str(len(phrase.mentions)),
        clock(phrase.best_mention.start),
        ", ".join(others[:_MOST_TIMES]) + ", …" * (len(others) > _MOST_TIMES),
    )


def _text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text))
