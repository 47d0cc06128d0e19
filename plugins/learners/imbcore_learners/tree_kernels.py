"""Growing a decision tree."""

from typing import NamedTuple

import numpy as np

from imbcore import Array, kernel
from imbcore.compute import inlined
from imbcore.compute.lanes import LANES
from imbcore_learners.shared_kernels import draw_column, draw_uniform, partition
from imbcore_learners.sorting import ROW, SHORT_RUN, dense_pairs, sort, sparse_pairs, value_of
from imbcore_learners.splitters import Criterion, Targets, add_weight, best_split, purity_of, random_split

CHILD, COLUMN, START, MIDDLE, STOP, DEPTH = NODE_FIELDS = range(6)
"""A node's span of rows is parted at MIDDLE, if it has a split."""


class FeatureBits(NamedTuple):
    """The bits of the values in single precision: `by_column` if that has rows, and otherwise a CSR matrix."""

    by_column: Array
    stored: Array
    indices: Array
    starts: Array


class Limits(NamedTuple):
    max_depth: int
    min_split: int
    max_features: int
    is_best_first: bool
    splits_at_random: bool


class Nodes(NamedTuple):
    """A tree, in arrays that start as zeros."""

    fields: Array
    thresholds: Array
    shares: Array
    importances: Array
    """By column, the impurity that its splits remove."""


class Workspace(NamedTuple):
    pairs: Array
    spare: Array
    columns: Array
    begins: Array
    ends: Array
    counts: Array
    values: Array
    sums: Array
    sides: Array


@kernel()
def grow(
    bits: FeatureBits,
    order: Array,
    targets: Targets,
    limits: Limits,
    criterion: Criterion,
    counter: Array,
    nodes: Nodes,
) -> int:
    """Grow a tree on the rows in `order`, to as many nodes as there is room for. Returns their number."""
    width, fields = len(nodes.importances), nodes.fields
    work = Workspace(
        pairs=np.empty(2 * len(order) + len(bits.stored), np.int64),
        spare=np.empty(len(order), np.int64),
        columns=np.empty(width, np.int64),
        begins=np.empty(width, np.int64),
        ends=np.empty(width, np.int64),
        counts=np.empty((4, max(256, SHORT_RUN + 1)), np.int32),
        values=np.empty(SHORT_RUN + LANES, np.float32),
        sums=np.empty((2, nodes.shares.shape[1]), np.float64),
        sides=np.empty(len(targets.y), np.uint8),
    )
    for column in range(width):
        work.columns[column], work.ends[column] = column, 0
    gains, waiting = np.empty(len(fields), np.float64), np.empty(len(fields), np.int64)
    fields[0, STOP], n_nodes, n_waiting, node = len(order), 1, 0, 0
    while node < n_nodes:
        rows, totals = order[fields[node, START] : fields[node, STOP]], nodes.shares[node]
        may_split = fields[node, DEPTH] < limits.max_depth and len(rows) >= limits.min_split
        if _sum_class_weights(rows, targets, totals) > 1 and may_split:
            gains[node] = _find_split(bits, rows, targets, limits, criterion, counter, nodes, node, work)
            if gains[node] >= 0:
                waiting[n_waiting], n_waiting = node, n_waiting + 1
                if limits.is_best_first:
                    _sift_up(waiting, n_waiting - 1, gains)
        _normalise(totals)
        node += 1
        if node == n_nodes and n_waiting and n_nodes + 2 <= len(fields):
            n_waiting -= 1
            parent = _pop_best(waiting, n_waiting, gains) if limits.is_best_first else waiting[n_waiting]
            nodes.importances[fields[parent, COLUMN]] += gains[parent]
            _add_children(fields, parent, n_nodes)
            n_nodes += 2
    return n_nodes


@inlined
def _sum_class_weights(rows: Array, targets: Targets, totals: Array) -> int:
    """Write each class's weight, and return the number of classes."""
    first = second = 0.0
    for row in rows:
        first, second = add_weight(first, second, totals, targets.y[np.uint64(row)], targets.weights[np.uint64(row)])
    totals[0], totals[1], n_classes = first, second, 0
    for total in totals:
        n_classes += total > 0
    return n_classes


