"""From tokens to the log-odds of every candidate, in two passes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from earmark.phrases.candidates import Candidates, Text, arrange, find_candidates
from earmark.phrases.features import Features, portable_features
from earmark.phrases.features_english import english_features
from earmark.phrases.features_local import local_features
from earmark.phrases.hashing import Array
from earmark.phrases.lexicon import Lexicon
from earmark.phrases.network import tabulate
from earmark.phrases.ranker import Passes
from earmark.phrases.rivals import rival_features
from earmark.text import Language, Token
from earmark.text.frequencies import zipf_frequencies

_SHORTLIST = 100
_TOKENS_FOR_A_PLACE = 25
# A subject is among the best candidates, and stands alone this often and as this share of all words.
_SUBJECT_PLACES = 50
_SUBJECT_MENTIONS = 30
_SUBJECT_SHARE = 0.01
_SUBJECT_LEAD = 0.1
# Features of other signals that count mentions of some kind, and so are shown as repetition.
_COUNTS = ("whole", "headed", "alone", "variety", "weighted", "surprise", "spread", "keyness_standing")


@dataclass(frozen=True)
class Description:
    """A transcript's candidates, with all that is known of them before any is scored."""

    text: Text
    candidates: Candidates
    features: Features
    vectors: Array | None
    """Each candidate's meaning, in English."""


class Scores(NamedTuple):
    odds: Array
    shortlist: Array
    evidence: dict[str, Array]
    """For each signal, its part of each candidate's log-odds."""


def describe(tokens: Sequence[Token], language: Language, lexicon: Lexicon | None) -> Description | None:
    """None if nothing could be a keyphrase. Give the lexicon for English only."""
    if all(token.is_stop for token in tokens):
        return None
    text = arrange(tokens, language)
    candidates = find_candidates(text)
    if not len(candidates):
        return None
    listed = (
        lexicon.zipf(text.folded) if lexicon else np.array(zipf_frequencies(text.folded, language.list_code))
    )
    zipf = listed[text.form]
    features = portable_features(text, candidates, zipf) | local_features(text, candidates, zipf)
    english, vectors = english_features(text, candidates, lexicon, zipf) if lexicon else ({}, None)
    return Description(text, candidates, features | english, vectors)


def second_look(description: Description, odds: Array) -> tuple[Array, Features]:
    """The shortlist, given the first pass's log-odds, and its features for the second pass."""
    text, vectors = description.text, description.vectors
    shortlist = np.argsort(-odds, kind="stable")[: max(_SHORTLIST, len(text.tokens) // _TOKENS_FOR_A_PLACE)]
    listed = None if vectors is None else vectors[shortlist]
    rivals = rival_features(text, description.candidates, shortlist, odds[shortlist], listed)
    return shortlist, {name: values[shortlist] for name, values in description.features.items()} | rivals


def score(description: Description, passes: Passes) -> Scores:
    first, second = passes.first, passes.second
    inputs = first.inputs(tabulate(description.features, first.names))
    rough = first.odds(inputs)
    shortlist, features = second_look(description, rough)
    revised = second.odds(second.inputs(tabulate(features, second.names)))
    # What missed the shortlist keeps its order, below all that made it.
    odds = rough - max(0, rough[shortlist[-1]] - revised.min())
    odds[shortlist] = revised

    lift = _subject_lift(description, odds)
    signals, signal = np.unique([_signal(name) for name in first.names.tolist()], return_inverse=True)
    added = first.contributions(inputs) @ np.eye(len(signals), dtype=np.float32)[signal]
    evidence = {"base": rough - added.sum(axis=1), **dict(zip(signals.tolist(), added.T, strict=True))}
    return Scores(odds + lift, shortlist, evidence | {"rivals": odds - rough, "subject": lift})


def _subject_lift(description: Description, odds: Array) -> Array:
    """Put "enzyme" at the head of an hour on enzymes. The labels hold few talks so long on one subject."""
    alone, lift = description.features["borders.alone"], np.zeros_like(odds)
    plausible = np.argsort(-odds, kind="stable")[:_SUBJECT_PLACES]
    subject = plausible[alone[plausible].argmax()]
    if alone[subject] >= max(_SUBJECT_MENTIONS, _SUBJECT_SHARE * len(description.text.tokens)):
        lift[subject] = max(0, np.delete(odds, subject).max(initial=-np.inf) + _SUBJECT_LEAD - odds[subject])
    return lift


def _signal(name: str) -> str:
    signal, _, feature = name.partition(".")
    is_count = feature.startswith(_COUNTS) and not feature.endswith("_share") and signal != "capitals"
    return "repetition" if is_count else signal
