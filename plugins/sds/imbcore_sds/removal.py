"""What `sds` and `euclidean` share: each removes, one at a time, a row that resembles a random model row."""

import math
from abc import abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from imbcore import Array, Counts, Dataset, Plan, Pool, Rng, Selection, UnderSampler, component
from imbcore_sds.columns import moments, shared_cells

COMPARED_PAIRS = 2000


class Removals(NamedTuple):
    """In order of removal, as positions in the pool: each model, and the row that went for resembling it."""

    models: Array
    matches: Array


@component()
class MatchRemover(UnderSampler):
    citation: ClassVar[str] = (
        "H. Alhakbani and M. M. al-Rifaie, A Swarm Intelligence Approach in Undersampling Majority Class, 2016."
    )

    @abstractmethod
    def removals(self, data: Dataset, pool: Pool, rng: Rng) -> Removals:
        """Search until `pool.count` rows remain, at least one. The rows are shuffled, and any weights positive."""

    def plan(self, data: Dataset, counts: Counts | None, selection: Selection | None, rng: Rng) -> Plan:
        self.n_searches_, self.shared_cells_ = 0, 0.0
        data = data.with_text_as_numbers()
        plan = super().plan(data, counts, selection, rng)
        self.mean_change_, self.spread_change_ = _change_in_moments(data, plan.kept)
        return plan

    def shrink(self, data: Dataset, pool: Pool, rng: Rng) -> Plan:
        spared, pool = _weightless_first(pool)
        if not pool.count:
            return Plan.keep(spared)
        order = rng.permutation(len(pool.rows))
        pool = Pool(pool.code, pool.rows[order], pool.count, None if pool.weights is None else pool.weights[order])
        models, matches = self.removals(data, pool, rng)
        some = slice(None, None, math.ceil(len(matches) / COMPARED_PAIRS))
        shared = shared_cells(data, pool.rows[models[some]], pool.rows[matches[some]])
        self.n_searches_ += len(matches)
        self.shared_cells_ += (shared - self.shared_cells_) * len(matches) / self.n_searches_
        return Plan.keep(np.concatenate([spared, np.delete(pool.rows, matches)]))

    def diagnostics(self) -> dict[str, Array]:
        if not hasattr(self, "spread_change_"):
            return {}
        return {"change in mean by column": self.mean_change_, "change in spread by column": self.spread_change_}


def _weightless_first(pool: Pool) -> tuple[Array, Pool]:
    """Rows of weight 0 go before any other. Returns the rows that this spares, and the pool still to be searched."""
    if pool.weights is None:
        return pool.rows[:0], pool
    is_weighted = pool.weights > 0
    weighted = pool.rows[is_weighted]
    if len(weighted) > pool.count:
        weights = pool.weights[is_weighted]
        return pool.rows[:0], Pool(pool.code, weighted, pool.count, weights if np.ptp(weights) else None)
    return weighted, Pool(pool.code, pool.rows[~is_weighted], pool.count - len(weighted))


def _change_in_moments(data: Dataset, kept: Array) -> Array:
    """How far each column's mean and deviation moved within a class. Classes count by the rows that they lost."""
    lost = data.counts - np.bincount(data.y[kept], minlength=len(data.counts))
    change = np.zeros((2, data.cells.shape[1]))
    for code in np.flatnonzero(lost).tolist():
        if len(left := kept[data.y[kept] == code]):
            change += np.abs(moments(data, left) - moments(data, data.rows_of(code))) * lost[code] / lost.sum()
    return change
