"""A small transformer that reads English once, for ranking, sections, summaries and search."""

from earmark.text.encoder.model import DIMENSIONS, shipped_encoder
from earmark.text.encoder.reading import Reading, Stretches, meanings

__all__ = ["DIMENSIONS", "Reading", "Stretches", "meanings", "shipped_encoder"]
