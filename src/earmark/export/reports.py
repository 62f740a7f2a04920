"""Keyphrases for a spreadsheet or a document."""

from earmark.core.clock import clock
from earmark.core.records import Keyphrase, Result
from earmark.export.gist import file_name, in_order, talkers
from earmark.export.notes import sentence_item, speaker_item
from earmark.export.table import corrections, facts, other_times, rejections, repairs
from earmark.formatting.display import one_line
from earmark.formatting.markdown import escaped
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
    speakers = talkers(result)
    named = len(speakers) > 1
    lines = [f"# {escaped(file_name(result.source) or 'Keyphrases')}", ""]
    lines += [escaped(" · ".join(facts(result, speakers))), ""]
    if result.summary:
        lines += [*(sentence_item(sentence, named=named) for sentence in in_order(result.summary)), ""]
    rows = [_row(rank, phrase) for rank, phrase in enumerate(result.keyphrases, 1)]
    columns = [
        (title, rule, *cells)
        for (title, rule), *cells in zip(_COLUMNS.items(), *rows, strict=True)
        if any(cells)
    ]
    lines += [f"| {' | '.join(cells)} |" for cells in zip(*columns, strict=True)] or ["No keyphrases."]
    sections = [f"{clock(section.start)} {section.title}".strip() for section in result.sections]
    lists = {
        "Sections": [f"- {escaped(section)}" for section in sections if len(sections) > 1],
        "Speakers": [speaker_item(speaker) for speaker in speakers if named],
        "Corrected": [f"- {escaped(correction)}" for correction in corrections(result)],
        "Repaired": [f"- {escaped(repair)}" for repair in repairs(result)],
        "Rejected": [f"- {escaped(rejection)}" for rejection in rejections(result)],
    }
    for title, entries in lists.items():
        if entries:
            lines += ["", f"## {title}", "", *entries]
    return "\n".join(lines) + "\n"


def _row(rank: int, phrase: Keyphrase) -> tuple[str, ...]:
    others = other_times(phrase)
    return (
        str(rank),
        escaped(phrase.text),
        f"{phrase.score:.2f}",
        "" if phrase.confidence is None else f"{phrase.confidence:.0%}",
        str(len(phrase.mentions)),
        clock(phrase.best_mention.start),
        ", ".join(others[:_MOST_TIMES]) + ", …" * (len(others) > _MOST_TIMES),
    )
