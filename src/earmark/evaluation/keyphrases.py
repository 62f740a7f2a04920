"""Precision, recall and F1 of a method's keyphrases against labels."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from earmark import text
from earmark.evaluation import metrics
from earmark.evaluation.datasets import LabelledDocument
from earmark.pipeline import api


def predict(document: LabelledDocument, options: Mapping[str, Any]) -> list[str]:
    """What the main job lists for the document."""
    if document.media is None:
        phrases = api.keyphrases_of(document.transcript, **options)
    else:
        phrases = api.keyphrases_of(document.media, **options, transcript=document.transcript)
    return [phrase.text for phrase in phrases]


def mean_scores(
    documents: Sequence[LabelledDocument],
    predictions: Sequence[Sequence[str]],
    top: int,
    language: str | None = None,
) -> metrics.Scores:
    """Each score's mean over the documents. `language` chooses the stemmer; by default it is detected."""
    each = [
        metrics.scores(
            document.keyphrases,
            predicted,
            top,
            language or document.transcript.language or text.detect_language(document.transcript),
        )
        for document, predicted in zip(documents, predictions, strict=True)
    ]
    return metrics.Scores(
        fmean(one.precision for one in each), fmean(one.recall for one in each), fmean(one.f1 for one in each)
    )
