"""Train the ranker's networks from nothing. `earmark train` only tunes them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from earmark.phrases.features import Features
from earmark.phrases.network import Network
from earmark.phrases.ranker import Passes
from earmark.phrases.rivals import AXES
from earmark.phrases.scoring import second_look
from earmark.text.arrays import Array
from earmark.training.ranker import Example, first_rows, second_rows
from earmark.training.ranker_network import Rows, descend

_FARTHEST = 6
"""Standard deviations from the mean at which an input is cut off."""


def fit_passes(
    examples: Sequence[Example], *, members: int = 4, epochs: int = 12, leave_out: tuple[str, ...] = ()
) -> Passes:
    """Train both passes from nothing. `leave_out` names signals to do without."""
    rng = np.random.default_rng(0)
    description = examples[0].description
    shortlisted = second_look(description, np.zeros(len(description.candidates)))[1]

    def kept(features: Features) -> Array:
        return np.array([name for name in features if not name.startswith(leave_out)])

    names = kept(description.features)
    rows = first_rows(examples, names, rng)
    first = fit_network(names, rows, members=1, units=48, epochs=epochs // 2, rng=rng)
    names = kept(shortlisted)
    rows = second_rows(examples, first, names)
    return Passes(first, fit_network(names, rows, members=members, units=96, epochs=epochs, rng=rng))


def fit_first(examples: Sequence[Example], rng: np.random.Generator) -> Network:
    names = np.array(list(examples[0].description.features))
    return fit_network(names, first_rows(examples, names, rng), members=1, units=48, epochs=4, rng=rng)


def fit_network(
    names: Array, rows: Rows, *, members: int, units: int, epochs: int, rng: np.random.Generator
) -> Network:
    """The mean of several small networks, which is one wide network."""
    table = rows.table
    mean, spread = table.mean(axis=0, dtype=np.float64), table.std(axis=0, dtype=np.float64) + 1e-4
    lowest = np.maximum(table.min(axis=0), mean - _FARTHEST * spread)
    highest = np.minimum(table.max(axis=0), mean + _FARTHEST * spread)
    # At full strength a vector's many axes would let the network learn phrases by heart.
    spread[np.char.startswith(names, AXES)] *= 3.5
    scaling = np.array([lowest, highest, mean, spread], dtype=np.float32)
    networks = []
    for _ in range(members):
        hidden = rng.standard_normal((len(names), units), dtype=np.float32) * (0.5 / len(names) ** 0.5)
        output = rng.standard_normal(units, dtype=np.float32) * (0.3 / units**0.5)
        start = Network(
            names, scaling, hidden, np.zeros_like(output), output, np.full(1, -2, dtype=np.float32)
        )
        networks.append(descend(start, rows, epochs=epochs, rate=3e-3, rng=rng))
    return replace(
        networks[0],
        hidden=np.hstack([network.hidden for network in networks]),
        hidden_bias=np.hstack([network.hidden_bias for network in networks]),
        output=np.hstack([network.output for network in networks]) / members,
        output_bias=np.mean([network.output_bias for network in networks], axis=0),
    )
