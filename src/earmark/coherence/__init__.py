"""Inkpen and Désilets (2004), "Extracting semantically-coherent keyphrases from speech"."""

from earmark.coherence.background import Background, load_background
from earmark.coherence.filtering import filter_keyphrases, filter_transcript
from earmark.coherence.outliers import (
    THRESHOLDS,
    anchored_outliers,
    cluster_outliers,
    coherence_scores,
    find_outliers,
    transcript_outliers,
)

__all__ = [
    "THRESHOLDS",
    "Background",
    "anchored_outliers",
    "cluster_outliers",
    "coherence_scores",
    "filter_keyphrases",
    "filter_transcript",
    "find_outliers",
    "load_background",
    "transcript_outliers",
]
