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
from earmark.phrases.network import Network, tabulate
from earmark.phrases.ranker import Passes
from earmark.phrases.rivals import rival_features
from earmark.text import Language, Token
from earmark.text.frequencies import zipf_frequencies

_SHORTLIST = 100
_TOKENS_FOR_A_PLACE = 25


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
    """For each signal, what it adds to each candidate's log-odds."""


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
    first = passes.first.inputs(tabulate(description.features, passes.first.names))
    odds = passes.first.odds(first)
    shortlist, features = second_look(description, odds)
    second = passes.second.inputs(tabulate(features, passes.second.names))
    revised = passes.second.odds(second)
    # What missed the shortlist keeps its order, below all that made it.
    odds -= max(0, odds[shortlist[-1]] - revised.min())
    odds[shortlist] = revised
    signals = sorted({name.partition(".")[0] for name in passes.second.names.tolist()})
    evidence = _evidence(passes.first, first, signals)
    evidence[shortlist] = _evidence(passes.second, second, signals)
    return Scores(odds, shortlist, dict(zip(signals, evidence.T, strict=True)))


def _evidence(network: Network, inputs: Array, signals: Sequence[str]) -> Array:
    """Slope times input, summed by signal: what each adds, against an average candidate, near this one."""
    belongs = np.array([name.partition(".")[0] for name in network.names.tolist()])[:, None] == signals
    evidence: Array = (network.slopes(inputs) * inputs) @ belongs.astype(np.float32)
    return evidence
