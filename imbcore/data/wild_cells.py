"""Wild cells: a few values so far from the rest of their column that they alone would set its scale."""

import numpy as np
from scipy import sparse

from imbcore.arrays import Array, Matrix
from imbcore.compute.moments import CELLS_PER_TASK, Moments
from imbcore.compute.parallel import over_spans

FEWEST_ROWS, SAMPLED_ROWS = 20, 32
LEAST_INFLATION = 2
"""Far cells that do not multiply their column's spread by this much are left as they are."""
Fences = dict[int, tuple[float, float, float]]
"""By column, the least and the greatest value that is not wild, and the spread of those values."""


def fences_of(cells: Matrix, moments: Moments, is_numeric: Array) -> Fences:
    """A column with no wild cell has none."""
    # Wild cells inflate the spread. If they are few, they still lie this many spreads out.
    least = 0.85 * np.sqrt(np.minimum(100, moments.counts / 2))
    is_calm = (moments.reaches <= least * moments.spreads) & np.isfinite(moments.spreads)
    if not sparse.issparse(cells):  # If they are many, as a code such as 999 may be, they dwarf the spread of the rest.
        sample = np.sort(cells[:: 1 + len(cells) // SAMPLED_ROWS], axis=0)
        is_calm &= ~(sample[len(sample) * 2 // 3] - sample[len(sample) // 5] < moments.spreads / 2)
    else:
        is_calm &= moments.reaches <= 2.5 * moments.spreads
    suspects = np.flatnonzero(is_numeric & ~is_calm & ~moments.is_flag & (moments.counts >= FEWEST_ROWS))
    if not len(suspects):
        return {}
    from imbcore.compute.moment_kernels import find_fences  # It loads numba.

    found, n_rows = np.full((len(suspects), 3), np.nan), cells.shape[0]

    def search(band: slice) -> None:
        values = np.ascontiguousarray(cells.take(suspects[band], axis=1).T, np.float64)
        find_fences(values.ravel(), np.arange(len(values) + 1) * n_rows, np.zeros(len(values), np.intp), found[band])

    if sparse.issparse(cells):
        by_column = sparse.csc_array(cells[:, suspects], dtype=np.float64)
        starts = by_column.indptr.astype(np.intp)
        find_fences(by_column.data, starts, n_rows - np.diff(starts), found)
    else:
        over_spans(search, len(suspects), max(8, CELLS_PER_TASK // n_rows))
    is_harmless = np.isnan(found[:, 2]) | (moments.spreads[suspects] < LEAST_INFLATION * found[:, 2])
    return {int(suspects[at]): tuple(found[at].tolist()) for at in np.flatnonzero(~is_harmless)}


def tamed(cells: Matrix, fences: Fences) -> Matrix:
    """The cells, with those beyond a fence drawn in to a few spreads from it. Their order stays."""
    if not fences:
        return cells
    cells = cells.astype(np.float64)
    bounds = np.tile([-np.inf, np.inf, 1.0], (cells.shape[1], 1))
    bounds[list(fences)] = list(fences.values())
    if sparse.issparse(cells):
        cells.data = _drawn_in(cells.data, *bounds[cells.indices].T)
    else:
        cells[:, list(fences)] = _drawn_in(cells[:, list(fences)], *bounds[list(fences)].T)
    return cells


def _drawn_in(values: Array, low: Array, high: Array, spread: Array) -> Array:
    inside = values.clip(low, high)
    excess = (values - inside).clip(-1e200, 1e200) / spread
    drawn_in: Array = inside + spread * np.arcsinh(np.arcsinh(excess))
    return drawn_in
