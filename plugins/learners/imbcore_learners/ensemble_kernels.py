"""Scoring a `TreeEnsemble`. Positions are unsigned, which spares numba its test for negative ones."""

import numpy as np

from imbcore import Array, kernel
from imbcore.compute import inlined

BLOCK_ROWS = 1024
"""So many rows take each step together, so that none waits for memory or for a branch that was guessed wrongly."""


@kernel()
def sum_leaf_values(
    features: Array,
    starts: Array,
    children: Array,
    columns: Array,
    thresholds: Array,
    values: Array,
    baseline: Array,
    is_oblivious: bool,
    outputs: Array,
) -> None:
    """Write each row's outputs. For oblivious trees, `features` has a line per column."""
    nodes, moving = np.empty(BLOCK_ROWS, np.uint32), np.empty(BLOCK_ROWS, np.uint32)
    sums = np.empty((len(baseline), len(outputs)), np.float64)  # By output, so that loops over rows vectorise.
    for output in range(len(baseline)):
        for row in range(len(outputs)):
            sums[output, row] = baseline[output]
    flat_values, n_values = values.reshape(-1), values.shape[1]
    n_inner, first_output = len(children) // len(starts) // 2, 0
    for tree in range(len(starts)):
        root = np.uint64(starts[tree])
        for top in range(0, len(outputs), BLOCK_ROWS):
            n_rows = min(BLOCK_ROWS, len(outputs) - top)
            if is_oblivious:
                _descend_by_level(features, top, n_rows, root, n_inner, columns, thresholds, nodes)
            else:
                _descend(features, top, n_rows, root, children, columns, thresholds, nodes, moving)
            _add_values(flat_values[starts[tree] * n_values :], n_values, nodes, top, n_rows, sums[first_output:])
        first_output += n_values
        if first_output == len(baseline):
            first_output = 0
    for output in range(len(baseline)):
        for row in range(len(outputs)):
            outputs[row, output] = sums[output, row]


@inlined
def _descend(
    features: Array,
    top: int,
    n_rows: int,
    root: np.uint64,
    children: Array,
    columns: Array,
    thresholds: Array,
    nodes: Array,
    moving: Array,
) -> None:
    """Write to `nodes` the leaves of the rows from `top` on. `moving` lists the rows that have not reached theirs."""
    block = features[top:]
    for row in range(n_rows):
        nodes[row], moving[row] = 0, row
    n_moving = n_rows if children[root] else 0
    while n_moving:
        n_before, n_moving = n_moving, 0
        for place in range(n_before):
            mover = moving[place]
            node = root + nodes[mover]
            child = np.uint32(children[node] + (block[mover, np.uint32(columns[node])] > thresholds[node]))
            nodes[mover], moving[np.uint64(n_moving)] = child, mover
            n_moving += children[root + child] != 0


@inlined
def _descend_by_level(
    by_column: Array,
    top: int,
    n_rows: int,
    root: np.uint64,
    n_inner: int,
    columns: Array,
    thresholds: Array,
    nodes: Array,
) -> None:
    """The same for an oblivious tree. A level's first node has the split of all, so the loop over rows vectorises."""
    first = 0
    while first < n_inner:
        node = root + np.uint64(first)
        column, threshold = by_column[columns[node], top:], thresholds[node]
        for row in range(n_rows):
            left = 2 * nodes[row] + 1 if first else 1
            nodes[row] = left + (column[row] > threshold)
        first = 2 * first + 1


@inlined
def _add_values(flat_values: Array, n_values: int, leaves: Array, top: int, n_rows: int, sums: Array) -> None:
    """Each leaf's place in the flat values is found once, and not again for every output."""
    if n_values > 1:
        for row in range(n_rows):
            leaves[row] *= np.uint32(n_values)
    for place in range(n_values):
        values, by_row = flat_values[place:], sums[place, top:]
        for row in range(n_rows):
            by_row[row] += values[leaves[row]]
