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
    """A candidate for each phrase, or None if it is only said in questions, asides and fragments."""
    used: set[int] = set()
    fitness = (merits.clarity + merits.worth) / 2
    is_clear = merits.is_quotable & (merits.clarity > _FIT)
    for phrase in phrases:
        own = candidates.holding(*phrase.best_mention.span).tolist()
        scores = {index: fitness[index] for index in own if is_clear[index]}
        holding = [candidates.holding(*mention.span) for mention in phrase.mentions]
        fittest = set(merits.fittest(np.concatenate(holding)).tolist())
        scores = scores or {
            index: fitness[index] + _EXPLAINED * _explained(candidates, mention) - _USED * (index in used)
            for mention, indexes in zip(phrase.mentions, holding, strict=True)
            for index in indexes.tolist()
            if index in fittest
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
