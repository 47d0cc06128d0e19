"""Growing a tree.

A single-precision value travels as a *key*, an integer in the same order, and an *item* is a key with a row number in
its lower half. Zeros are never made items: they are what is left of a node, so one-hot and sparse columns sort quickly.
"""

import numpy as np

from imbcore import Array, kernel
from imbcore_learners.shared_kernels import draw_column, fraction, next_state, partition

Rule = tuple[bool, int, float, bool]
"""Whether a cut minimises entropy and not Gini; the fewest rows and least weight on a side; whether it is random."""
CHILD, COLUMN, START, MIDDLE, STOP, DEPTH = range(6)
"""A node's fields. Its span of rows is parted at MIDDLE, if it has a split."""
ROW = 0xFFFFFFFF
MAGNITUDE = 0x7FFFFFFF
SHORT_RUN = 40
"""Up to this many items, insertion beats a radix sort."""


@kernel(inline="always")
def _item(bits: int, row: int) -> int:
    return (bits ^ ((bits >> 31) & MAGNITUDE)) << 32 | row


@kernel(inline="always")
def _value(key: int) -> float:
    return float(np.int32(key ^ ((key >> 31) & MAGNITUDE)).view(np.float32))


@kernel()
def _dense_items(column: Array, rows: Array, items: Array) -> int:
    count = 0
    for row in rows:
        items[count] = _item(column[row], row)
        count += (column[row] & MAGNITUDE) != 0
    return count


@kernel()
def _sparse_items(
    bits: Array, indices: Array, starts: Array, rows: Array, items: Array, used: Array, begins: Array, ends: Array
) -> int:
    """Lay out the rows' items by column, from `begins` to `ends`. Returns the number of `used` columns."""
    n_used = 0
    for row in rows:
        for entry in range(starts[row], starts[row + 1]):
            if ends[indices[entry]] == 0:
                used[n_used] = indices[entry]
                n_used += 1
            ends[indices[entry]] += 1
    filled = 0
    for column in used[:n_used]:
        begins[column] = filled
        filled += ends[column]
        ends[column] = begins[column]
    for row in rows:
        for entry in range(starts[row], starts[row + 1]):
            items[ends[indices[entry]]] = _item(bits[entry], row)
            ends[indices[entry]] += 1
    return n_used


@kernel()
def _sorted(items: Array, spare: Array, tallies: Array) -> Array:
    """The items by key, in `spare` or in `items`, which keeps them all in some order."""
    count = len(items)
    if count <= SHORT_RUN:
        for place in range(1, count):
            item = items[place]
            while place > 0 and items[place - 1] > item:
                items[place] = items[place - 1]
                place -= 1
            items[place] = item
        return items
    varying = 0
    for item in items:
        varying |= item ^ items[0]
    spare = spare[:count]
    for shift in range(32, 64, 8):
        if (varying >> shift) & 255:
            sign = 128 if shift == 56 else 0
            for digit in range(256):
                tallies[digit] = 0
            for item in items:
                tallies[((item >> shift) & 255) ^ sign] += 1
            filled = 0
            for digit in range(256):
                tallies[digit], filled = filled, filled + tallies[digit]
            for item in items:
                digit = ((item >> shift) & 255) ^ sign
                spare[np.uint64(tallies[digit])] = item
                tallies[digit] += 1
            items, spare = spare, items
    return items


@kernel(inline="always")
def _purity(left: Array, totals: Array, rule: Rule) -> float:
    """Minus the children's weighted impurity, up to a constant of the node."""
    entropy, min_weight = rule[0], rule[2]
    left_weight = right_weight = left_sum = right_sum = 0.0
    for code in range(len(totals)):
        here, there = left[code], max(totals[code] - left[code], 0.0)
        left_weight += here
        right_weight += there
        left_sum += here * (np.log(here + 1e-300) if entropy else here)
        right_sum += there * (np.log(there + 1e-300) if entropy else there)
    if min(left_weight, right_weight) < min_weight:
        return -np.inf
    left_weight, right_weight = left_weight + 1e-300, right_weight + 1e-300
    if entropy:
        return float(left_sum + right_sum - left_weight * np.log(left_weight) - right_weight * np.log(right_weight))
    return left_sum / left_weight + right_sum / right_weight


@kernel()
def _best_cut(
    items: Array, n_rows: int, y: Array, weights: Array, totals: Array, sums: Array, rule: Rule
) -> tuple[float, int, int]:
    """The purity of the best cut through sorted items and the node's zeros, and the keys on either side of it."""
    left, zeros, n_zeros, least = sums[0], sums[1], n_rows - len(items), rule[1]
    for code in range(len(totals)):
        left[code], zeros[code] = 0.0, totals[code]
    if n_zeros:
        for item in items:
            zeros[y[item & ROW]] -= weights[item & ROW]
    best, below, above = -np.inf, 0, 0
    place = n_left = last = 0
    while n_left <= n_rows - least:
        at_zeros = n_zeros > 0 and (place == len(items) or items[place] > 0)
        key = 0 if at_zeros else items[place] >> 32
        if key != last and n_left >= least:
            purity = _purity(left, totals, rule)
            if purity > best:
                best, below, above = purity, last, key
        if at_zeros:
            for code in range(len(totals)):
                left[code] += max(zeros[code], 0.0)
            n_left, n_zeros = n_left + n_zeros, 0
        else:
            row = items[place] & ROW
            left[np.uint64(y[row])] += weights[row]
            n_left, place = n_left + 1, place + 1
        last = key
    return best, below, above


