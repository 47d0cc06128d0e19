"""Growing a decision tree."""

from typing import NamedTuple

import numpy as np

from imbcore import Array, kernel
from imbcore.compute import inlined
from imbcore.compute.lanes import LANES
from imbcore_learners.cuts import Rows, Rule, added, best_cut, purity_of, random_cut
from imbcore_learners.items import ROW, SHORT_RUN, dense_items, sort, sparse_items, value_of
from imbcore_learners.shared_kernels import draw_column, fraction, next_state, partition

CHILD, COLUMN, START, MIDDLE, STOP, DEPTH = NODE_FIELDS = range(6)
"""A node's span of rows is parted at MIDDLE, if it has a split."""


class Bits(NamedTuple):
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
    cuts_at_random: bool


class Nodes(NamedTuple):
    """A tree, in arrays that start as zeros."""

    fields: Array
    thresholds: Array
    shares: Array
    removed: Array
    """By column, the impurity that its splits remove."""


class Scratch(NamedTuple):
    items: Array
    spare: Array
    columns: Array
    begins: Array
    ends: Array
    tallies: Array
    values: Array
    sums: Array
    sides: Array


@kernel()
def grow(bits: Bits, order: Array, rows: Rows, limits: Limits, rule: Rule, state: int, nodes: Nodes) -> int:
    """Grow a tree on the rows in `order`, to as many nodes as there is room for. Returns their number."""
    width, fields = len(nodes.removed), nodes.fields
    scratch = Scratch(
        items=np.empty(2 * len(order) + len(bits.stored), np.int64),
        spare=np.empty(len(order), np.int64),
        columns=np.empty(width, np.int64),
        begins=np.empty(width, np.int64),
        ends=np.empty(width, np.int64),
        tallies=np.empty((4, max(256, SHORT_RUN + 1)), np.int32),
        values=np.empty(SHORT_RUN + LANES, np.float32),
        sums=np.empty((2, nodes.shares.shape[1]), np.float64),
        sides=np.empty(len(rows.y), np.uint8),
    )
    for column in range(width):
        scratch.columns[column], scratch.ends[column] = column, 0
    gains, waiting = np.empty(len(fields), np.float64), np.empty(len(fields), np.int64)
    fields[0, STOP], n_nodes, n_waiting, node = len(order), 1, 0, 0
    while node < n_nodes:
        inside, totals = order[fields[node, START] : fields[node, STOP]], nodes.shares[node]
        may_split = fields[node, DEPTH] < limits.max_depth and len(inside) >= limits.min_split
        if _add_up(inside, rows, totals) > 1 and may_split:
            gains[node], state = _find_split(bits, inside, rows, limits, rule, state, nodes, node, scratch)
            if gains[node] >= 0:
                waiting[n_waiting], n_waiting = node, n_waiting + 1
                if limits.is_best_first:
                    _sift_up(waiting, n_waiting - 1, gains)
        _make_shares(totals)
        node += 1
        if node == n_nodes and n_waiting and n_nodes + 2 <= len(fields):
            n_waiting -= 1
            parent = _pop_best(waiting, n_waiting, gains) if limits.is_best_first else waiting[n_waiting]
            nodes.removed[fields[parent, COLUMN]] += gains[parent]
            _branch(fields, parent, n_nodes)
            n_nodes += 2
    return n_nodes


@inlined
def _add_up(inside: Array, rows: Rows, totals: Array) -> int:
    """Write each class's weight, and return the number of classes."""
    first = second = 0.0
    for row in inside:
        first, second = added(first, second, totals, rows.y[np.uint64(row)], rows.weights[np.uint64(row)])
    totals[0], totals[1], n_classes = first, second, 0
    for total in totals:
        n_classes += total > 0
    return n_classes


@inlined
def _find_split(
    bits: Bits,
    inside: Array,
    rows: Rows,
    limits: Limits,
    rule: Rule,
    state: int,
    nodes: Nodes,
    node: int,
    scratch: Scratch,
) -> tuple[float, int]:
    """Note a node's best split, and part its rows by it. Returns the gain, or -1 if there is none, and the state."""
    items, columns, begins, ends, totals = (
        scratch.items,
        scratch.columns,
        scratch.begins,
        scratch.ends,
        nodes.shares[node],
    )
    n_columns, is_dense = len(columns), len(bits.by_column) > 0
    if not is_dense:
        n_columns = sparse_items(bits.stored, bits.indices, bits.starts, inside, items, columns, begins, ends)
    best, best_column, below, above = -np.inf, -1, 0, 0
    for tried in range(n_columns):
        if best_column >= 0 and tried * len(columns) >= limits.max_features * n_columns:
            break
        state = next_state(state)
        column = draw_column(columns, tried, n_columns, state)
        if is_dense:  # In the half of `items` that the best column so far is not in.
            begins[column] = len(inside) * (best_column >= 0 and begins[best_column] == 0)
            ends[column] = begins[column] + dense_items(bits.by_column[column], inside, items[begins[column] :])
        own = items[begins[column] : ends[column]]
        if not len(own):
            continue
        if limits.cuts_at_random:
            state = next_state(state)
            cut = random_cut(own, len(inside), rows, totals, scratch.sums, rule, fraction(state))
        else:
            sort(own, scratch.spare, scratch.tallies, scratch.values)
            cut = best_cut(own, len(inside), rows, totals, scratch.sums, rule)
        if cut[0] > best:
            best_column = column
            best, below, above = cut
    gain = -1.0
    if best_column >= 0:
        gain = max(best - purity_of(totals[0], totals[1], totals, totals, Rule(rule.by_entropy, 0, 0.0)), 0.0)
        n_left = _part(inside, items[begins[best_column] : ends[best_column]], below, scratch)
        nodes.fields[node, COLUMN], nodes.fields[node, MIDDLE] = best_column, nodes.fields[node, START] + n_left
        nodes.thresholds[node] = (value_of(below) + value_of(above)) / 2
    if not is_dense:
        for column in columns[:n_columns]:
            ends[column] = 0
    return gain, state


@inlined
def _part(inside: Array, items: Array, last_left: int, scratch: Scratch) -> int:
    if len(items) < len(inside):
        for row in inside:
            scratch.sides[np.uint64(row)] = last_left < 0
    for item in items:
        scratch.sides[np.uint64(item & ROW)] = (item >> 32) > last_left
    return partition(inside, scratch.sides, 0, scratch.spare)


@inlined
def _make_shares(totals: Array) -> None:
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
        below += below < last and gains[heap[below + 1]] > gains[heap[below]]
        heap[gap], gap = heap[below], below
    heap[gap] = heap[last]
    if gap < last:
        _sift_up(heap, gap, gains)
    return int(best)


@inlined
def _branch(fields: Array, parent: int, child: int) -> None:
    fields[parent, CHILD] = child
    fields[child, START], fields[child, STOP] = fields[parent, START], fields[parent, MIDDLE]
    fields[child + 1, START], fields[child + 1, STOP] = fields[parent, MIDDLE], fields[parent, STOP]
    fields[child, DEPTH] = fields[child + 1, DEPTH] = fields[parent, DEPTH] + 1
