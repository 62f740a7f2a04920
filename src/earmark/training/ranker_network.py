"""Fit a `Network` by gradient descent.

The gradients and AdamW are written out because `earmark train` must work in the base install. PyTorch takes
750 MB. The autograd package is small, but made this descent 1.5 to 2.5 times as slow on the shipped networks,
and its Adam has neither weight decay nor a falling rate.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from earmark.phrases.network import Network
from earmark.text.arrays import Array

_BATCH = 256
_INPUT_DROPOUT = 0.1
_HIDDEN_DROPOUT = 0.3
_DECAY = 0.4
_FIRST_MOMENT_RATE = 0.1
_SECOND_MOMENT_RATE = 0.01


@dataclass(frozen=True)
class Rows:
    table: Array
    targets: Array
    """Each from 0 to 1."""
    weights: Array

    @classmethod
    def joined(cls, parts: Iterable["Rows"]) -> "Rows":
        columns = zip(*((part.table, part.targets, part.weights) for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))


def descend(start: Network, rows: Rows, *, epochs: int, rate: float, rng: np.random.Generator) -> Network:
    """Lower the logistic loss with Adam, dropout and weight decay, at a rate that falls to nothing."""
    inputs, targets = start.inputs(rows.table), rows.targets.astype(np.float32)
    weights = (rows.weights / rows.weights.mean()).astype(np.float32)
    parameters = [
        array.copy() for array in (start.hidden, start.hidden_bias, start.output, start.output_bias)
    ]
    network, optimiser = Network(start.names, start.scaling, *parameters), _AdamW(parameters)
    parts = -(-len(inputs) // _BATCH)
    batches = [batch for _ in range(epochs) for batch in np.array_split(rng.permutation(len(inputs)), parts)]
    input_masks = _masks(len(start.hidden), _INPUT_DROPOUT, rng)
    hidden_masks = _masks(len(start.output), _HIDDEN_DROPOUT, rng)
    for step, batch in enumerate(batches, 1):
        offset = int(rng.integers(len(input_masks) - _BATCH))
        drawn = slice(offset, offset + len(batch))
        given = inputs[batch] * input_masks[drawn]
        slopes = gradients(network, given, hidden_masks[drawn], targets[batch], weights[batch])
        optimiser.step(slopes, rate * (1 - step / (len(batches) + 1)))
    return network


def gradients(network: Network, inputs: Array, mask: Array, labels: Array, weights: Array) -> list[Array]:
    """Of the weighted logistic loss, for each layer's weights and bias. `mask` drops hidden units."""
    active = np.maximum(inputs @ network.hidden + network.hidden_bias, 0) * mask
    probabilities = 0.5 + 0.5 * np.tanh((active @ network.output + network.output_bias) / 2)
    at_output = (probabilities - labels) * weights / len(inputs)
    at_hidden = np.outer(at_output, network.output) * mask * (active > 0)
    return [inputs.T @ at_hidden, at_hidden.sum(axis=0), at_output @ active, at_output.sum(keepdims=True)]


class _AdamW:
    """Changes the parameters in place. Only the second moment is corrected for bias: the first warms up."""

    def __init__(self, parameters: list[Array]) -> None:
        self._state = [(array, np.zeros_like(array), np.zeros_like(array)) for array in parameters]
        self._steps = 0

    def step(self, slopes: list[Array], rate: float) -> None:
        self._steps += 1
        correction = 1 - (1 - _SECOND_MOMENT_RATE) ** self._steps
        for slope, (array, mean, square) in zip(slopes, self._state, strict=True):
            mean += _FIRST_MOMENT_RATE * (slope - mean)
            square += _SECOND_MOMENT_RATE * (slope**2 - square)
            array -= rate * (mean / (np.sqrt(square / correction) + 1e-8) + _DECAY * array)


def _masks(width: int, dropout: float, rng: np.random.Generator) -> Array:
    """A stock of dropout masks: drawing fresh ones for each batch would take most of the time."""
    return (rng.random((16 * _BATCH, width)) > dropout).astype(np.float32) / (1 - dropout)
