"""From tokens to the log-odds of every candidate, in two passes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from earmark.phrases.candidates import Candidates, find_candidates
from earmark.phrases.features import Features, compact, portable_features
from earmark.phrases.features_english import PhraseVectors, english_features
from earmark.phrases.features_local import local_features
from earmark.phrases.network import Network, tabulate
from earmark.phrases.ranker import Passes
from earmark.phrases.rivals import rival_features
from earmark.text import Tokens
from earmark.text.arrays import Array, batches, descending
from earmark.text.frequencies import zipf_frequencies
from earmark.text.lexicon import Lexicon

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

    tokens: Tokens
    candidates: Candidates
    features: Features
    vectors: PhraseVectors | None
    """Each candidate's meaning, in English."""


class Scores(NamedTuple):
    logits: Array
    shortlist: Array
    evidence: dict[str, Array]
    """What each step after the first pass added to each candidate's log-odds."""


def describe(tokens: Tokens, lexicon: Lexicon | None) -> Description | None:
    """None if nothing could be a keyphrase. Give the lexicon only if some of the tokens are English."""
    if not tokens.is_content.any():
        return None
    candidates = find_candidates(tokens)
    if not len(candidates):
        return None
    zipf = _zipf(tokens, lexicon)[tokens.form]
    features = portable_features(tokens, candidates, zipf) | compact(local_features(tokens, candidates, zipf))
    english, vectors = english_features(tokens, candidates, lexicon, zipf) if lexicon else ({}, None)
    return Description(tokens, candidates, features | english, vectors)


def _zipf(tokens: Tokens, lexicon: Lexicon | None) -> Array:
    """Each form's frequency in its own language."""
    words = [form.folded for form in tokens.forms]
    zipf = lexicon.zipf(words) if lexicon else np.zeros(len(tokens.forms))
    for language in {form.language for form in tokens.forms}:
        if lexicon is None or language.code != "en":
            own = [index for index, form in enumerate(tokens.forms) if form.language is language]
            zipf[own] = zipf_frequencies((words[index] for index in own), language.list_code)
    return zipf


def shortlist_length(description: Description) -> int:
    return max(_SHORTLIST, len(description.tokens) // _TOKENS_FOR_A_PLACE)


def second_look(description: Description, logits: Array) -> tuple[Array, Features]:
    """The shortlist, given the first pass's log-odds, and its features for the second pass."""
    tokens, vectors = description.tokens, description.vectors
    shortlist = descending(logits)[: shortlist_length(description)]
    listed = None if vectors is None else vectors[shortlist]
    rivals = rival_features(tokens, description.candidates, shortlist, logits[shortlist], listed)
    return shortlist, {name: values[shortlist] for name, values in description.features.items()} | rivals


def score(description: Description, passes: Passes, others: Passes | None = None) -> Scores:
    """`others`, if given, scores the candidates that are not English."""
    everyone = np.arange(len(description.candidates))
    rough = np.empty(len(everyone), np.float32)
    for own, rows in _by_language(description, everyone, passes, others):
        rough[rows] = _logits(own.first, description.features, rows)
    shortlist, features = second_look(description, rough)
    revised = np.empty(len(shortlist), np.float32)
    for own, rows in _by_language(description, shortlist, passes, others):
        revised[rows] = _logits(own.second, features, rows)
    # What missed the shortlist keeps its order, below all that made it.
    logits = rough - max(0, rough[shortlist[-1]] - revised.min())
    logits[shortlist] = revised
    lift = _subject_lift(description, logits)
    return Scores(logits + lift, shortlist, {"rivals": logits - rough, "subject": lift})


def rough_logits(description: Description, first: Network) -> Array:
    return first.logits(first.inputs(tabulate(description.features, first.names)))


def explain(
    description: Description, candidates: Array, passes: Passes, others: Passes | None = None
) -> list[dict[str, float]]:
    """For each of these candidates, each signal's part of its log-odds in the first pass."""
    explained: list[dict[str, float]] = [{} for _ in candidates]
    for own, rows in _by_language(description, candidates, passes, others):
        first = own.first
        inputs = _inputs(first, description.features, candidates[rows])
        signals, signal = np.unique([_signal(name) for name in first.names.tolist()], return_inverse=True)
        added = first.contributions(inputs) @ np.eye(len(signals), dtype=np.float32)[signal]
        table = np.column_stack([first.logits(inputs) - added.sum(axis=1), added])
        for row, parts in zip(rows.tolist(), table.tolist(), strict=True):
            explained[row] = dict(zip(["base", *signals.tolist()], parts, strict=True))
    return explained


def _by_language(
    description: Description, candidates: Array, passes: Passes, others: Passes | None
) -> Iterator[tuple[Passes, Array]]:
    """Batches of places in `candidates`, each with the passes that score them."""
    is_other = description.tokens.column(lambda form: others is not None and form.language.code != "en")
    is_other = is_other[description.candidates.words[candidates, 0]]
    for own, rows in ((passes, np.flatnonzero(~is_other)), (others or passes, np.flatnonzero(is_other))):
        yield from ((own, rows[batch]) for batch in batches(len(rows)))


def _inputs(network: Network, features: Features, rows: Array) -> Array:
    return network.inputs(tabulate({name: values[rows] for name, values in features.items()}, network.names))


def _logits(network: Network, features: Features, rows: Array) -> Array:
    return network.logits(_inputs(network, features, rows))


def _subject_lift(description: Description, logits: Array) -> Array:
    """Put "enzyme" at the head of an hour on enzymes. The labels hold few talks so long on one subject."""
    alone, lift = description.features["borders.alone"], np.zeros_like(logits)
    plausible = descending(logits)[:_SUBJECT_PLACES]
    subject = plausible[alone[plausible].argmax()]
    if alone[subject] >= max(_SUBJECT_MENTIONS, _SUBJECT_SHARE * len(description.tokens)):
        best_other = np.delete(logits, subject).max(initial=-np.inf)
        lift[subject] = max(0, best_other + _SUBJECT_LEAD - logits[subject])
    return lift


def _signal(name: str) -> str:
    signal, _, feature = name.partition(".")
    is_count = feature.startswith(_COUNTS) and not feature.endswith("_share") and signal != "capitals"
    return "repetition" if is_count else signal
