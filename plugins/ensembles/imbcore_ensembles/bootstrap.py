"""Samples with replacement that hold every class."""

import numpy as np

import imbcore
from imbcore import Array, Counts, Dataset, Plan, Pool, Rng, Selection, component
from imbcore.components import apportion


def bootstrap_rows(data: Dataset, rng: Rng) -> Array:
    """As many rows of each class again, drawn with replacement."""
    pools = [_whole_class(data, code) for code in range(len(data.classes))]
    return np.concatenate([_with_replacement(pool, rng) for pool in pools])


def drawn_by_weight(data: Dataset, rng: Rng) -> Dataset:
    """As many rows again, unweighted, each drawn with a chance in proportion to its weight."""
    assert data.weights is not None
    copies = apportion(len(data), data.weights, rng)
    for code in np.flatnonzero(np.bincount(data.y, copies) == 0).tolist():
        rows = data.rows_of(code)
        copies[rows[data.weights[rows].argmax()]] = 1
    return data.take(np.repeat(np.arange(len(data)), copies)).with_weights(None)


@component()
class BalancedBootstrap(imbcore.UnderSampler):
    """Draw every class with replacement, the larger ones only up to their target."""

    def plan(self, data: Dataset, counts: Counts | None, selection: Selection | None, rng: Rng) -> Plan:
        pools = self.pools(data, counts, selection, rng)
        shrunk = {pool.code for pool in pools}
        pools += [_whole_class(data, code) for code in range(len(data.classes)) if code not in shrunk]
        return Plan.keep(np.concatenate([_with_replacement(pool, rng) for pool in pools]))

    def shrink(self, data: Dataset, pool: Pool, rng: Rng) -> Plan:
        return Plan.keep(_with_replacement(pool, rng))


def _whole_class(data: Dataset, code: int) -> Pool:
    return Pool(code, data.rows_of(code), int(data.counts[code]))


def _with_replacement(pool: Pool, rng: Rng) -> Array:
    if pool.weights is not None and np.ptp(pool.weights):
        return rng.choice(pool.rows, pool.count, p=pool.weights / pool.weights.sum())
    return pool.rows[rng.integers(len(pool.rows), size=pool.count)]
