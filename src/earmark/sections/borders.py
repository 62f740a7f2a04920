"""Where the topic changes: cohesion and spoken cues, weighed together over the whole recording."""

import math
from collections.abc import Sequence

import numpy as np

from earmark.records import Word
from earmark.sections.cohesion import cohesion
from earmark.sections.cues import break_strengths, reset_strengths, strongest_breaks
from earmark.sections.partition import best_partition, best_partition_into
from earmark.text import Token

BLOCK_WORDS = 16
"""A border may fall once in about this many words."""
REACH = 800
"""The most blocks in one section, about an hour and a half of speech. The limit keeps the work linear."""
SECTION_COST = 40.0
"""What a new section must gain, in nats."""


def find_borders(words: Sequence[Word], tokens: Sequence[Token], count: int | None) -> list[int]:
    """The index of each section's first word."""
    spacing, reach = BLOCK_WORDS, REACH
    if count is not None:
        count = min(count, len(words))
        spacing = max(1, len(words) // max(REACH, 4 * count), min(BLOCK_WORDS, len(words) // (4 * count)))
        reach = math.ceil(20 * len(words) / spacing / count)
    strengths = break_strengths(words, tokens)
    breaks = strongest_breaks(strengths, spacing)
    bonuses = strengths[breaks] + reset_strengths(words, breaks)

    numbers: dict[str, int] = {}
    content = [token for token in tokens if not token.is_stop]
    keys = np.array([numbers.setdefault(token.key, len(numbers)) for token in content], dtype=np.intp)
    blocks = np.searchsorted(breaks, [token.word for token in content], side="right") - 1
    scores = cohesion(keys, blocks, len(breaks), min(reach, len(breaks)))
    if count is None:
        firsts = best_partition(scores, bonuses - SECTION_COST)
    else:
        firsts = best_partition_into(count, scores, bonuses)
    return [int(breaks[first]) for first in firsts]
