"""Misheard words: repair them where that is safe, and keep the rest out of the list."""

from earmark.misheard.confidence import ConfidenceEstimator
from earmark.misheard.repair import find_repairs
from earmark.misheard.rescoring import AcousticRescorer
from earmark.misheard.screening import screen
from earmark.misheard.suggestions import with_suggestions, without_suggestions
from earmark.misheard.vocabulary import vocabulary_edits

__all__ = [
    "AcousticRescorer",
    "ConfidenceEstimator",
    "find_repairs",
    "screen",
    "vocabulary_edits",
    "with_suggestions",
    "without_suggestions",
]
