"""What the networks know of each gap between sentences."""

import numpy as np

from earmark.phrases.features import Features
from earmark.sections.cohesion import SURROUNDINGS, meaning_likeness, turnover, word_likeness
from earmark.sections.gaps import Gaps, highest_nearby, shifted
from earmark.sections.wording import ROLES, signposts
from earmark.text import TextView, Tokens
from earmark.text.arrays import Array, counts_within

_NEAR, _WIDE = 600, 120
_FAR = 1500
"""Distances, in tokens, are told apart up to this."""
_SHORTEST_TURN = 5
"""Anything shorter may be only a listener's "right"."""


def portable_features(tokens: Tokens, gaps: Gaps) -> Features:
    """For any language. There must be some content words."""
    features = _place(gaps) | _sentences(tokens, gaps)
    for name, likeness in word_likeness(tokens, gaps).items():
        features |= _valley(name, likeness, gaps)
    for name, weights in turnover(tokens, gaps).items():
        density = weights / gaps.lengths
        usual = gaps.mean(density, SURROUNDINGS, SURROUNDINGS) + 0.01
        features[f"{name}.own"] = weights
        for reach in (25, _WIDE):
            features[f"{name}.before.{reach}"] = gaps.mean(density, reach, 0) / usual
            features[f"{name}.after.{reach}"] = gaps.mean(density, 0, reach) / usual
    return features


def turn_features(gaps: Gaps) -> Features:
    """Who speaks, and for how long. Paragraphs play no part: a recogniser makes none."""
    changes = np.r_[False, np.diff(gaps.speakers) != 0]
    has_turns = gaps.total(changes, SURROUNDINGS, SURROUNDINGS) > 0
    turn = np.cumsum(changes)
    lengths = np.bincount(turn, gaps.lengths).clip(max=_FAR)
    into_turn = gaps.starts - np.r_[0, gaps.starts[changes]][turn]
    is_long = gaps.lengths >= _SHORTEST_TURN
    lately, soon = (counts_within(gaps.speakers, gaps.starts, *reach) for reach in ((-300, 0), (0, 300)))
    around = counts_within(gaps.speakers, gaps.starts, -SURROUNDINGS, SURROUNDINGS)
    speakers = gaps.speakers
    asked = np.bincount(speakers, gaps.asks) / np.bincount(speakers)
    features = {
        "turn.changes": changes,
        "turn.changes_next": shifted(changes, 1),
        "turn.changed_last": shifted(changes, -1),
        "turn.into": into_turn.clip(max=_FAR),
        "turn.length": lengths[turn],
        "turn.length_before": shifted(lengths, -1)[turn],
        "turn.length_earlier": shifted(lengths, -2)[turn],
        "turn.length_after": shifted(lengths, 1)[turn],
        "turn.length_later": shifted(lengths, 2)[turn],
        "turn.asks": np.bincount(turn, gaps.asks)[turn] > 0,
        "turn.asked_before": shifted(np.bincount(turn, gaps.asks), -1)[turn] > 0,
        "turn.rate": 100 * gaps.mean(changes / gaps.lengths, SURROUNDINGS, SURROUNDINGS),
        "turn.changes_before": gaps.total(changes & is_long, _WIDE, 0),
        "turn.changes_after": gaps.total(changes & is_long, 0, _WIDE),
        "speaker.lately": lately / np.maximum(gaps.total(np.ones(len(gaps)), 300, 0), 1),
        "speaker.soon": soon / gaps.total(np.ones(len(gaps)), 0, 300),
        "speaker.share": around / gaps.total(np.ones(len(gaps)), SURROUNDINGS, SURROUNDINGS),
        "speaker.asks": asked[speakers] - gaps.asks.mean(),
        "speaker.is_first": speakers == 0,
    }
    returns = is_long & (counts_within(speakers * 2 + is_long, gaps.starts, -_NEAR, 0) == 0)
    features |= {"speaker.returns": returns, "speaker.returns_soon": gaps.total(returns, 0, 60) > 0}
    return {name: values * has_turns for name, values in features.items()} | {"turn.known": has_turns}


def reading_features(view: TextView, gaps: Gaps, vectors: Array) -> Features:
    """For English. The `vectors` are those of the sentences, without the recording's subject."""
    features: Features = {}
    content = gaps.in_each(view.tokens.is_content)
    for name, values in meaning_likeness(vectors, np.sqrt(content), gaps).items():
        if name.startswith("meaning"):
            features |= _valley(name, values, gaps)
        else:
            features |= {
                name: values,
                f"{name}.last": shifted(values, -1),
                f"{name}.next": shifted(values, 1),
            }
    for verdict in ("aside", "important"):
        odds = view.reading.sentences.mean(view.reading.of_tokens(verdict))
        features[f"{verdict}.before"] = gaps.mean(odds, 60, 0)
        features[f"{verdict}.after"] = gaps.mean(odds, 0, 60)
    for name, found in signposts(view.tokens, gaps).items():
        features |= {f"signpost.{name}.{step}": shifted(found, step) for step in (-1, 0, 1)}
        features[f"signpost.{name}.before"] = gaps.total(found, 40, 0)
        features[f"signpost.{name}.after"] = gaps.total(found, 0, 40)
    return features


def wording_features(scores: Array, gaps: Gaps) -> Features:
    features: Features = {}
    for role, odds in zip(ROLES, scores.T, strict=True):
        usual = gaps.mean(odds, SURROUNDINGS, SURROUNDINGS)
        odds = odds - usual
        features |= {f"{role}.{step}": shifted(odds, step) for step in (-2, -1, 0, 1, 2)}
        features |= {
            f"{role}.usual": usual,
            f"{role}.before": gaps.mean(odds, 50, 0),
            f"{role}.after": gaps.mean(odds, 0, 50),
            f"{role}.best_before": shifted(highest_nearby(odds, 7, 0), -1),
            f"{role}.best_after": shifted(highest_nearby(odds, 0, 5), 1),
        }
    return features


def _place(gaps: Gaps) -> Features:
    size = gaps.edges[-1]
    return {
        "place.from_start": gaps.starts.clip(max=_FAR),
        "place.from_end": (size - gaps.starts).clip(max=_FAR),
        "place.size": np.full(len(gaps), size),
    }


def _sentences(tokens: Tokens, gaps: Gaps) -> Features:
    content = gaps.in_each(tokens.is_content) / gaps.lengths
    is_short = gaps.lengths <= 2
    # Fillers and false starts leave words that have no token.
    dropped = gaps.in_each(np.diff(tokens.word, prepend=-1) > 1) / gaps.lengths
    features: Features = {}
    for step in (-2, -1, 0, 1):
        features |= {f"length.{step}": shifted(gaps.lengths, step), f"asks.{step}": shifted(gaps.asks, step)}
    for name, values in {
        "asks": gaps.asks,
        "short": is_short,
        "dropped": dropped,
        "content": content,
    }.items():
        features[f"{name}.before"] = gaps.mean(values, 50, 0)
        features[f"{name}.after"] = gaps.mean(values, 0, 50)
        features[f"{name}.usual"] = gaps.mean(values, SURROUNDINGS, SURROUNDINGS)
    return features | {"length.usual": 1 / gaps.mean(1 / gaps.lengths, SURROUNDINGS, SURROUNDINGS)}


def _valley(name: str, likeness: Array, gaps: Gaps) -> Features:
    """A likeness, and how it compares with those nearby."""
    return {
        name: likeness,
        f"{name}.against_near": likeness - gaps.mean(likeness, _NEAR, _NEAR),
        f"{name}.above_lowest": likeness + highest_nearby(-likeness, 6, 6),
    }
