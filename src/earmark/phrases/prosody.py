"""What the speaker's tones add. After Brazil, a fall proclaims new matter and a rise recalls old."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from earmark.core.records import Mention, Word
from earmark.phrases.scoring import Description
from earmark.text import TextView
from earmark.text.arrays import Array

PROCLAIMING_WEIGHT = 0.5
"""Log-odds for each unit of `proclaimed`, as fitted by benchmarks/hybrid_intonation.py."""
_PROCLAIMING = ("fall", "rise-fall")
_EARLY_MENTIONS = 3


def proclaimed(view: TextView, description: Description) -> Array:
    """How much more often each candidate ends in a proclaiming tone than the recording's content words do."""
    tokens, candidates = description.tokens, description.candidates
    tones = [word.tone for word in view.transcript.words]
    heard = tokens.is_content & np.array([tone is not None for tone in tones])[tokens.last_word]
    if not heard.any():
        return np.zeros(len(candidates))
    falls = np.array([tone in _PROCLAIMING for tone in tones])[tokens.last_word]
    # Measured on punctuated text, the tones added nothing to what the words and marks already say.
    unmarked = ~view.is_punctuated[tokens.word]
    beyond = (falls - falls[heard].mean()) * heard * unmarked
    # A phrase said once gives less to go on, so its share is drawn towards the usual one.
    shares: Array = candidates.total(beyond[candidates.last]) / (candidates.counts + 1)
    return shares


def with_introduction(mentions: Sequence[Mention], words: Sequence[Word]) -> tuple[Mention, ...]:
    """Mark the first early mention that is proclaimed with at least the usual prominence, if any is."""
    for place, mention in enumerate(mentions[:_EARLY_MENTIONS]):
        prominence = max(word.prominence or 0.0 for word in words[slice(*mention.span)])
        if mention.tone in _PROCLAIMING and prominence >= 0:
            return (*mentions[:place], replace(mention, introduces=True), *mentions[place + 1 :])
    return tuple(mentions)
