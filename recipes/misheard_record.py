"""The words' track record, and what each document would find in it if its own source were not there."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from earmark.misheard.track_record import TrackRecord, record_features
from earmark.text.arrays import Array
from earmark.text.bigrams import hash_forms
from recipes.misheard_data import CORRECT, DERIVED, series_of
from recipes.misheard_examples import Example, Rows

_STEPS = 8
"""Tallies are rounded to so many parts of one, so that the table packs well."""


def fit_record(examples: Sequence[Example]) -> tuple[TrackRecord, list[Rows]]:
    """With each example's rows, to which the record of the other sources is added."""
    counts: defaultdict[bytes, Counter[tuple[str, bool]]] = defaultdict(Counter)
    for example in examples:
        if example.set not in (CORRECT, *DERIVED):
            outcomes = zip(example.forms, example.words.answers.tolist(), strict=True)
            counts[series_of(example.document.source)].update(outcomes)
    # A source repeats its own mistakes, so each further one counts for less.
    shares = {
        series: {pair: np.log1p(count) for pair, count in own.items()} for series, own in counts.items()
    }
    totals: defaultdict[tuple[str, bool], float] = defaultdict(float)
    for own in shares.values():
        for pair, share in own.items():
            totals[pair] += share

    def tallies(forms: Sequence[str], left_out: dict[tuple[str, bool], float]) -> Array:
        pairs = [(form, is_wrong) for form in forms for is_wrong in (True, False)]
        exact = np.array([totals.get(pair, 0) - left_out.get(pair, 0) for pair in pairs]).reshape(-1, 2)
        return np.asarray((exact * _STEPS).round() / _STEPS)

    forms = sorted({form for form, _ in totals})
    keys, firsts = np.unique(hash_forms(forms), return_index=True)
    rows = [
        example.words.beside(record_features(tallies(example.forms, shares.get(series, {}))))
        for example in examples
        for series in [series_of(example.document.source)]
    ]
    return TrackRecord(keys, tallies(forms, {})[firsts].astype(np.float16)), rows
