"""A neural network with one hidden layer, from a candidate's features to its log-odds of being chosen."""

from dataclasses import dataclass

import numpy as np

from earmark.core.errors import ModelError
from earmark.phrases.features import Features
from earmark.text.arrays import Array

RETIRED = ("cues.", "repetition.alike")
"""Features that added nothing. A stored network that reads one is given its mean."""


@dataclass(frozen=True, eq=False)
class Network:
    names: Array
    """The features that it reads, in order."""
    scaling: Array
    """Four rows: each compressed feature's lowest and highest value in training, its mean and its spread."""
    hidden: Array
    hidden_bias: Array
    output: Array
    output_bias: Array

    def inputs(self, table: Array) -> Array:
        """Features are held to the range seen in training, which a ten-hour recording would leave."""
        lowest, highest, mean, spread = self.scaling
        scaled: Array = (np.clip(table, lowest, highest) - mean) / spread
        scaled[:, [name.startswith(RETIRED) for name in self.names.tolist()]] = 0
        return scaled

    def inputs_of(self, features: Features, rows: Array | slice = slice(None)) -> Array:
        return self.inputs(tabulate(features, self.names, rows))

    def logits_of(self, features: Features, rows: Array | slice = slice(None)) -> Array:
        return self.logits(self.inputs_of(features, rows))

    def logits(self, inputs: Array) -> Array:
        logits: Array = (
            np.maximum(inputs @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias
        )
        return logits

    def contributions(self, inputs: Array) -> Array:
        """What each input adds to the log-odds of an average candidate, whose inputs are all zero.

        These are integrated gradients, which have a closed form for one layer, so they add up exactly.
        """
        moved = inputs @ self.hidden
        gained = np.maximum(moved + self.hidden_bias, 0) - np.maximum(self.hidden_bias, 0)
        slopes = np.divide(gained, moved, out=np.zeros_like(moved), where=moved != 0)
        added: Array = (slopes * self.output) @ self.hidden.T * inputs
        return added


def tabulate(features: Features, names: Array, rows: Array | slice = slice(None)) -> Array:
    """One row a candidate, with large values compressed."""
    table = np.zeros((len(names), len(next(iter(features.values()))[rows])), np.float32)
    for column, name in zip(table, names.tolist(), strict=True):
        if name in features:
            column[:] = features[name][rows]
        elif not name.startswith(RETIRED):
            raise ModelError(f"the ranker reads a feature that this Earmark lacks, {name}: upgrade Earmark")
    return compressed(table).T


def compressed(values: Array) -> Array:
    return np.asarray(np.copysign(np.log1p(np.abs(values)), values))
