"""Fit a `Network` by gradient descent."""

from dataclasses import dataclass, replace

import numpy as np

from earmark.phrases.network import Network
from earmark.phrases.rivals import AXES
from earmark.text.arrays import Array

_BATCH = 256
_INPUT_DROPOUT = 0.1
_HIDDEN_DROPOUT = 0.3
_DECAY = 0.4
_FARTHEST = 6
"""Standard deviations from the mean at which an input is cut off."""


@dataclass(frozen=True)
class Rows:
    table: Array
    is_keyphrase: Array
    weights: Array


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


def descend(start: Network, rows: Rows, *, epochs: int, rate: float, rng: np.random.Generator) -> Network:
    """Lower the logistic loss with Adam, dropout and weight decay, at a rate that falls to nothing."""
    inputs = start.inputs(rows.table)
    weights = (rows.weights / rows.weights.mean()).astype(np.float32)
    parameters = [
        array.copy() for array in (start.hidden, start.hidden_bias, start.output, start.output_bias)
    ]
    hidden, hidden_bias, output, output_bias = parameters
    moments = [(np.zeros_like(array), np.zeros_like(array)) for array in parameters]
    parts = -(-len(inputs) // _BATCH)
    batches = [batch for _ in range(epochs) for batch in np.array_split(rng.permutation(len(inputs)), parts)]
    input_masks, hidden_masks = (
        _masks(len(hidden), _INPUT_DROPOUT, rng),
        _masks(len(output), _HIDDEN_DROPOUT, rng),
    )
    for step, batch in enumerate(batches, 1):
        offset = int(rng.integers(len(input_masks) - _BATCH))
        given = inputs[batch] * input_masks[offset : offset + len(batch)]
        mask = hidden_masks[offset : offset + len(batch)]
        active = np.maximum(given @ hidden + hidden_bias, 0) * mask
        chances = 0.5 + 0.5 * np.tanh((active @ output + output_bias) / 2)
        errors = (chances - rows.is_keyphrase[batch]) * weights[batch] / len(batch)
        blame = np.outer(errors, output) * mask * (active > 0)
        gradients = (given.T @ blame, blame.sum(axis=0), errors @ active, errors.sum(keepdims=True))
        for array, gradient, (mean, square) in zip(parameters, gradients, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            direction = mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8) + _DECAY * array
            array -= rate * (1 - step / (len(batches) + 1)) * direction
    return Network(start.names, start.scaling, *parameters)


def _masks(width: int, dropout: float, rng: np.random.Generator) -> Array:
    """A stock of dropout masks: drawing fresh ones for each batch would take most of the time."""
    return (rng.random((16 * _BATCH, width)) > dropout).astype(np.float32) / (1 - dropout)
