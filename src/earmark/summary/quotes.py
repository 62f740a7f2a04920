"""For each keyphrase, the sentence that best explains it."""

from collections.abc import Iterator, Sequence

import numpy as np

from earmark.core.records import Keyphrase, Mention
from earmark.summary.candidates import Candidates
from earmark.summary.merits import Merits
from earmark.text.encoder.model import VERDICTS
from earmark.text.encoder.script import LONGEST_SPAN

_FIT = 0.0
"""The best mention's sentence is the quote if it is more likely clear alone than not."""
_EXPLAINED, _USED = 0.5, 1.5
"""For the runners-up: the weight of the encoder's verdict, and the loss for being another phrase's quote."""


def choose_quotes(
    candidates: Candidates, merits: Merits, phrases: Sequence[Keyphrase]
) -> Iterator[int | None]:
    """A candidate for each phrase, or None if no sentence that holds it can be quoted."""
    used: set[int] = set()
    fitness = (merits.clarity + merits.worth) / 2

    def holding(mention: Mention) -> list[int]:
        return [index for index in candidates.holding(*mention.span).tolist() if merits.is_quotable[index]]

    for phrase in phrases:
        scores = {
            index: fitness[index] for index in holding(phrase.best_mention) if merits.clarity[index] > _FIT
        }
        scores = scores or {
            index: fitness[index] + _EXPLAINED * _explained(candidates, mention) - _USED * (index in used)
            for mention in phrase.mentions
            for index in holding(mention)
        }
        best = max(scores, key=scores.__getitem__, default=None)
        used |= scores.keys() & {best}
        yield best


def _explained(candidates: Candidates, mention: Mention) -> float:
    if not candidates.wording.is_english:
        return 0.0
    first, stop = candidates.token_at[list(mention.span)]
    length = np.clip(stop - first, 1, LONGEST_SPAN)
    return float(candidates.view.reading.spans[first, length - 1, VERDICTS.index("explained")])
