"""Each column's mean and spread, in one pass over cells that may be sparse or missing."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from imbcore.arrays import Array, Matrix
from imbcore.compute.parallel import over_spans

CELLS_PER_TASK = 1 << 19


class Moments(NamedTuple):
    """By column, of the values that are present. A constant column has exactly its value and the spread 0."""

    counts: Array
    means: Array
    spreads: Array
    """Standard deviations."""
    is_flag: Array
    """Whether all are 0 or 1."""
    n_zeros: Array
    reaches: Array
    """No value is farther than this from the mean."""


def moments_of(cells: Matrix) -> Moments:
    """The `counts`, `means` and `spreads` of the values that are present in each column."""
    with np.errstate(over="ignore", invalid="ignore"):
        origin, sums, reaches = _sparse_sums(cells) if sparse.issparse(cells) else _dense_sums(cells)
        counts, gaps, squares, zeros, ones = sums
        shift = gaps / np.maximum(counts, 1)
        spreads = np.sqrt(np.maximum(squares / np.maximum(counts, 1) - shift**2, 0))
    return Moments(counts, origin + shift, spreads, zeros + ones == counts, zeros, reaches + np.abs(shift))


def _dense_sums(cells: Array) -> tuple[Array, Array, Array]:
    from imbcore.compute.moment_kernels import add_moments  # It loads numba.

    # Sums are taken around a real value of each column, so that a large offset costs no precision.
    origin = cells[0].astype(np.float64)
    for index in np.flatnonzero(np.isnan(origin)):
        origin[index] = np.nan_to_num(np.fmin.reduce(cells[:, index]))

    def add_up(rows: slice) -> Array:
        totals = np.zeros((6, cells.shape[1]))
        add_moments(cells[rows], origin, totals[:5], totals[5])
        return totals

    parts = np.array(over_spans(add_up, len(cells), CELLS_PER_TASK // cells.shape[1]))
    return origin, parts[:, :5].sum(axis=0), parts[:, 5].max(axis=0)


def _sparse_sums(cells: Matrix) -> tuple[Array, Array, Array]:
    n_rows, width = cells.shape
    is_present = ~np.isnan(cells.data)
    values, columns = cells.data[is_present], cells.indices[is_present]
    present = n_rows - np.bincount(cells.indices[~is_present], minlength=width)
    zeros = present - np.bincount(columns, minlength=width)
    origin = np.zeros(width)
    origin[columns] = values
    origin[zeros > 0] = 0.0
    gaps = values - origin[columns]
    sums = [np.bincount(columns, terms, width) for terms in (gaps, gaps**2, values == 0, values == 1)]
    sums[2] = sums[2] + zeros
    np.maximum.at(reaches := np.zeros(width), columns, np.abs(gaps))
    return origin, np.array([present, *sums]), reaches
