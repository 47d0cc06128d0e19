"""Rows that are copies of each other. On both sides of a split, they would let a model score by memory."""

import numpy as np
from scipy import sparse

from imbcore.arrays import Array, Matrix
from imbcore.compute.parallel import spans

FEW_COLUMNS, FEW_VALUES, MOSTLY_ONE_VALUE = 12, 12, 0.98
FEWEST_TWINS = 50
CROWDED = 5
"""Where each row of a few discrete columns occurs this often, the columns simply allow no more rows."""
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


def copy_groups(cells: Matrix, y: Array | None = None) -> Array | None:
    """A group per row, shared with its copies. None if there are none, or if equal rows are natural in this table."""
    _, firsts, groups, sizes = np.unique(row_hashes(cells), return_index=True, return_inverse=True, return_counts=True)
    is_copied = sizes > 1
    if not is_copied.any():
        return None
    if y is not None and _labels_differ(groups, sizes, y):
        return None
    # One row far commoner than any other is a default value, such as all zeros.
    top, runner_up = np.append(np.sort(sizes)[::-1], 1)[:2]
    is_copied &= (sizes < top) | (top <= max(10, 0.05 * len(groups), 3 * runner_up))
    is_counted = is_copied[groups] | (sizes[groups] == 1)
    largest = groups if y is None else groups[y == 0]
    if (
        len(largest) >= CROWDED * len(np.unique(largest))
        and _is_discrete(cells)
        and are_natural(1, len(groups) ** 2 // 2, cells)
    ):
        return None
    # Over-sampling copies the rows of one class, which the natural pairs of the others could hide.
    parts = [is_counted] if y is None else [is_counted, *(is_counted & (y == code) for code in np.unique(y)[1:])]
    if all(_has_natural_copies(cells, groups, np.flatnonzero(part), part is is_counted) for part in parts):
        return None
    return np.where(is_copied[groups], firsts[groups], np.arange(len(groups)))


def _labels_differ(groups: Array, sizes: Array, y: Array) -> bool:
    """A copy has its original's label. Separate cases that happen to be equal, such as two like orders, need not."""
    twinned = np.flatnonzero((y > 0) & (sizes[groups] > 1))
    if len(twinned) < FEWEST_TWINS:
        return False
    # In a large group, natural twins would hide a copy.
    own_sizes = sizes[groups[twinned]]
    rows = twinned[own_sizes <= np.quantile(own_sizes, 0.1)]
    _, alike, counts = np.unique(groups * (y.max() + 1) + y, return_inverse=True, return_counts=True)
    return bool(np.mean(counts[alike[rows]] > 1) < 0.6)


def _has_natural_copies(cells: Matrix, groups: Array, rows: Array, is_whole_table: bool) -> bool:
    n_equal = _equal_pairs(groups[rows])
    if not n_equal or (not is_whole_table and n_equal < len(rows) / 4):
        return True
    cells = cells if len(rows) == cells.shape[0] else cells[rows]
    if are_natural(n_equal, len(rows) ** 2 // 2, cells):
        return True
    return _is_discrete(cells) and n_equal <= CHANCE_MARGIN * _expected_from_near_copies(_dense(cells), n_equal)


def _is_discrete(cells: Matrix) -> bool:
    return cells.shape[1] <= FEW_COLUMNS and all(len(np.unique(column)) <= FEW_VALUES for column in _dense(cells).T)


def _dense(cells: Matrix) -> Array:
    return np.asarray(cells.toarray() if sparse.issparse(cells) else cells)


def are_natural(n_equal: int, n_pairs: int, cells: Matrix) -> bool:
    """Whether, with independent columns, chance explains that so many of these pairs of rows are equal."""
    sample, expected = cells[:: 1 + cells.shape[0] // 10_000], float(n_pairs)
    for index in range(min(cells.shape[1], 1000)):
        expected *= _chance_of_a_match(sample[:, [index]].toarray() if sparse.issparse(sample) else sample[:, index])
        if expected < n_equal / CHANCE_MARGIN:
            return False
    return True


def _expected_from_near_copies(cells: Array, n_equal: int) -> float:
    """However columns depend on each other, chance that makes equal rows also makes rows that differ in one column."""
    whole, expected = row_hashes(cells), [0.0]
    for index, column in enumerate(cells.T):
        if (match := _chance_of_a_match(column)) < MOSTLY_ONE_VALUE:
            n_near = _equal_pairs(whole - _cell_hashes(column, np.array([index]))) - n_equal
            expected.append(n_near * match / (1 - match))
    return max(expected)


def _equal_pairs(values: Array) -> int:
    counts = np.unique(values, return_counts=True)[1]
    return int(counts @ (counts - 1)) // 2


def _chance_of_a_match(values: Array) -> float:
    return 2 * _equal_pairs(values) / max(1, len(values) * (len(values) - 1))


def leaves_a_past(groups: Array, times: Array | None) -> bool:
    """Whether, with no group on both sides of a split, the latest rows still have earlier ones to learn from."""
    if times is None:
        return True
    is_late = times >= np.sort(times)[len(times) * 5 // 6]
    return bool(np.isin(groups, groups[is_late], invert=True).mean() >= 0.1)


def joined_groups(first: Array | None, second: Array | None) -> Array | None:
    """The finest groups that part no two rows which either grouping holds together."""
    if first is None or second is None:
        return second if first is None else first
    from scipy.sparse.csgraph import connected_components

    size = int(first.max()) + int(second.max()) + 2
    links = sparse.coo_array((np.ones(len(first)), (first, first.max() + 1 + second)), shape=(size, size))
    joined: Array = connected_components(links, directed=False)[1][first].astype(np.intp)
    return joined
