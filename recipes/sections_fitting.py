"""Fit the small models of sections: networks over named features, and the linear model of wording."""

from collections.abc import Sequence

import numpy as np
from scipy import optimize, sparse, special

from earmark.phrases.network import Network
from earmark.sections.wording import Sentences, Wording
from earmark.text.arrays import Array
from earmark.text.hashing import find
from earmark.training.ranker_network import Rows, descend

_FEWEST_TEXTS = 25
"""A gram must be said in so many."""
_GRAM_VALUE = 0.2
_PENALTY = 1.5


def fit_network(names: Sequence[str], rows: Rows, *, units: int, members: int, epochs: int) -> Network:
    """The mean of several networks, as one wider network."""
    table, rng = rows.table, np.random.default_rng(0)
    scaling = np.array([table.min(axis=0), table.max(axis=0), table.mean(axis=0), table.std(axis=0) + 1e-3])
    prior = special.logit(np.average(rows.targets, weights=rows.weights))

    def untrained() -> Network:
        hidden = rng.normal(0, len(names) ** -0.5, (len(names), units))
        layers = (hidden, np.zeros(units), rng.normal(0, 0.05, units), np.array([prior]))
        return Network(np.array(names), scaling, *(layer.astype(np.float32) for layer in layers))

    fitted = [descend(untrained(), rows, epochs=epochs, rate=0.004, rng=rng) for _ in range(members)]
    return Network(
        np.array(names),
        scaling,
        np.hstack([one.hidden for one in fitted]).astype(np.float16),
        np.hstack([one.hidden_bias for one in fitted]),
        np.hstack([one.output for one in fitted]) / members,
        np.mean([one.output_bias for one in fitted], axis=0),
    )


def common_grams(texts: Sequence[Sentences]) -> Array:
    grams, counts = np.unique(np.concatenate([np.unique(text.grams) for text in texts]), return_counts=True)
    return grams[counts >= min(_FEWEST_TEXTS, counts.max())]


def gram_table(text: Sentences, grams: Array) -> sparse.csr_array:
    places = find(grams, text.grams)
    known = places >= 0
    values = np.full(known.sum(), _GRAM_VALUE, np.float32)
    return sparse.csr_array((values, (text.owners[known], places[known])), (len(text.rows), len(grams)))


def fit_wording(rows: Array, said: sparse.csr_array, grams: Array, roles: Array, weights: Array) -> Wording:
    """Logistic regression for each column of `roles`. The bias is dropped: scores are only compared."""
    width, columns = rows.shape[1], roles.shape[1]
    prior = special.logit(np.average(roles, axis=0, weights=weights).clip(1e-3, 1 - 1e-3)).astype(np.float32)
    rows, weights = rows - rows.mean(axis=0), weights[:, None].astype(np.float32)

    def loss(flat: Array) -> tuple[float, Array]:
        matrix = flat.reshape(-1, columns).astype(np.float32)
        odds = rows @ matrix[:width] + said @ matrix[width:] + prior
        errors = (special.expit(odds) - roles) * weights
        cost = ((np.logaddexp(0, odds) - roles * odds) * weights).sum(dtype=float)
        slopes = np.vstack([(errors.T @ rows).T, said.T @ errors]).ravel()
        return cost + _PENALTY * (flat @ flat) / 2, slopes + _PENALTY * flat

    start = np.zeros((width + len(grams)) * columns)
    found = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 25})
    matrix = found.x.reshape(-1, columns).astype(np.float32)
    return Wording(matrix[:width], grams, (matrix[width:] * _GRAM_VALUE).astype(np.float16))
