"""The baseline of SDS: the same removals, with each match found by full distance."""

import numpy as np

from imbcore import Array, Dataset, Pool, Rng, component
from imbcore_sds.removal import MatchRemover, Removals

WEIGHED_NEIGHBOURS = 8
SPARE_NEIGHBOURS = 7
ROWS_PER_MODEL = 8
"""A batch removes at most one row in this many, so that a model seldom loses all its listed neighbours."""


@component("euclidean")
class EuclideanUnderSampler(MatchRemover):
    """Remove the nearest neighbour of a random remaining row, again and again.

    Under a selection, the row that goes is the one of the eight nearest whose distance times weight is least.
    After a fit, `mean_change_`, `spread_change_` and `shared_cells_` are as for `sds`.
    """

    def removals(self, data: Dataset, pool: Pool, rng: Rng) -> Removals:
        search, remaining = _Search(data, pool), np.arange(len(pool.rows))
        postponed: list[int] = []
        batch_size = len(remaining)
        while (n_wanted := len(remaining) - pool.count) > 0:
            batch_size = min(batch_size, n_wanted, len(remaining) // ROWS_PER_MODEL + SPARE_NEIGHBOURS)
            models = np.concatenate([postponed, rng.choice(remaining, batch_size - len(postponed))]).astype(np.intp)
            n_before = len(search.pairs)
            postponed = search.remove_matches(models, remaining)
            remaining = remaining[search.is_left[remaining]]
            batch_size = 2 * (len(search.pairs) - n_before)  # Among many equal rows, lists run out early.
        return Removals(*np.array(search.pairs).T)


class _Search:
    """Rows go by their position in the pool."""

    def __init__(self, data: Dataset, pool: Pool) -> None:
        self.space, self.rows, self.order = data.space, pool.rows, np.argsort(pool.rows)
        self.weights = np.ones(len(pool.rows)) if pool.weights is None else pool.weights
        self.n_weighed = 1 if pool.weights is None else WEIGHED_NEIGHBOURS
        self.is_left = np.ones(len(pool.rows), bool)
        self.pairs: list[tuple[int, int]] = []
        """Each model, and the row that went for it."""

    def remove_matches(self, models: Array, remaining: Array) -> list[int]:
        """Remove each model's match, up to the first model whose listed neighbours ran out, which is returned.

        Neighbours are listed for all the models at once. Skipping the rows that have gone meanwhile, models and
        neighbours alike, gives what one search for each removal would.
        """
        weights, n_weighed, is_left = self.weights, self.n_weighed, self.is_left
        rows, distances = self.space.nearest(self.rows[models], self.rows[remaining], 2 * n_weighed + SPARE_NEIGHBOURS)
        listed = self.order[np.searchsorted(self.rows, rows, sorter=self.order)]
        lists_all = listed.shape[1] == len(remaining) - 1
        for model, neighbours, gaps in zip(models.tolist(), listed.tolist(), distances.tolist(), strict=True):
            if not is_left[model]:
                continue
            nearest = [(gap, row) for gap, row in zip(gaps, neighbours, strict=True) if is_left[row]][:n_weighed]
            if len(nearest) < n_weighed and not lists_all:
                return [model]
            _, match = min(nearest, key=lambda near: (near[0] * weights[near[1]], weights[near[1]]))
            is_left[match] = False
            self.pairs.append((model, match))
        return []
