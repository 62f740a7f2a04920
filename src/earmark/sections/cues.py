"""Signs, other than vocabulary, that a new topic starts at a word: full stops, pauses and pitch resets."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from earmark.core.records import Word
from earmark.text import TextView
from earmark.text.arrays import Floats, Indexes

# Weights are in nats, like the scores of cohesion to which they are added.
SENTENCE_WEIGHT = 4.0
PARAGRAPH_WEIGHT = 1.0
SPEAKER_WEIGHT = 2.0
PAUSE_WEIGHT = 2.0
RESET_WEIGHT = 1.0

USUAL_PAUSE = 0.5
LONGEST_PAUSE = 10.0
RESET_WORDS = 2
LARGEST_RESET = 2.5
"""In standard deviations."""


def break_strengths(view: TextView) -> Floats:
    """How strongly punctuation, a change of speaker and a pause part each word from the one before."""
    tokens, pauses = view.tokens, np.nan_to_num(view.pauses).clip(0, LONGEST_PAUSE)
    full_stops = np.zeros(len(view.transcript.words))
    full_stops[tokens.last_word[tokens.ends_sentence]] = 1
    strengths = (
        PAUSE_WEIGHT * np.log1p(pauses / USUAL_PAUSE)
        + SENTENCE_WEIGHT * full_stops[:-1]
        + PARAGRAPH_WEIGHT * view.break_after[:-1]
        + SPEAKER_WEIGHT * view.speaker_changes
    )
    return np.concatenate(([0.0], strengths))


def strongest_breaks(strengths: Floats, spacing: int) -> Indexes:
    """The first word, then the word after the strongest break in each further `spacing` words."""
    windows = np.pad(strengths, (0, -len(strengths) % spacing), constant_values=-1).reshape(-1, spacing)
    breaks: Indexes = windows.argmax(axis=1) + spacing * np.arange(len(windows))
    breaks[0] = 0
    return breaks


def reset_strengths(words: Sequence[Word], breaks: Indexes) -> Floats:
    """How far the voice jumps up at each break: speakers end a topic low and start the next one high."""
    before = [_height(words[max(at - RESET_WORDS, 0) : at]) for at in breaks.tolist()]
    after = [_height(words[at : at + RESET_WORDS]) for at in breaks.tolist()]
    jumps = np.subtract(after, before)
    known = jumps[~np.isnan(jumps)]
    if len(known) < 2 or known.std() == 0:
        return np.zeros(len(breaks))
    standard = np.nan_to_num((jumps - known.mean()) / known.std())
    strengths: Floats = RESET_WEIGHT * np.clip(standard, -LARGEST_RESET, LARGEST_RESET)
    return strengths


def _height(words: Sequence[Word]) -> float:
    readings = [reading for word in words if word.pitch for reading in word.pitch]
    return fmean(readings) if readings else np.nan
