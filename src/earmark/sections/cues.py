"""Signs of a new topic that the training texts lack, weighed by judgement: pauses, pitch and paragraphs."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from earmark.core.records import Word
from earmark.text import TextView
from earmark.text.arrays import Floats, Indexes

# Weights are in log-odds.
PAUSE_WEIGHT = 1.5
RESET_WEIGHT = 0.4
PARAGRAPH_WEIGHT = 2.5

USUAL_PAUSE = 0.5
LONGEST_PAUSE = 6.0
RESET_WORDS = 2
LARGEST_RESET = 2.5
"""In standard deviations."""


def cue_strengths(view: TextView, firsts: Indexes) -> Floats:
    """How strongly each of these words is parted from the one before."""
    pauses = np.nan_to_num(np.r_[0, view.pauses][firsts]).clip(0, LONGEST_PAUSE)
    # A change of speaker, which is a paragraph too in many files, is weighed by the networks.
    paragraphs = np.r_[False, view.break_after[:-1] & ~view.speaker_changes][firsts]
    strengths: Floats = (
        PAUSE_WEIGHT * np.log1p(pauses / USUAL_PAUSE)
        + RESET_WEIGHT * _resets(view.transcript.words, firsts)
        + PARAGRAPH_WEIGHT * paragraphs
    )
    return strengths


def _resets(words: Sequence[Word], firsts: Indexes) -> Floats:
    """How far the voice jumps up at each: speakers end a topic low and start the next one high."""
    before = [_height(words[max(at - RESET_WORDS, 0) : at]) for at in firsts.tolist()]
    after = [_height(words[at : at + RESET_WORDS]) for at in firsts.tolist()]
    jumps = np.subtract(after, before)
    known = jumps[~np.isnan(jumps)]
    if len(known) < 2 or known.std() == 0:
        return np.zeros(len(firsts))
    standard: Floats = np.nan_to_num((jumps - known.mean()) / known.std())
    return standard.clip(-LARGEST_RESET, LARGEST_RESET)


def _height(words: Sequence[Word]) -> float:
    readings = [reading for word in words if word.pitch for reading in word.pitch]
    return fmean(readings) if readings else np.nan
