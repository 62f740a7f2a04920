"""The English background model: what `earmark background build` makes of the corpus."""

from pathlib import Path

from earmark.coherence.build import build_background
from earmark.coherence.storage import write_counts
from recipes.corpus import articles

CREDITS = (
    "English Wikipedia, by its contributors, CC BY-SA",
    "Simple English Wikipedia, by its contributors, CC BY-SA",
    "Hacker Public Radio, by its hosts, Creative Commons (machine transcripts)",
)


def fit(data: Path, work: Path, model: Path) -> None:
    texts = (article.text for article in articles(data))
    write_counts(build_background(texts, "en", sources=CREDITS).stored, model)
