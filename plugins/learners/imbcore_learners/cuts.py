"""Where to cut a node in one column. A cut is its purity, and the keys on either side of it."""

from typing import NamedTuple

import numpy as np

from imbcore import Array
from imbcore.compute import inlined
from imbcore_learners.items import ROW, key_of, value_of

Cut = tuple[float, int, int]


class Rule(NamedTuple):
    by_entropy: bool
    min_leaf: int
    min_weight: float


class Rows(NamedTuple):
    y: Array
    weights: Array


@inlined
def purity_of(first: float, second: float, others: Array, totals: Array, rule: Rule) -> float:
    """Minus the children's weighted impurity, up to a constant of the node, given each class's weight on one side.

    Those of the first two classes come apart from the `others`, so that they can be summed in registers.
    """
    rest_first, rest_second = max(totals[0] - first, 0.0), max(totals[1] - second, 0.0)
    left, left_sum = first + second, _term(first, rule) + _term(second, rule)
    right, right_sum = rest_first + rest_second, _term(rest_first, rule) + _term(rest_second, rule)
    for code in range(2, len(totals)):
        rest = max(totals[code] - others[code], 0.0)
        left, left_sum = left + others[code], left_sum + _term(others[code], rule)
        right, right_sum = right + rest, right_sum + _term(rest, rule)
    if min(left, right) < rule.min_weight:
        return -np.inf
    if rule.by_entropy:
        return float(left_sum + right_sum - _term(left, rule) - _term(right, rule))
    left, right = left + 1e-150, right + 1e-150
    return float((left_sum * right + right_sum * left) / (left * right))


@inlined
def _term(weight: float, rule: Rule) -> float:
    return float(weight * (np.log(weight + 1e-300) if rule.by_entropy else weight))


@inlined
def added(first: float, second: float, others: Array, code: int, weight: float) -> tuple[float, float]:
    """Add a row's weight to its class's sum."""
    if len(others) > 2:
        others[np.uint64(code)] += weight
    return first + weight * (code == 0), second + weight * (code == 1)


@inlined
def best_cut(items: Array, n_rows: int, rows: Rows, totals: Array, sums: Array, rule: Rule) -> Cut:
    """Through sorted items and the node's zeros."""
    left, nonzero, n_zeros = sums[0], sums[1], n_rows - len(items)
    for code in range(len(totals)):
        left[code] = nonzero[code] = 0.0
    first = second = nonzero_first = nonzero_second = 0.0
    if n_zeros:
        for item in items:
            row = np.uint64(item & ROW)
            nonzero_first, nonzero_second = added(
                nonzero_first, nonzero_second, nonzero, rows.y[row], rows.weights[row]
            )
    best, below, above = -np.inf, 0, 0
    place = n_left = last = 0
    while n_left <= n_rows - rule.min_leaf:
        at_zeros = n_zeros > 0 and (place == len(items) or items[np.uint64(place)] > 0)
        key = 0 if at_zeros else items[np.uint64(place)] >> 32
        if key != last and n_left >= rule.min_leaf:
            purity = purity_of(first, second, left, totals, rule)
            if purity > best:
                best, below, above = purity, last, key
        if at_zeros:
            first, second = first + max(totals[0] - nonzero_first, 0.0), second + max(totals[1] - nonzero_second, 0.0)
            for code in range(2, len(totals)):
                left[code] += max(totals[code] - nonzero[code], 0.0)
            n_left, n_zeros = n_left + n_zeros, 0
        else:
            row = np.uint64(items[np.uint64(place)] & ROW)
            first, second = added(first, second, left, rows.y[row], rows.weights[row])
            n_left, place = n_left + 1, place + 1
        last = key
    return best, below, above


@inlined
def random_cut(items: Array, n_rows: int, rows: Rows, totals: Array, sums: Array, rule: Rule, share: float) -> Cut:
    """The one cut that lies a `share` of the way through the range of unsorted items and the node's zeros."""
    low = high = 0 if len(items) < n_rows else items[0]
    for place in range(len(items)):
        low, high = min(low, items[place]), max(high, items[place])
    low, high = low >> 32, high >> 32
    if low == high:
        return -np.inf, 0, 0
    value = np.float32(value_of(low) + share * (value_of(high) - value_of(low))) + np.float32(0)  # Never minus zero.
    cut = key_of(int(np.float32(value).view(np.int32))) if value < value_of(high) else low
    far, first, second, n_far = sums[0], 0.0, 0.0, 0  # The side that the zeros are not on.
    for code in range(len(totals)):
        far[code] = 0.0
    for item in items:
        row, is_far = np.uint64(item & ROW), ((item >> 32) <= cut) != (cut >= 0)
        first, second = added(first, second, far, rows.y[row], rows.weights[row] * is_far)
        n_far += is_far
    is_allowed = rule.min_leaf <= n_far <= n_rows - rule.min_leaf
    purity = purity_of(first, second, far, totals, rule) if is_allowed else -np.inf
    return purity, cut, cut
