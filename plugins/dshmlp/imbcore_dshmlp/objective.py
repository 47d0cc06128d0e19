"""How well networks do on some rows."""

import math
from typing import NamedTuple

import attrs
import numpy as np

import imbcore
from imbcore import Array
from imbcore.compute import spans
from imbcore_dshmlp.networks import Networks
from imbcore_dshmlp.recalls import Hits, effective_count

INPUT_DECAY = 16.0
"""The decay of an incoming weight against an outgoing one, per standard deviation of its input."""
BLOCK_ROWS, VECTOR_ROWS = 256, 64
WORK_PER_TASK = 1 << 26
"""In weights x rows: about two milliseconds, below which a second thread gains nothing."""


class Rows(NamedTuple):
    """Scaled inputs, class codes and sample weights."""

    inputs: Array
    y: Array
    weights: Array

    def joined(self, more: "Rows") -> "Rows":
        return Rows(*map(np.concatenate, zip(self, more, strict=True)))


def decays_for(real: Rows, n_classes: int, strength: float) -> Array:
    """Biases are free. An input that outliers have squeezed needs large weights, so its decay goes by its spread."""
    spreads = real.inputs.std(axis=0)
    per_weight = np.concatenate([INPUT_DECAY * spreads, [0], np.ones(n_classes - 1)])
    return (per_weight * strength / effective_count(real.weights)).astype(np.float32)


@attrs.frozen(eq=False)
class Objective:
    """The error of a network: its weighted mean cross-entropy, plus half its squared weights, each times its decay."""

    inputs: Array
    targets: Array
    """With `inputs`, the rows in the blocks that the kernel takes. The weights sum to 1."""
    totals: Array
    decays: Array | float
    """One for each weight of a node."""

    @classmethod
    def on(cls, rows: Rows, n_classes: int, decays: Array | float = 0.0) -> "Objective":
        n_rows, n_inputs = rows.inputs.shape
        n_blocks = math.ceil(n_rows / BLOCK_ROWS)
        size = math.ceil(n_rows / (n_blocks * VECTOR_ROWS)) * VECTOR_ROWS
        blocks, places = np.divmod(np.arange(n_rows), size)
        inputs = np.zeros((n_blocks, n_inputs + 1, size), np.float32)
        inputs[blocks, :-1, places], inputs[:, -1] = rows.inputs, 1
        shares = rows.weights / rows.weights.sum()
        targets = np.zeros((n_blocks, n_classes, size), np.float32)
        targets[blocks, rows.y, places] = shares
        return cls(inputs, targets, np.bincount(rows.y, shares, n_classes), decays)

    def with_class_weights(self, factors: Array) -> "Objective":
        factors = factors / (factors @ self.totals)
        targets = self.targets * factors[:, None].astype(np.float32)
        return attrs.evolve(self, targets=targets, totals=self.totals * factors)

    def errors(self, networks: Networks) -> Array:
        return np.asarray(self._passes(networks, with_gradients=False)[0] + self._penalties(networks)[0])

    def hits(self, networks: Networks) -> Hits:
        return Hits(self._passes(networks, with_gradients=False)[1], self.totals)

    def errors_and_gradients(self, weights: Array) -> tuple[Array, Array]:
        """The gradient is 0 for an absent link, which therefore stays absent."""
        networks = Networks(weights, self.inputs.shape[1] - 1)
        losses, _, gradients = self._passes(networks, with_gradients=True)
        penalties, slopes = self._penalties(networks)
        return losses + penalties, (gradients + slopes) * (weights != 0)

    def _penalties(self, networks: Networks) -> tuple[Array, Array]:
        """Outgoing weights count from their mean over all J classes, so that class 0 is like any other."""
        excess = networks.copy()
        excess.output_biases[:] = 0
        excess.outgoing[:] -= excess.outgoing.sum(axis=2, keepdims=True) / len(self.totals)
        slopes = self.decays * excess.weights
        return np.einsum("nij,nij->n", slopes, networks.weights) / 2, slopes

    def _passes(self, networks: Networks, with_gradients: bool) -> tuple[Array, Array, Array]:
        from imbcore_dshmlp.kernels import add_passes

        weights, (n_blocks, n_classes, size) = networks.weights, self.targets.shape
        losses, hits = np.zeros(len(weights)), np.zeros((len(weights), n_classes))
        gradients = np.zeros((len(weights) * with_gradients, *weights.shape[1:]))

        def run(span: slice) -> None:
            scratch = np.empty((weights.shape[1] + n_classes + 4, size), np.float32)
            add_passes(weights[span], self.inputs, self.targets, scratch, losses[span], hits[span], gradients[span])

        tasks = spans(len(weights), WORK_PER_TASK // (weights[0].size * n_blocks * size))
        if len(tasks) == 1:  # A small pass takes less time than entering the pool.
            run(tasks[0])
        else:
            imbcore.parallel_map(run, tasks)
        return losses, hits, gradients
