"""Columns cut into at most 255 bins of about as many rows each, for both kinds of boosting."""

from typing import NamedTuple

import numpy as np

from imbcore import Array, Rng
from imbcore.compute import inlined, lean, over_spans

SEARCH_STEPS = (128, 64, 32, 16, 8, 4, 2, 1)
MOST_BINS = sum(SEARCH_STEPS)
MOST_SAMPLED = 200_000
"""The rows from which the bins' edges are taken."""
CELLS_PER_TASK = 1 << 16


class Binned(NamedTuple):
    bins: Array
    """By column and row, the bin that the value falls in."""
    edges: Array
    """By column and bin, the greatest value that falls in the bin. A column's last bin ends at infinity."""
    counts: Array
    """By column and bin, the number of rows."""

    @property
    def n_bins(self) -> Array:
        """By column."""
        n_edges: Array = np.isfinite(self.edges).sum(axis=1)
        return n_edges + 1

    def take(self, rows: Array) -> "Binned":
        """Some of the rows. Their counts are estimates."""
        return Binned(self.bins.take(rows, axis=1), self.edges, self.counts * len(rows) // self.bins.shape[1])


def bin_columns(features: Array, rng: Rng) -> Binned:
    n_rows, width = features.shape
    sample = slice(None) if n_rows <= MOST_SAMPLED else rng.choice(n_rows, MOST_SAMPLED, replace=False)
    bins, edges = np.zeros((width, n_rows), np.uint8), np.full((width, MOST_BINS), np.inf)
    counts = np.zeros((width, MOST_BINS), np.intp)

    def fill(columns: slice) -> None:
        values = np.array(features[:, columns].T, order="C")
        _find_edges(np.sort(np.ascontiguousarray(values[:, sample])), edges[columns])
        _find_bins(values, edges[columns], bins[columns], counts[columns])

    over_spans(fill, width, CELLS_PER_TASK // n_rows)
    return Binned(bins, edges, counts)


@lean
def _find_edges(ordered: Array, edges: Array) -> None:
    """Edges lie midway between distinct values: between all if they are few, and otherwise at even ranks."""
    n_ordered = ordered.shape[1]
    for column in range(len(ordered)):
        n_gaps = n_edges = 0
        for rank in range(n_ordered - 1):
            n_gaps += ordered[column, rank] < ordered[column, rank + 1]
        next_rank = 1 if n_gaps < MOST_BINS else _next_quantile(0, n_ordered)
        while next_rank < n_ordered:
            rank, next_rank = next_rank, next_rank + 1
            low, high = np.float64(ordered[column, rank - 1]), np.float64(ordered[column, rank])
            if low < high:
                middle = low / 2 + high / 2
                edges[column, n_edges] = middle if middle < high else low
                n_edges += 1
                if n_gaps >= MOST_BINS:
                    next_rank = _next_quantile(rank, n_ordered)


@inlined
def _next_quantile(rank: int, n_ordered: int) -> int:
    """The first of the even ranks that lies above this one."""
    quantile = rank * MOST_BINS // n_ordered + 1
    return (quantile * n_ordered + MOST_BINS - 1) // MOST_BINS


@lean
def _find_bins(values: Array, edges: Array, bins: Array, counts: Array) -> None:
    """A binary search without branches, in which all rows take each step together. `bins` start as zeros."""
    for column in range(len(values)):
        own, found = values[column], bins[column]
        for step in SEARCH_STEPS:
            middles = edges[column, step - 1 :]
            for row in range(len(own)):
                found[row] += step * (middles[found[row]] < own[row])
        for row in range(len(own)):
            counts[column, found[row]] += 1
