"""What the speaker's tones add. After Brazil, a fall proclaims new matter and a rise recalls old."""

from collections.abc import Sequence

import numpy as np

from earmark.core.records import Transcript
from earmark.phrases.candidates import CONTENT
from earmark.phrases.scoring import Description
from earmark.text import Token
from earmark.text.arrays import Array
from earmark.text.tokens import punctuated

PROCLAIMING_WEIGHT = 0.5
"""Log-odds for each unit of `proclaimed`, as fitted by benchmarks/hybrid_intonation.py."""
_PROCLAIMING = ("fall", "rise-fall")
_EARLY_MENTIONS = 3


def proclaimed(transcript: Transcript, description: Description) -> Array:
    """How much more often each candidate ends in a proclaiming tone than the recording's content words do."""
    text, candidates = description.text, description.candidates
    tones = [word.tone for word in transcript.words]
    heard = (text.kind == CONTENT) & np.array([tone is not None for tone in tones])[text.tokens.last_word]
    if not heard.any():
        return np.zeros(len(candidates))
    falls = np.array([tone in _PROCLAIMING for tone in tones])[text.tokens.last_word]
    # Measured on punctuated text, the tones added nothing to what the words and marks already say.
    unmarked = ~punctuated(transcript.words)[text.tokens.word]
    beyond = (falls - falls[heard].mean()) * heard * unmarked
    # A phrase said once gives less to go on, so its share is drawn towards the usual one.
    shares: Array = candidates.total(beyond[candidates.last]) / (candidates.counts + 1)
    return shares


def introduction(transcript: Transcript, mentions: Sequence[Sequence[Token]]) -> int | None:
    """Which early mention is the first to be proclaimed with at least the usual prominence, if any is."""
    for place, span in enumerate(mentions[:_EARLY_MENTIONS]):
        words = transcript.words[span[0].word : span[-1].last_word + 1]
        tone = next((word.tone for word in reversed(words) if word.tone), None)
        if tone in _PROCLAIMING and max(word.prominence or 0.0 for word in words) >= 0:
            return place
    return None
