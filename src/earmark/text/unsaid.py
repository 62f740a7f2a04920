"""What a script has and the speech lacks."""

import numpy as np

from earmark.core.records import Transcript
from earmark.text.arrays import Flags


def unsaid_words(transcript: Transcript) -> Flags:
    """For each word, whether it has no time although others do."""
    is_untimed = np.array([word.start is None for word in transcript.words], bool)
    return np.zeros_like(is_untimed) if is_untimed.all() else is_untimed
