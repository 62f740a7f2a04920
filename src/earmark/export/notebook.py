"""A result as tables in a notebook."""

from collections.abc import Iterable, Sequence
from html import escape

from earmark.export.clock import clock
from earmark.records import Keyphrase, Result

TIMES_SHOWN = 5


def notebook_table(result: Result) -> str:
    """Plain HTML with no colours of its own, so that it suits the notebook's theme."""
    caption = " · ".join(filter(None, (result.source, clock(result.duration), result.language)))
    if not result.keyphrases:
        return f"<p>{escape(caption)}</p><p>No keyphrases were found.</p>"
    html = _table(
        caption,
        ("#", "Keyphrase", "Score", "Mentions", "Said at"),
        (
            (str(rank), phrase.text, f"{phrase.score:.2f}", str(len(phrase.mentions)), _times(phrase))
            for rank, phrase in enumerate(result.keyphrases, 1)
        ),
    )
    if len(result.sections) > 1:
        html += _table(
            "Sections",
            ("#", "Start", "Title", "Keyphrases"),
            (
                (str(number), clock(section.start), section.title, ", ".join(section.keyphrases))
                for number, section in enumerate(result.sections, 1)
            ),
        )
    return html


def _times(phrase: Keyphrase) -> str:
    times = [clock(mention.start) for mention in phrase.mentions if mention.start is not None]
    return ", ".join(times[:TIMES_SHOWN]) + (", …" if len(times) > TIMES_SHOWN else "")


def _table(caption: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Columns that are empty throughout, such as the times of plain text, are left out."""
    columns = [column for column in zip(headings, *rows, strict=True) if any(column[1:])]
    head, *body = zip(*columns, strict=True)
    lines = "".join(f"<tr>{_cells('td', row)}</tr>" for row in body)
    # These classes stop MathJax from reading "$5 or $10" as a formula.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore">{_cells("caption", [caption])}'
        f"<thead><tr>{_cells('th', head)}</tr></thead>"
        f"<tbody>{lines}</tbody></table>"
    )


def _cells(tag: str, texts: Iterable[str]) -> str:
    return "".join(f'<{tag} style="text-align:left">{escape(text)}</{tag}>' for text in texts)
