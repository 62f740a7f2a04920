"""How often recognisers have written each English word wrongly and rightly."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark.misheard.evidence import Features
from earmark.text.arrays import Array
from earmark.text.bigrams import hash_forms
from earmark.text.hashing import find

_IMAGINED_WRONG, _IMAGINED_RIGHT = 0.25, 1.0


@dataclass(frozen=True, eq=False)
class TrackRecord:
    keys: Array
    """The words' hashes, sorted."""
    tallies: Array
    """A row for each: how often it was wrong, and how often right."""

    def tallies_of(self, forms: Sequence[str]) -> Array:
        rows = find(self.keys, hash_forms(forms))
        return np.where(rows[:, None] < 0, 0, self.tallies[rows]).astype(np.float32)


def record_features(tallies: Array) -> Features:
    wrong, right = tallies.T
    return {
        "often_wrong": np.log1p(wrong),
        "often_right": np.log1p(right),
        "past_odds": np.log((wrong + _IMAGINED_WRONG) / (right + _IMAGINED_RIGHT)),
    }
