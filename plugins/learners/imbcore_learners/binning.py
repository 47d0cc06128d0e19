"""Columns cut into at most 255 bins of about as many rows each, for both kinds of boosting."""

from typing import NamedTuple

import numpy as np

from imbcore import Array, Rng
from imbcore.compute import lean, over_spans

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


def bin_columns(features: Array, rng: Rng) -> Binned:
    n_rows, width = features.shape
    sample = slice(None) if n_rows <= MOST_SAMPLED else rng.choice(n_rows, MOST_SAMPLED, replace=False)
    bins, edges = np.empty((width, n_rows), np.uint8), np.full((width, MOST_BINS), np.inf)
    counts = np.zeros((width, MOST_BINS), np.intp)

    def fill(columns: slice) -> None:
        values = np.array(features[:, columns].T, np.float64, order="C")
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
        for rank in range(1, n_ordered):
            n_gaps += ordered[column, rank - 1] < ordered[column, rank]
        next_quantile = 1
        for rank in range(1, n_ordered):
            low, high = ordered[column, rank - 1], ordered[column, rank]
            if low < high and (n_gaps < MOST_BINS or rank * MOST_BINS >= next_quantile * n_ordered):
                middle = low / 2 + high / 2
                edges[column, n_edges] = middle if middle < high else low
                n_edges, next_quantile = n_edges + 1, rank * MOST_BINS // n_ordered + 1


@lean
def _find_bins(values: Array, edges: Array, bins: Array, counts: Array) -> None:
    for column in range(len(values)):
        for row in range(values.shape[1]):
            found = 0
            for step in SEARCH_STEPS:  # A binary search without branches, half of which would be guessed wrongly.
                found += step * (edges[column, np.uint64(found + step - 1)] < values[column, row])
            bins[column, row] = found
            counts[column, np.uint64(found)] += 1
