"""Which mention of a phrase to jump to: the one where the encoder finds it explained."""

from collections.abc import Sequence

import numpy as np

from earmark.text.encoder import Reading
from earmark.text.encoder.model import VERDICTS

EARLINESS = 0.8
"""Log-odds lost for each unit of the log of a mention's place among the others."""


def introduction(reading: Reading, mentions: Sequence[slice]) -> int:
    """An index into `mentions`, which are slices of the tokens, in order."""
    first, stop = np.array([(mention.start, mention.stop) for mention in mentions]).T
    explained = reading.of_spans(first, stop - 1)[:, VERDICTS.index("explained")]
    return int(np.argmax(explained - EARLINESS * np.log1p(np.arange(len(mentions)))))
