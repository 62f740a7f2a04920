"""The vectors of a reading, placed among the words rather than the tokens."""

import numpy as np

from earmark.core.meanings import Meanings
from earmark.text.arrays import Array
from earmark.text.encoder import Stretches, shipped_encoder
from earmark.text.view import TextView


def meanings_of(view: TextView) -> Meanings:
    """The view must be of English, and have some tokens."""

    def starts(stretches: Stretches) -> Array:
        words: Array = np.r_[0, view.tokens.word[stretches.starts[1:-1]], len(view.transcript.words)]
        return words

    passages, sentences = view.reading.passages, view.reading.sentences
    version = shipped_encoder().version
    return Meanings(version, starts(passages), passages.vectors, starts(sentences), sentences.vectors)


def meanings_if_read(view: TextView) -> Meanings | None:
    """None if nothing has needed the reading."""
    return meanings_of(view) if "reading" in vars(view) else None
