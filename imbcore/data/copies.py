"""Rows that are copies of each other. On both sides of a split, they would let a model score by memory."""

import numpy as np
from scipy import sparse

from imbcore.arrays import Array, Matrix
from imbcore.compute.parallel import spans

FEW_COLUMNS, FEW_VALUES = 12, 12
CHANCE_MARGIN = 4
"""Columns that go together make equal rows this many times as often as independent ones would."""


def row_hashes(cells: Matrix) -> Array:
    """64 bits per row, equal for equal rows whether they are dense or sparse."""
    if sparse.issparse(cells):
        running = np.cumsum(_cell_hashes(cells.data, cells.indices), dtype=np.uint64)
        hashes: Array = np.diff(np.append(np.uint64(0), running)[cells.indptr])
        return hashes
    columns = np.arange(cells.shape[1])
    blocks = spans(len(cells), (1 << 15) // len(columns))
    return np.concatenate([_cell_hashes(cells[rows], columns).sum(axis=1, dtype=np.uint64) for rows in blocks])


def _cell_hashes(values: Array, columns: Array) -> Array:
    bits = np.where(np.isnan(values), np.nan, values.astype(np.float64) + 0.0).view(np.uint64)
    bits ^= bits >> np.uint64(32)
    bits *= (columns.astype(np.uint64) * np.uint64(2) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits ^= bits >> np.uint64(29)
    bits *= np.uint64(0xBF58476D1CE4E5B9)
    return bits ^ (bits >> np.uint64(32))


def copy_groups(cells: Matrix) -> Array | None:
    """A group per row, shared with its copies. None if there are none, or if equal rows are natural in this table."""
    _, firsts, groups, sizes = np.unique(row_hashes(cells), return_index=True, return_inverse=True, return_counts=True)
    is_copied = sizes > 1
    if not is_copied.any():
        return None
    # One row far commoner than any other is a default value, such as all zeros.
    top, runner_up = np.append(np.sort(sizes)[::-1], 1)[:2]
    is_copied &= (sizes < top) | (top <= max(10, 0.05 * len(groups), 3 * runner_up))
    n_equal = int(sizes[is_copied] @ (sizes[is_copied] - 1)) // 2
    others = cells[firsts[groups][is_copied[groups] | (sizes[groups] == 1)]] if (sizes[~is_copied] > 1).any() else cells
    if not n_equal or are_natural(n_equal, others.shape[0] ** 2 // 2, others):
        return None
    return np.where(is_copied[groups], firsts[groups], np.arange(len(groups)))


def are_natural(n_equal: int, n_pairs: int, cells: Matrix) -> bool:
    """Whether chance explains that so many of these pairs of rows are equal.

    Among a few discrete columns, which may depend on each other in any way, it is enough that chance makes any.
    """
    n_rows, width = cells.shape
    sample = cells[:: 1 + n_rows // 10_000]
    size, expected, is_discrete = sample.shape[0], float(n_pairs), width <= FEW_COLUMNS
    for index in range(min(width, 1000)):
        counts = np.unique(
            sample[:, [index]].toarray() if sparse.issparse(sample) else sample[:, index], return_counts=True
        )[1]
        expected *= int(counts @ (counts - 1)) / max(1, size * (size - 1))
        is_discrete &= len(counts) <= FEW_VALUES
        if expected < (min(1, n_equal / CHANCE_MARGIN) if is_discrete else n_equal / CHANCE_MARGIN):
            return False
    return True


def joined_groups(first: Array | None, second: Array | None) -> Array | None:
    """The finest groups that part no two rows which either grouping holds together."""
    if first is None or second is None:
        return second if first is None else first
    from scipy.sparse.csgraph import connected_components

    size = int(first.max()) + int(second.max()) + 2
    links = sparse.coo_array((np.ones(len(first)), (first, first.max() + 1 + second)), shape=(size, size))
    joined: Array = connected_components(links, directed=False)[1][first].astype(np.intp)
    return joined