@inlined
def _find_split(
    bits: FeatureBits,
    rows: Array,
    targets: Targets,
    limits: Limits,
    criterion: Criterion,
    counter: Array,
    nodes: Nodes,
    node: int,
    work: Workspace,
) -> float:
    """Note a node's best split, and part its rows by it. Returns the gain, or -1 if there is none."""
    pairs, columns, begins, ends = work.pairs, work.columns, work.begins, work.ends
    totals = nodes.shares[node]
    n_columns, is_dense = len(columns), len(bits.by_column) > 0
    if not is_dense:
        n_columns = sparse_pairs(bits.stored, bits.indices, bits.starts, rows, pairs, columns, begins, ends)
    best, best_column, below, above = -np.inf, -1, 0, 0
    for tried in range(n_columns):
        if best_column >= 0 and tried * len(columns) >= limits.max_features * n_columns:
            break
        column = draw_column(columns, tried, n_columns, counter)
        if is_dense:  # In the half of `pairs` that the best column so far is not in.
            is_first_half_taken = best_column >= 0 and begins[best_column] == 0
            begins[column] = len(rows) if is_first_half_taken else 0
            ends[column] = begins[column] + dense_pairs(bits.by_column[column], rows, pairs[begins[column] :])
        own = pairs[begins[column] : ends[column]]
        if not len(own):
            continue
        if limits.splits_at_random:
            split = random_split(own, len(rows), targets, totals, work.sums, criterion, draw_uniform(counter))
        else:
            sort(own, work.spare, work.counts, work.values)
            split = best_split(own, len(rows), targets, totals, work.sums, criterion)
        if split[0] > best:
            best_column = column
            best, below, above = split
    gain = -1.0
    if best_column >= 0:
        gain = max(best - purity_of(totals[0], totals[1], totals, totals, Criterion(criterion.by_entropy, 0, 0.0)), 0.0)
        n_left = _partition_rows(rows, pairs[begins[best_column] : ends[best_column]], below, work)
        nodes.fields[node, COLUMN], nodes.fields[node, MIDDLE] = best_column, nodes.fields[node, START] + n_left
        nodes.thresholds[node] = (value_of(below) + value_of(above)) / 2
    if not is_dense:
        for column in columns[:n_columns]:
            ends[column] = 0
    return gain


@inlined
def _partition_rows(rows: Array, pairs: Array, last_left: int, work: Workspace) -> int:
    if len(pairs) < len(rows):
        for row in rows:
            work.sides[np.uint64(row)] = last_left < 0
    for pair in pairs:
        work.sides[np.uint64(pair & ROW)] = (pair >> 32) > last_left
    return partition(rows, work.sides, 0, work.spare)


@inlined
def _normalise(totals: Array) -> None:
    whole = 0.0
    for total in totals:
        whole += total
    for code in range(len(totals)):
        totals[code] /= whole


@inlined
def _sift_up(heap: Array, place: int, gains: Array) -> None:
    while place and gains[heap[place]] > gains[heap[(place - 1) // 2]]:
        above = (place - 1) // 2
        heap[place], heap[above], place = heap[above], heap[place], above


@inlined
def _pop_best(heap: Array, last: int, gains: Array) -> int:
    """The gap sinks to the bottom, where the last node fills it."""
    best, gap = heap[0], 0
    while 2 * gap + 1 <= last:
        below = 2 * gap + 1
        if below < last and gains[heap[below + 1]] > gains[heap[below]]:
            below += 1
        heap[gap], gap = heap[below], below
    heap[gap] = heap[last]
    if gap < last:
        _sift_up(heap, gap, gains)
    return int(best)


@inlined
def _add_children(fields: Array, parent: int, child: int) -> None:
    fields[parent, CHILD] = child
    fields[child, START], fields[child, STOP] = fields[parent, START], fields[parent, MIDDLE]
    fields[child + 1, START], fields[child + 1, STOP] = fields[parent, MIDDLE], fields[parent, STOP]
    fields[child, DEPTH] = fields[child + 1, DEPTH] = fields[parent, DEPTH] + 1
