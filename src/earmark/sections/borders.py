"""Where the topic changes: cohesion and spoken cues, weighed together over the whole recording."""

import math

import numpy as np

from earmark.core.errors import OptionError
from earmark.sections.cohesion import Prior, RunScores, Uses, cut_scores, run_scores
from earmark.sections.cues import break_strengths, reset_strengths, strongest_breaks
from earmark.sections.partition import best_partition, best_partition_into
from earmark.text import TextView, Tokens
from earmark.text.arrays import Flags, Floats, first_seen

MOST_SECTIONS = 1000
BLOCK_WORDS = 16
"""The search tries one border in every so many words."""
FEWEST_BLOCKS, MOST_BLOCKS = 8, 800
"""In a section: from about 50 seconds to 85 minutes of speech. The upper limit keeps the work linear."""
FEWEST_MEAN_BLOCKS, TIMES_SHORTER, TIMES_LONGER = 4, 3, 20
"""Where the count is given: the fewest blocks in a mean section, and how far any may differ from it."""
SEARCH_PRIOR = Prior(weight=300, evenness=0.9)

SECTION_COST = 15.0
"""What a new section must gain in a long recording of ordinary talk, in nats."""
SHORT_COST, SHORT_WORDS = 50.0, 3000
"""What it must gain besides in a short recording. This fades as the recording grows longer."""
SAMPLE_BLOCKS, ORDINARY_COHESION = 20, 80.0
"""What so many blocks of ordinary talk score. Denser speech gains more from any cut, so it pays more."""

BALANCE = 35.0
"""Nats for each factor of e in a section's length. Where the words say little, sections come out even."""

TOPIC_PRIOR = Prior(weight=1000, evenness=0.9)
STYLE_PRIOR = Prior(weight=600, evenness=0.0)
STYLE_WEIGHT = 0.7
CUE_WEIGHT = 3.0
"""Words are not independent, so over a short distance their evidence overstates itself against the cues."""
FARTHEST_MOVE = 400
"""In words."""


def find_borders(view: TextView, count: int | None) -> list[int]:
    """The index of each section's first word."""
    words, tokens = view.transcript.words, view.tokens
    cues = break_strengths(view)
    topic = _uses(tokens, tokens.is_content)
    if count is not None and min(count, len(words)) > MOST_SECTIONS:
        raise OptionError(f"sections must be at most {MOST_SECTIONS}, not {count}")
    count = count and min(count, len(words))
    spacing, fewest, most = _grid(len(words), count)
    breaks = strongest_breaks(cues, spacing)
    if count is None and len(breaks) < 2 * fewest:
        return [0]
    cues[breaks] += reset_strengths(words, breaks)
    scores = run_scores(topic, SEARCH_PRIOR, breaks, min(most, len(breaks)))
    scores[:, : fewest - 1] = -np.inf
    if count is None:
        firsts = best_partition(scores, cues[breaks] - _section_cost(scores, len(words)))
    else:
        scores += BALANCE * np.log1p(np.arange(scores.shape[1], dtype=np.float32))
        firsts = best_partition_into(count, scores, cues[breaks])

    style = _uses(tokens, ~tokens.is_content)
    borders = [*breaks[firsts].tolist(), len(words)]
    for number in range(1, len(firsts)):
        before, border, after = borders[number - 1 : number + 2]
        borders[number] = _placed(border, (before, after), topic, style, cues)
    return borders[:-1]


def _uses(tokens: Tokens, chosen: Flags) -> Uses:
    keys = first_seen(form.key for form in tokens.forms)[tokens.form[chosen]]
    return Uses(keys, tokens.word[chosen], np.bincount(keys)[keys] / len(keys))


def _grid(length: int, count: int | None) -> tuple[int, int, int]:
    """The words in a block, and the fewest and most blocks in a section."""
    if count is None:
        return BLOCK_WORDS, FEWEST_BLOCKS, MOST_BLOCKS
    # The search is repeated for each section that is asked for, so long recordings get longer blocks.
    widest = max(BLOCK_WORDS, length // MOST_BLOCKS)
    spacing = max(1, min(widest, length // (FEWEST_MEAN_BLOCKS * count)))
    mean_blocks = length / spacing / count
    fewest = max(1, min(FEWEST_BLOCKS, int(mean_blocks / TIMES_SHORTER)))
    return spacing, fewest, math.ceil(TIMES_LONGER * mean_blocks)


def _section_cost(scores: RunScores, length: int) -> float:
    extra = min(SAMPLE_BLOCKS, len(scores) - 1)
    density = max(1.0, float(np.median(scores[extra:, extra])) / ORDINARY_COHESION)
    shortness = min(1.0, SHORT_WORDS / length)
    return SECTION_COST * density**3 + SHORT_COST * math.pow(shortness, 1.5)


def _placed(border: int, span: tuple[int, int], topic: Uses, style: Uses, cues: Floats) -> int:
    """Move a border to the best word nearby, judged now by the style of the stop words too."""
    back, ahead = min((border - span[0]) // 2, FARTHEST_MOVE), min((span[1] - border) // 2, FARTHEST_MOVE)
    cuts = np.arange(border - back, border + max(ahead, 1))
    scores = (
        cut_scores(topic, TOPIC_PRIOR, span, cuts)
        + STYLE_WEIGHT * cut_scores(style, STYLE_PRIOR, span, cuts)
        + CUE_WEIGHT * cues[cuts]
        + BALANCE * np.log((cuts - span[0]) * (span[1] - cuts))
    )
    return int(cuts[scores.argmax()])
