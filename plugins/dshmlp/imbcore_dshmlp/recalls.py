"""Accuracy (C) and minimum sensitivity (MS), and the weights of the rows that they count."""

from typing import NamedTuple

import numpy as np

from imbcore import Array, Dataset


class Hits(NamedTuple):
    """Per class on the last axis, the weight of the rows that were decided rightly, and that of all rows."""

    right: Array
    totals: Array

    @property
    def recalls(self) -> Array:
        """A class that weighs nothing counts as recalled, so that it is never the worst."""
        return np.minimum(np.divide(self.right, self.totals, out=np.ones(self.right.shape), where=self.totals > 0), 1)

    @property
    def ms(self) -> Array:
        return np.asarray(self.recalls.min(axis=-1))

    @property
    def c(self) -> Array:
        return np.asarray(self.recalls @ self.totals / (self.totals.sum() or 1))

    @property
    def points(self) -> Array:
        """(MS, C), without the rounding noise that would tell equal values apart."""
        return np.stack([self.ms, self.c], axis=-1).round(6)


def weights_of(data: Dataset) -> Array:
    """A fold or a bag may hold only rows that weigh nothing. They then count alike."""
    return data.weights if data.weights is not None and data.weights.any() else np.ones(len(data))


def effective_count(weights: Array) -> float:
    """Kish's: the number of equally weighted rows that would be as informative. Infinite if all weigh nothing."""
    return float(1 / np.square(weights / weights.sum()).sum()) if weights.any() else np.inf
