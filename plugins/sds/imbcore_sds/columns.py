"""What is measured on the columns of dense or sparse cells."""

import functools
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np
from scipy import sparse

from imbcore import Array, Dataset, Matrix
from imbcore.compute import spans

CELLS_PER_BLOCK = 1 << 16

Value = TypeVar("Value")


def once_per_dataset(compute: Callable[[Dataset], Value]) -> Callable[[Dataset], Value]:
    """Classes, clusters and an ensemble's draws share the result, which goes when the data set does."""

    @functools.wraps(compute)
    def remembered(data: Dataset) -> Value:
        return data.cached(compute, lambda: compute(data))

    return remembered


def filled(cells: Matrix, rows: Array, stand_ins: Array) -> Matrix:
    """A float64 copy of these rows, with its column's stand-in for each missing value."""
    if sparse.issparse(cells):
        copy = cells[rows]
        copy.data = np.where(np.isnan(copy.data), stand_ins[copy.indices], copy.data)
        return copy
    copy = cells.take(rows, axis=0).astype(np.float64, copy=False)
    if (is_missing := np.isnan(copy)).any():
        np.copyto(copy, stand_ins, where=is_missing)
    return copy


def filled_blocks(cells: Array, rows: Array, stand_ins: Array) -> Iterator[tuple[slice, Array]]:
    """The same for dense cells, in blocks that stay in cache."""
    for span in spans(len(rows), CELLS_PER_BLOCK // cells.shape[1]):
        yield span, filled(cells, rows[span], stand_ins)


@once_per_dataset
def extremes(data: Dataset) -> tuple[Array, Array]:
    """Each column's least and greatest value, or 0 if it has none."""
    cells = data.cells
    if sparse.issparse(cells):
        low, high = cells.nanmin(axis=0).toarray().ravel(), cells.nanmax(axis=0).toarray().ravel()
    else:
        low, high = np.fmin.reduce(cells), np.fmax.reduce(cells)
    return np.nan_to_num(low.astype(np.float64)), np.nan_to_num(high.astype(np.float64))


def ranges(data: Dataset) -> Array:
    """What normalises each column to [0, 1]."""
    low, high = extremes(data)
    return np.where(high > low, high - low, 1.0)


def moments(data: Dataset, rows: Array) -> Array:
    """Two lines: the mean and the standard deviation of each normalised column over these rows."""
    centre = data.statistics.means  # Sums around it lose no precision to a large offset.
    sums = np.zeros((2, len(centre)))
    if sparse.issparse(data.cells):
        stored = filled(data.cells, rows, centre)
        n_zeros = len(rows) - np.bincount(stored.indices, minlength=len(centre))
        gaps = stored.data - centre[stored.indices]
        for total, power in zip(sums, (1, 2), strict=True):
            total += np.bincount(stored.indices, gaps**power, len(centre)) + n_zeros * (-centre) ** power
    else:
        for _, gaps in filled_blocks(data.cells, rows, centre):
            gaps -= centre
            sums += np.einsum("ij->j", gaps), np.einsum("ij,ij->j", gaps, gaps)
    shift, square = sums / len(rows)
    result: Array = np.array([centre - extremes(data)[0] + shift, np.sqrt(np.maximum(square - shift**2, 0))])
    return result / ranges(data)


def shared_cells(data: Dataset, rows: Array, others: Array) -> float:
    """The share of cells in which each of `rows` equals its counterpart in `others`."""
    first, second = (filled(data.cells, side, data.statistics.means) for side in (rows, others))
    return float(1 - (first != second).sum() / (len(rows) * first.shape[1]))
