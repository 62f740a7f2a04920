"""Train the ranker's networks from nothing. `earmark train` only tunes them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from earmark.phrases.network import Network
from earmark.phrases.ranker import Passes
from earmark.phrases.rivals import AXES
from earmark.text.arrays import Array
from earmark.training.ranker import Example, first_rows, second_rows, shortlist_of
from earmark.training.ranker_network import Rows, descend

_FARTHEST = 6
"""Standard deviations from the mean at which an input is cut off."""


def kept(names: Iterable[str], leave_out: tuple[str, ...] = ()) -> Array:
    return np.array([name for name in names if not name.startswith(leave_out)])


def fit_first(
    examples: Sequence[Example], rng: np.random.Generator, leave_out: tuple[str, ...] = ()
) -> Network:
    names = kept(examples[0].description.features, leave_out)
    return fit_network(names, first_rows(examples, names, rng), members=1, units=48, epochs=4, rng=rng)


def fit_passes(
    examples: Sequence[Example], rng: np.random.Generator, members: int = 4, leave_out: tuple[str, ...] = ()
) -> Passes:
    """Both passes, without the encoder. `leave_out` names signals to do without."""
    first = fit_first(examples, rng, leave_out)
    names = kept(shortlist_of(examples[0], first, is_read=False).features, leave_out)
    rows = second_rows((shortlist_of(example, first, is_read=False) for example in examples), names)
    return Passes(first, fit_network(names, rows, members=members, units=96, epochs=10, rng=rng))


def fit_network(
    names: Array, rows: Rows, *, members: int, units: int, epochs: int, rng: np.random.Generator
) -> Network:
    scaling, networks = _scaling(names, rows.table), []
    for _ in range(members):
        hidden = rng.standard_normal((len(names), units), dtype=np.float32) * (0.5 / len(names) ** 0.5)
        output = rng.standard_normal(units, dtype=np.float32) * (0.3 / units**0.5)
        start = Network(names, scaling, hidden, np.zeros_like(output), output, np.full(1, -2, np.float32))
        networks.append(descend(start, rows, epochs=epochs, rate=3e-3, rng=rng))
    return replace(
        networks[0],
        hidden=np.hstack([network.hidden for network in networks]),
        hidden_bias=np.hstack([network.hidden_bias for network in networks]),
        output=np.hstack([network.output for network in networks]) / members,
        output_bias=np.mean([network.output_bias for network in networks], axis=0),
    )


def widened(network: Network, names: Array, table: Array) -> Network:
    """The same network, ready to learn from more features. `names` and `table` begin with its own."""
    known = len(network.names)
    return replace(
        network,
        names=names,
        scaling=np.hstack([network.scaling, _scaling(names[known:], table[:, known:])]),
        hidden=np.pad(network.hidden, ((0, len(names) - known), (0, 0))),
    )


def _scaling(names: Array, table: Array) -> Array:
    mean, spread = table.mean(axis=0, dtype=np.float64), table.std(axis=0, dtype=np.float64) + 1e-4
    lowest = np.maximum(table.min(axis=0), mean - _FARTHEST * spread)
    highest = np.minimum(table.max(axis=0), mean + _FARTHEST * spread)
    # At full strength a vector's many axes would let the network learn phrases by heart.
    spread[np.char.startswith(names, AXES)] *= 3.5
    return np.array([lowest, highest, mean, spread], dtype=np.float32)
