"""The table that agents read: two cells of a column match if they differ by no more than its tolerance."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from imbcore import Array, Dataset, Matrix
from imbcore.compute import spans
from imbcore.data import Kind
from imbcore_sds.columns import extremes, filled, filled_blocks, once_per_dataset, ranges

MOST_DISCRETE_VALUES = 32
STEPS_PER_DEVIATION = 8
"""The grid to which "auto" rounds a continuous column, so that a cell fits in a byte."""
TOLERATED_STEPS = 4
BYTE = np.iinfo(np.int8)
BYTE_STEPS = BYTE.max - BYTE.min
MOST_EXACT_CELLS = 1 << 22
"""More floats outgrow the cache, so a numeric threshold is then tested on bytes if those are fine enough."""
FEWEST_ROUNDED_STEPS = 12
PROBED_ROWS = 256
SORTED_ROWS = 8192


class Layout(NamedTuple):
    cells: Matrix
    tolerances: Array


def lay_out(data: Dataset, rows: Array, threshold: float | str) -> Layout:
    """A copy of these rows, which the search may reorder."""
    if isinstance(threshold, str):
        cells, tolerances = _automatic(data)
        return Layout(cells[rows] if sparse.issparse(cells) else cells.take(rows, axis=0), tolerances)
    # Scaling the threshold up rather than the cells down keeps equality exact. The slack lets 0.4 - 0.1 pass at 0.3.
    tolerances = threshold * (1 + 1e-12) * (ranges(data) if data.scale else np.ones(len(data.kinds)))
    is_large = not sparse.issparse(data.cells) and len(rows) * len(tolerances) > MOST_EXACT_CELLS
    if is_large and (rounded := _in_bytes(data, rows, tolerances)):
        return rounded
    return Layout(filled(data.cells, rows, data.statistics.means), tolerances)


def _in_bytes(data: Dataset, rows: Array, tolerances: Array) -> Layout | None:
    """Each column's range as 255 steps, unless that is too coarse. Small whole numbers stay exact."""
    is_exact = np.isin(data.kinds, (Kind.INTEGER, Kind.FLAG, Kind.CATEGORY)) & (ranges(data) <= BYTE_STEPS)
    is_exact[data.statistics.incomplete] = False
    factors = np.where(is_exact, 1.0, BYTE_STEPS / ranges(data))
    steps = np.minimum(tolerances * factors, BYTE_STEPS).astype(np.uint8)
    if (steps[~is_exact] < FEWEST_ROUNDED_STEPS).any():
        return None
    codes, low = np.empty((len(rows), len(steps)), np.int8), extremes(data)[0]
    for span, block in filled_blocks(data.cells, rows, data.statistics.means):
        codes[span] = np.rint((block - low) * factors) + BYTE.min
    return Layout(codes, steps)


@once_per_dataset
def _automatic(data: Dataset) -> Layout:
    """Exact on nominal and discrete columns, with a tolerance on continuous ones."""
    return _sparse_automatic(data) if sparse.issparse(data.cells) else _dense_automatic(data)


def _dense_automatic(data: Dataset) -> Layout:
    is_nominal = np.isin(data.kinds, (Kind.FLAG, Kind.CATEGORY))
    levels = _discrete_levels(data.cells, np.flatnonzero(~is_nominal))
    is_continuous = ~is_nominal
    is_continuous[list(levels)] = False
    fits_bytes = extremes(data)[1].max(initial=0, where=is_nominal) <= BYTE_STEPS
    codes = np.empty(data.cells.shape, np.int8 if fits_bytes else np.float64)
    origins = np.where(is_nominal, -BYTE.min, data.statistics.means)
    factors = np.where(is_nominal, 1.0, STEPS_PER_DEVIATION / data.statistics.spreads)
    for span, block in filled_blocks(data.cells, np.arange(len(data)), _stand_ins(data, is_continuous)):
        steps = _on_grid(block, origins, factors)
        codes[span] = steps if fits_bytes else np.where(is_nominal, block, steps)
        for column, values in levels.items():
            codes[span, column] = np.searchsorted(values, block[:, column])
    return Layout(codes, (TOLERATED_STEPS * is_continuous).astype(np.uint8 if fits_bytes else np.float64))


def _sparse_automatic(data: Dataset) -> Layout:
    """The same matches as on the dense table, with zeros left unstored."""
    is_continuous = ~_is_discrete(_count_sparse_values(data.cells), len(data)) & (data.kinds != Kind.FLAG)
    cells = filled(data.cells, np.arange(len(data)), _stand_ins(data, is_continuous))
    grid = data.statistics.means[cells.indices], STEPS_PER_DEVIATION / data.statistics.spreads[cells.indices]
    steps = _on_grid(cells.data, *grid) - _on_grid(np.zeros(cells.nnz), *grid)
    cells.data = np.where(is_continuous[cells.indices], steps, cells.data)
    return Layout(cells, np.where(is_continuous, float(TOLERATED_STEPS), 0.0))


def _on_grid(values: Array, origins: Array, factors: Array) -> Array:
    steps: Array = values - origins
    steps *= factors
    return np.rint(steps, out=steps).clip(BYTE.min, BYTE.max, out=steps)


def _stand_ins(data: Dataset, is_continuous: Array) -> Array:
    """A missing value stands at the mean of a continuous column, and is a value of its own in any other."""
    high = extremes(data)[1]
    return np.where(is_continuous, data.statistics.means, high + np.maximum(1, np.abs(high)))


def _is_discrete(n_values: Array | int, n_rows: int) -> Array:
    """Few values, which repeat."""
    return np.less_equal(n_values, min(MOST_DISCRETE_VALUES, n_rows // 2))


def _discrete_levels(cells: Array, columns: Array) -> dict[int, Array]:
    """The sorted values of each discrete column. A few rows give most continuous ones away."""
    probe = np.sort(cells[:: max(1, len(cells) // PROBED_ROWS), columns], axis=0)
    candidates = columns[_is_discrete((probe[1:] > probe[:-1]).sum(axis=0), len(cells))]
    levels: dict[int, Array] = {column: np.empty(0) for column in candidates.tolist()}
    for span in spans(len(cells), SORTED_ROWS):
        for column, known in list(levels.items()):
            values = np.union1d(known, cells[span, column])
            levels[column] = values[~np.isnan(values)]
            if not _is_discrete(len(levels[column]), len(cells)):
                del levels[column]
    return levels


def _count_sparse_values(cells: Matrix) -> Array:
    n_rows, width = cells.shape
    is_nonzero = cells.data != 0
    has_zeros = np.bincount(cells.indices[is_nonzero], minlength=width) < n_rows
    is_counted = is_nonzero & ~np.isnan(cells.data)
    columns, values = cells.indices[is_counted], cells.data[is_counted]
    order = np.lexsort((values, columns))
    columns, values = columns[order], values[order]
    is_first = (np.diff(columns, prepend=-1) != 0) | (np.diff(values, prepend=0) != 0)
    counts: Array = np.bincount(columns[is_first], minlength=width) + has_zeros
    return counts
