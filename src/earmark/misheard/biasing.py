"""Leaning toward the user's vocabulary, by going back to the sound of the words that resemble a term.

A term is tried only in place of words that sound like it, so it is never inserted. In each round, one
logistic regression says where the sound is worth asking, and a second decides. Both know where the term won
in the round before. `recipes/biasing.py` fits them.
"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.core.records import Transcript
from earmark.misheard.evidence import Features
from earmark.misheard.places import IN_USE, WON, Places
from earmark.misheard.rescoring import AcousticRescorer
from earmark.misheard.sure_words import is_only_a_like_name, sure_words
from earmark.text.arrays import Array, Flags, descending, logistic
from earmark.text.respelling import Respelling

SHIPPED = Path(__file__).parent.parent / "data" / "biasing.json"

_WORTH_ASKING, _SETTLED = 0.03, 0.96
"""The sound is asked between these. Each question costs about as much as eight seconds of recognition."""
_LONG_SHOT = 0.15
"""Below this, each round asks about one place for each term, however long the recording is."""
_TO_ENTER = {0.04: 0.95, 0.1: 0.8}
"""A term that the recording lacks must be this likely somewhere, by the share of the terms that are said."""
_TO_FOLLOW = 0.35
"""Enough where the term has won with that sound, as two spellings of one name are worse than a rare error."""


class Round(NamedTuple):
    """Weights, by the names of the features."""

    asking: dict[str, float]
    deciding: dict[str, float]


def supported_by_sound(
    transcript: Transcript, terms: Sequence[str], alikes: Sequence[Respelling], rescorer: AcousticRescorer
) -> dict[Respelling, float]:
    """The respellings that the sound bears out, each with its probability. The best gains come first."""
    if not (places := Places(transcript, terms, alikes, rescorer)).changes:
        return {}
    chances = np.zeros(len(places.changes))
    stays = sure_words(places, places.features(chances))
    for weights in load_rounds():
        features = places.features(chances)
        ask(places, features, weights.asking, stays)
        chances = decide(places, features, weights) * ~stays
    is_written = features["term_count"] > 0
    chances *= is_written | places.anywhere((chances > WON) & ~is_only_a_like_name(places, features))
    is_expected = is_written | (features["share_said"] >= IN_USE)
    to_enter = np.interp(features["share_said"], list(_TO_ENTER), list(_TO_ENTER.values()))
    to_win = np.where(places.sounds_like_a_winner(chances > WON), _TO_FOLLOW, WON)
    is_accepted = (chances > to_win) & (is_expected | places.anywhere(chances > to_enter))
    is_accepted &= ~places.is_outdone(is_accepted)
    gains = chances * [len(change.text.split()) for change in places.changes]
    return {
        places.changes[row]: round(float(chances[row]), 4) for row in descending(gains) if is_accepted[row]
    }


def ask(places: Places, features: Features, weights: dict[str, float], stays: Flags | bool = False) -> None:
    by_text = _chances(weights, features)
    is_settled = (by_text >= _SETTLED) & ~places.is_known
    is_open = (by_text > _WORTH_ASKING) & ~(places.is_asked | places.stands_as_heard | stays)
    is_open &= ~places.on_the_same_words(is_settled)
    is_long_shot = is_open & (by_text < _LONG_SHOT)
    places.ask((is_open & ~is_long_shot) | (is_long_shot & places.is_best_for_term(by_text * is_long_shot)))


def decide(places: Places, features: Features, weights: Round) -> Array:
    """The probability of each change, which is zero where it was not worth asking or the words must stay."""
    by_text = _chances(weights.asking, features)
    by_sound = _chances(weights.deciding, features | places.sound_features())
    chances = np.where(places.is_asked, by_sound, by_text * (by_text >= _SETTLED))
    return np.where(places.may_be_a_namesake(features) | places.stands_as_heard, 0, chances)


@cache
def load_rounds() -> list[Round]:
    return [Round(**weights) for weights in json.loads(SHIPPED.read_bytes())]


def _chances(weights: dict[str, float], features: Features) -> Array:
    return logistic(np.asarray(sum(weight * features[name] for name, weight in weights.items())))