@kernel()
def _random_cut(
    items: Array, n_rows: int, y: Array, weights: Array, totals: Array, sums: Array, rule: Rule, share: float
) -> tuple[float, int, int]:
    """Like `_best_cut`, for unsorted items and the one cut that lies a `share` of the way through their range."""
    low = high = 0 if len(items) < n_rows else items[0] >> 32
    for item in items:
        low, high = min(low, item >> 32), max(high, item >> 32)
    if _value(low) == _value(high):
        return -np.inf, 0, 0
    value = np.float32(_value(low) + share * (_value(high) - _value(low))) + np.float32(0)  # Never minus zero.
    cut = _item(int(np.float32(value).view(np.int32)), 0) >> 32 if value < _value(high) else low
    far, n_far = sums[0], 0  # The side that the zeros are not on. Purity does not tell left from right.
    for code in range(len(totals)):
        far[code] = 0.0
    for item in items:
        is_far = ((item >> 32) <= cut) != (cut >= 0)
        far[np.uint64(y[item & ROW])] += weights[item & ROW] * is_far
        n_far += is_far
    purity = _purity(far, totals, rule) if rule[1] <= n_far <= n_rows - rule[1] else -np.inf
    return purity, cut, cut


@kernel()
def grow(
    by_column: Array,
    bits: Array,
    indices: Array,
    starts: Array,
    rows: Array,
    y: Array,
    weights: Array,
    limits: tuple[int, int, int, bool],
    rule: Rule,
    state: int,
    nodes: Array,
    thresholds: Array,
    totals: Array,
    removed: Array,
) -> int:
    """Fill as many `nodes` as there is room for, their `thresholds` and class shares, and return their number.

    The values' bits are `by_column` if that has rows, and otherwise the CSR matrix of `bits`, `indices` and `starts`.
    `removed` gets the impurity that each column's splits remove. All four arrays start as zeros.
    """
    max_depth, min_split, max_features, is_best_first = limits
    width, is_dense = len(removed), len(by_column) > 0
    items, spare = np.empty(len(rows) + len(bits), np.int64), np.empty(len(rows), np.int64)
    columns, begins, ends = np.empty(width, np.int64), np.empty(width, np.int64), np.empty(width, np.int64)
    tallies, sides = np.empty(256, np.int64), np.empty(len(y), np.uint8)
    sums, gains = np.empty((2, totals.shape[1]), np.float64), np.empty(len(nodes), np.float64)
    for column in range(width):
        columns[column], ends[column] = column, 0
    nodes[0, STOP], n_nodes, node, parent = len(rows), 1, 0, 0
    while node < n_nodes:
        inside, n_classes = rows[nodes[node, START] : nodes[node, STOP]], 0
        for row in inside:
            n_classes += totals[node, y[row]] == 0
            totals[node, y[row]] += weights[row]

        n_columns, best, best_column, below, above = 0, -np.inf, -1, 0, 0
        if n_classes > 1 and nodes[node, DEPTH] < max_depth and len(inside) >= min_split:
            n_columns = (
                width if is_dense else _sparse_items(bits, indices, starts, inside, items, columns, begins, ends)
            )
        for tried in range(n_columns):
            if best_column >= 0 and tried * width >= max_features * n_columns:
                break
            state = next_state(state)
            column = draw_column(columns, tried, n_columns, state)
            if is_dense:
                begins[column], ends[column] = 0, _dense_items(by_column[column], inside, items)
            own = items[begins[column] : ends[column]]
            if len(own):
                if rule[3]:
                    state = next_state(state)
                    cut = _random_cut(own, len(inside), y, weights, totals[node], sums, rule, fraction(state))
                else:
                    cut = _best_cut(_sorted(own, spare, tallies), len(inside), y, weights, totals[node], sums, rule)
                if cut[0] > best:
                    best_column = column
                    best, below, above = cut

        gains[node] = -1.0
        if best_column >= 0:
            gains[node] = max(best - _purity(totals[node], totals[node], (rule[0], 0, 0.0, False)), 0.0)
            if is_dense:
                _dense_items(by_column[best_column], inside, items)
            for row in inside:
                sides[row] = below < 0
            for item in items[begins[best_column] : ends[best_column]]:
                sides[item & ROW] = (item >> 32) > below
            nodes[node, MIDDLE] = nodes[node, START] + partition(inside, sides, 0, spare)
            nodes[node, COLUMN], thresholds[node] = best_column, (_value(below) + _value(above)) / 2
        if not is_dense:
            for column in columns[:n_columns]:
                ends[column] = 0
        _make_shares(totals[node])

        node += 1
        if node == n_nodes and n_nodes + 2 <= len(nodes):
            parent = _next_parent(gains[:n_nodes], parent, is_best_first)
            if gains[parent] >= 0:
                removed[nodes[parent, COLUMN]] += gains[parent]
                gains[parent] = -1.0
                _branch(nodes, parent, n_nodes)
                n_nodes += 2
    return n_nodes


@kernel()
def _make_shares(totals: Array) -> None:
    whole = 0.0
    for total in totals:
        whole += total
    for code in range(len(totals)):
        totals[code] /= whole


@kernel()
def _next_parent(gains: Array, last: int, is_best_first: bool) -> int:
    """Of the leaves that have a split, the one that gains most, or else simply the next."""
    chosen = last
    for node in range(0 if is_best_first else last, len(gains)):
        if gains[node] > gains[chosen]:
            chosen = node
        if gains[chosen] >= 0 and not is_best_first:
            break
    return chosen


@kernel()
def _branch(nodes: Array, parent: int, child: int) -> None:
    nodes[parent, CHILD] = child
    nodes[child, START], nodes[child, STOP] = nodes[parent, START], nodes[parent, MIDDLE]
    nodes[child + 1, START], nodes[child + 1, STOP] = nodes[parent, MIDDLE], nodes[parent, STOP]
    nodes[child, DEPTH] = nodes[child + 1, DEPTH] = nodes[parent, DEPTH] + 1
