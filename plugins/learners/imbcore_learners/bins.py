"""Columns cut into at most 255 bins, laid out for quick histograms."""

from typing import NamedTuple

import numpy as np

from imbcore import Array, Rng
from imbcore.compute import lean, over_spans

SEARCH_STEPS = (128, 64, 32, 16, 8, 4, 2, 1)
MOST_BINS = sum(SEARCH_STEPS)
MOST_SAMPLED = 200_000
"""The rows from which the bins' edges are taken."""
BINS_PER_BAND = 8192
"""A band's histogram stays in the second-level cache."""
CELLS_PER_TASK = 1 << 16


class Binned(NamedTuple):
    """All columns' bins are numbered on, and neighbouring columns form bands.

    A row's entries in a band are its bins there, counted from the band's first. A bin that holds most of the rows is
    left out, as it is what the others leave of a total: so one-hot columns cost next to nothing.
    """

    levels: Array
    """By column and row, the bin within the column."""
    edges: Array
    """By column and level, the greatest value that falls in the bin."""
    firsts: Array
    """Each column's first bin, and then the number of bins."""
    implied: Array
    """The level of each column that is left out, or -1."""
    bands: Array
    """Each band's first column, and then the number of columns."""
    starts: Array
    """By band and row, where its entries start in the band's share of `entries`, which has room for every cell."""
    entries: Array
    entries_per_row: float


def binned(features: Array, rng: Rng) -> Binned:
    n_rows, width = features.shape
    sample = slice(None) if n_rows <= MOST_SAMPLED else rng.choice(n_rows, MOST_SAMPLED, replace=False)
    levels, edges = np.empty((width, n_rows), np.uint8), np.full((width, MOST_BINS), np.inf)
    counts = np.zeros((width, MOST_BINS), np.intp)

    def cut(columns: slice) -> None:
        values = np.array(features[:, columns].T, order="C")
        ordered = np.sort(np.ascontiguousarray(values[:, sample]))
        _cut_columns(values, ordered, edges[columns], levels[columns], counts[columns])

    over_spans(cut, width, CELLS_PER_TASK // n_rows)
    firsts = np.cumsum([0, *(np.isfinite(edges).sum(axis=1) + 1)], dtype=np.intp)
    n_bands = 2 * -(-firsts[-1] // (2 * BINS_PER_BAND))  # An even number, of equal size, suits several cores.
    bands = np.unique(np.searchsorted(firsts, np.linspace(0, firsts[-1], n_bands + 1)))
    starts, entries = np.empty((len(bands) - 1, n_rows + 1), np.intp), np.empty(n_rows * width + 1, np.uint16)
    implied = np.where(counts.max(axis=1) > n_rows / 2, counts.argmax(axis=1), -1)
    table = Binned(levels, edges, firsts, implied, bands, starts, entries, 0.0)
    _list_entries(table)
    return table._replace(entries_per_row=float(starts[:, -1].sum() / n_rows))


@lean
def _cut_columns(values: Array, ordered: Array, edges: Array, levels: Array, counts: Array) -> None:
    """Edges lie midway between distinct values: between all if they are few, and otherwise at even ranks."""
    n_ordered = ordered.shape[1]
    for column in range(len(values)):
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
        for row in range(values.shape[1]):
            level = 0
            for step in SEARCH_STEPS:
                level += step * (edges[column, np.uint64(level + step - 1)] < values[column, row])
            levels[column, row] = level
            counts[column, np.uint64(level)] += 1


@lean
def _list_entries(table: Binned) -> None:
    n_rows = table.levels.shape[1]
    for band in range(len(table.starts)):
        left, right = table.bands[band], table.bands[band + 1]
        entries, count = table.entries[left * n_rows :], 0
        for row in range(n_rows):
            table.starts[band, row] = count
            for column in range(left, right):
                level = table.levels[np.uint64(column), row]
                entries[np.uint64(count)] = table.firsts[np.uint64(column)] - table.firsts[left] + level
                count += level != table.implied[np.uint64(column)]
        table.starts[band, n_rows] = count
