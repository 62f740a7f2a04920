from itertools import combinations_with_replacement, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.recognition.whisper.search import repeated_tail
from earmark.recognition.whisper.timing import align


@given(st.integers(1, 30), st.integers(0, 10))
def test_a_loop_is_cut_back_to_its_first_turn(period, lead):
    opening, turn, text = list(range(100, 100 + lead)), list(range(period)), []
    for token in opening + turn * 40:
        text.append(token)
        if surplus := repeated_tail(text):
            break
    assert text[:-surplus] == opening + turn


def test_ordinary_repeats_are_no_loop():
    for text in ([1] * 5, [1, 2] * 4, [*range(12)] * 2):
        assert not any(repeated_tail(text[:length]) for length in range(1, len(text) + 1))


@given(st.integers(1, 4), st.integers(2, 7), st.integers(0, 1000))
def test_alignment_finds_the_best_path(rows, frames, seed):
    fit = np.random.default_rng(seed).random((rows, frames), np.float32)

    def gathered(borders):
        return sum(
            fit[row, first:last].sum() for row, (first, last) in enumerate(pairwise([*borders, frames - 1]))
        )

    best = max(map(gathered, combinations_with_replacement(range(frames), rows)))
    assert gathered(align(fit)) == pytest.approx(best, abs=1e-5)
