"""What the speaker's tones add. After Brazil, a fall proclaims new matter and a rise recalls old."""

import numpy as np

from earmark.phrases.description import Description
from earmark.text.arrays import Array

PROCLAIMING_WEIGHT = 0.5
"""Log-odds for each unit of `proclaimed`, as fitted by benchmarks/hybrid_intonation.py."""
_PROCLAIMING = ("fall", "rise-fall")


def proclaimed(description: Description) -> Array:
    """How much more often each candidate ends in a proclaiming tone than the recording's content words do."""
    view, tokens, candidates = description.view, description.tokens, description.candidates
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
