"""Boosted decision trees, walked in NumPy: a runtime would take longer to start than they do to run."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from earmark.text.arrays import Array


@dataclass(frozen=True, eq=False)
class Forest:
    """All nodes in one row. A node's children are neighbours, and a leaf is its own first child."""

    names: Array
    """The features that it reads, in order."""
    roots: Array
    features: Array
    thresholds: Array
    children: Array
    values: Array

    def logits(self, features: Mapping[str, Array]) -> Array:
        table = np.array([features[name] for name in self.names.tolist()], np.float32)
        rows = np.arange(table.shape[1])[:, None]
        starts = self.features.astype(np.intp) * len(rows)
        nodes, last = self.roots + 0 * rows, None
        while last is None or (nodes != last).any():
            last, nodes = (
                nodes,
                self.children[nodes] + (table.take(starts[nodes] + rows) > self.thresholds[nodes]),
            )
            nodes = nodes.astype(np.intp)
        logits: Array = self.values[nodes].sum(axis=1, dtype=float)
        return logits


def sigmoid(logits: Array) -> Array:
    chances: Array = 0.5 + 0.5 * np.tanh(logits / 2)
    return chances
