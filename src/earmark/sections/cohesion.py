"""How far the speech before each gap resembles the speech after it, in its words and in its meaning."""

import numpy as np

from earmark.phrases.features import Features
from earmark.sections.gaps import Gaps
from earmark.text import Tokens
from earmark.text.arrays import Array, Indexes, batches, counts_within, unit_vectors

WORD_WINDOWS = (40, 100, 250, 600)
MEANING_WINDOWS = (15, 40, 100, 250, 600)
"""In tokens, on each side."""
SURROUNDINGS = 2500
"""What is usual for a recording is judged from so many tokens on each side."""
_MEMORY = 16
"""A word is paired with this many of its earlier uses, which keeps the work linear."""
_ABSENCE = 400
"""A word that is not said for so many tokens is new when it returns."""


def word_likeness(tokens: Tokens, gaps: Gaps) -> Features:
    """The cosine of the two windows' content words, as in Hearst's TextTiling, at several scales."""
    places, stems, weights = _uses(tokens)
    earlier, later = _pairs(places, stems)
    first, second, products = places[earlier], places[later], weights[earlier] * weights[later]
    likeness: Features = {}
    for window in WORD_WINDOWS:
        # Each pair of uses counts for a run of gaps: those whose windows hold them, apart or together.
        size, at = len(tokens) + window, gaps.starts
        apart = _covering(
            np.maximum(first, second - window), np.minimum(second, first + window), products, size
        )
        squares = _covering(places, places + window, weights**2, size)
        squares += 2 * _covering(second, first + window, products, size)
        likeness[f"words.{window}"] = np.sqrt(
            apart[at] / np.sqrt((squares[at] + 1) * (squares[at + window] + 1))
        )
    return likeness


def turnover(tokens: Tokens, gaps: Gaps) -> Features:
    """For each sentence, the words that begin or end a run of uses in it, and those said only once."""
    places, stems, weights = _uses(tokens)
    before, after = (counts_within(stems, places, *reach) for reach in ((-_ABSENCE, 0), (1, _ABSENCE)))
    just_said = counts_within(stems, places, -WORD_WINDOWS[0], 0) > 0
    sentence = np.searchsorted(gaps.starts, places, "right") - 1
    kinds = {
        "arriving": (before == 0) * np.log1p(after),
        "leaving": (after == 0) * np.log1p(before),
        "lone": (before == 0) & (after == 0),
        "echoed": just_said,
    }
    return {name: np.bincount(sentence, found * weights, len(gaps)) for name, found in kinds.items()}


def meaning_likeness(vectors: Array, weights: Array, gaps: Gaps) -> Features:
    """The cosine of the windows' sentence vectors, and how far each sentence leans to what follows it."""
    sums = np.zeros((len(gaps) + 1, vectors.shape[1]), np.float32)
    np.cumsum(np.multiply(vectors, weights[:, None], out=sums[1:]), axis=0, out=sums[1:])
    reaches = {window: (gaps.reaching(-window), gaps.reaching(window)) for window in MEANING_WINDOWS}
    rows = []
    for batch in batches(len(gaps)):
        own, here, past = vectors[batch].astype(np.float32), sums[batch], sums[1:][batch]
        columns = []
        for back, ahead in reaches.values():
            before = unit_vectors(here - sums[back[batch]])
            columns.append(_dots(before, unit_vectors(sums[ahead[batch]] - here)))
            columns.append(_dots(own, unit_vectors(sums[ahead[batch]] - past) - before))
        rows.append(np.array(columns))
    names = [f"{measure}.{window}" for window in MEANING_WINDOWS for measure in ("meaning", "leaning")]
    return dict(zip(names, np.concatenate(rows, axis=1), strict=True))


def without_subject(vectors: Array, gaps: Gaps) -> Array:
    """Sentence vectors less the mean of their surroundings, so that no model learns a recording's subject."""
    block = gaps.starts * 5 // SURROUNDINGS
    _, firsts, counts = np.unique(block, return_index=True, return_counts=True)
    sums = np.array([part.sum(axis=0, dtype=np.float32) for part in np.split(vectors, firsts[1:])])
    centred = np.empty_like(vectors)
    for number, (first, count) in enumerate(zip(firsts, counts, strict=True)):
        nearby, own = slice(max(number - 5, 0), number + 6), slice(first, first + count)
        centred[own] = vectors[own] - sums[nearby].sum(axis=0) / counts[nearby].sum()
    return centred


def _uses(tokens: Tokens) -> tuple[Indexes, Indexes, Array]:
    """The place, stem and weight of each content word. One that is said all the time weighs little."""
    places = np.flatnonzero(tokens.is_content)
    stems = tokens.stem[places]
    return places, stems, 1 / np.sqrt(1 + counts_within(stems, places, -SURROUNDINGS, SURROUNDINGS) / 8)


def _pairs(places: Indexes, stems: Indexes) -> tuple[Indexes, Indexes]:
    """Two uses of one stem, near enough to share a pair of windows."""
    order = np.argsort(stems, kind="stable")
    laid_out = (stems * (places[-1] + 2 * WORD_WINDOWS[-1]) + places)[order]
    near = [
        np.flatnonzero(laid_out[back:] - laid_out[:-back] < 2 * WORD_WINDOWS[-1])
        for back in range(1, _MEMORY)
    ]
    later = [found + back for back, found in enumerate(near, 1)]
    return order[np.concatenate(near)], order[np.concatenate(later)]


def _covering(after: Indexes, until: Indexes, weights: Array, size: int) -> Array:
    """For each place, the weight of the ranges that hold it. A range includes only its end."""
    weights = weights * (until > after)
    steps = np.bincount(after + 1, weights, size + 1) - np.bincount(until + 1, weights, size + 1)
    covered: Array = np.maximum(np.cumsum(steps), 0)
    return covered


def _dots(one: Array, other: Array) -> Array:
    dots: Array = np.einsum("ij,ij->i", one, other)
    return dots
