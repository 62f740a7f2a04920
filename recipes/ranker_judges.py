"""The networks that weigh the encoder's verdicts, and the one that tells rewordings."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from earmark.phrases.features_pairs import pair_features
from earmark.phrases.features_reading import READING
from earmark.phrases.network import Network, tabulate
from earmark.phrases.rivals import AXES
from earmark.text.arrays import Array
from earmark.training.ranker import Shortlist, candidates_named, second_rows
from earmark.training.ranker_network import Rows, descend
from recipes.ranker_networks import fit_network, kept, widened
from recipes.teaching import UNKNOWN, Taught

_OFTEN = 3
"""The label that is said most counts as a subject too, if it is said so many times."""
_ASIDE_WEIGHT = 5
_SAMPLED_PAIRS = 0.3


class Read(NamedTuple):
    """A document that is new to the encoder, or its verdicts would seem surer than they are."""

    taught: Taught
    shortlist: Shortlist


def fit_second(unread: Network, documents: Sequence[Read], rng: np.random.Generator) -> Network:
    """It starts from a network that has learnt the other features from far more documents."""
    added = [name for name in documents[0].shortlist.features if name.startswith(READING)]
    names = np.array([*unread.names.tolist(), *added])
    rows = second_rows((document.shortlist for document in documents), names)
    return descend(widened(unread, names, rows.table), rows, epochs=5, rate=1.4e-3, rng=rng)


def fit_subject(second: Network, documents: Sequence[Read], rng: np.random.Generator) -> Network:
    def targets(taught: Taught) -> tuple[Array, Array]:
        counts = taught.example.description.candidates.counts * taught.example.is_keyphrase
        is_subject = taught.is_subject | (counts >= max(counts.max(), _OFTEN))
        return is_subject, np.full(len(counts), is_subject.any())

    return _fit_judge(second, documents, [targets(document.taught) for document in documents], rng)


def fit_fitness(second: Network, documents: Sequence[Read], rng: np.random.Generator) -> Network:
    def targets(taught: Taught) -> tuple[Array, Array]:
        return taught.fit, (taught.fit != UNKNOWN) + _ASIDE_WEIGHT * taught.only_aside

    return _fit_judge(second, documents, [targets(document.taught) for document in documents], rng)


def fit_sameness(documents: Iterable[Taught], rng: np.random.Generator) -> Network:
    names, parts = zip(*_labelled_pairs(documents, rng), strict=True)
    return fit_network(names[0], Rows.joined(parts), members=1, units=64, epochs=6, rng=rng)


def _fit_judge(
    second: Network,
    documents: Sequence[Read],
    labels: Sequence[tuple[Array, Array]],
    rng: np.random.Generator,
) -> Network:
    """`labels` holds each document's targets and weights, for all its candidates."""
    names, parts = kept(second.names.tolist(), (AXES,)), []
    for (_, (example, listed, features)), (targets, weights) in zip(documents, labels, strict=True):
        rows = np.flatnonzero(weights[listed])
        known = listed[rows]
        parts.append(Rows(tabulate(features, names, rows), targets[known], example.weight * weights[known]))
    return fit_network(names, Rows.joined(parts), members=2, units=48, epochs=8, rng=rng)


def _labelled_pairs(documents: Iterable[Taught], rng: np.random.Generator) -> Iterator[tuple[Array, Rows]]:
    """Of the phrases that a labeller saw together, every pair that was joined and a sample of the rest."""
    for taught in documents:
        description, document = taught.example.description, taught.version.document
        if not document.grades:
            continue
        seen = np.flatnonzero((taught.fit != UNKNOWN) & ~taught.only_aside)
        is_same = np.zeros((len(seen), len(seen)), bool)
        for group in document.same:
            members = candidates_named(description, group)[seen]
            is_same |= np.outer(members, members)
        chances = np.where(is_same, 1, _SAMPLED_PAIRS) * ~np.eye(len(seen), dtype=bool)
        rows = np.flatnonzero(rng.random(chances.shape) < chances)
        if len(rows):
            features = pair_features(description, seen)
            names = kept(features)
            yield names, Rows(tabulate(features, names, rows), is_same.flat[rows], 1 / chances.flat[rows])
