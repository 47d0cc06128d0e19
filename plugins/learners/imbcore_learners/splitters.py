"""Where to split a node in one column. A split is its purity, and the keys on either side of it."""

from typing import NamedTuple

import numpy as np

from imbcore import Array
from imbcore.compute import inlined
from imbcore_learners.sorting import MAGNITUDE, ROW, key_of, value_of

Split = tuple[float, int, int]
OUTLIER_SHARE = 0.01
OUTLIER_RANGE = 100
"""Outliers are one row of a node or that share of them, and stretch its range to this many times that of the rest."""
FEWEST_FOR_OUTLIERS = 32
"""In a smaller node, a wasted threshold costs less than looking for outliers would."""


class Criterion(NamedTuple):
    by_entropy: bool
    min_leaf: int
    min_weight: float


class Targets(NamedTuple):
    y: Array
    weights: Array


@inlined
def purity_of(first: float, second: float, others: Array, totals: Array, criterion: Criterion) -> float:
    """Minus the children's weighted impurity, up to a constant of the node, given each class's weight on one side.

    Those of the first two classes come apart from the `others`, so that they can be summed in registers.
    """
    rest_first, rest_second = max(totals[0] - first, 0.0), max(totals[1] - second, 0.0)
    left, left_sum = first + second, _term(first, criterion) + _term(second, criterion)
    right, right_sum = rest_first + rest_second, _term(rest_first, criterion) + _term(rest_second, criterion)
    for code in range(2, len(totals)):
        rest = max(totals[code] - others[code], 0.0)
        left, left_sum = left + others[code], left_sum + _term(others[code], criterion)
        right, right_sum = right + rest, right_sum + _term(rest, criterion)
    if min(left, right) < criterion.min_weight:
        return -np.inf
    if criterion.by_entropy:
        return float(left_sum + right_sum - _term(left, criterion) - _term(right, criterion))
    left, right = left + 1e-150, right + 1e-150
    return float((left_sum * right + right_sum * left) / (left * right))


@inlined
def _term(weight: float, criterion: Criterion) -> float:
    return float(weight * (np.log(weight + 1e-300) if criterion.by_entropy else weight))


@inlined
def add_weight(first: float, second: float, others: Array, code: int, weight: float) -> tuple[float, float]:
    """Add a row's weight to its class's sum."""
    if len(others) > 2:
        others[np.uint64(code)] += weight
    # No branch, since classes come in no order that a processor could guess.
    return first + weight * (code == 0), second + weight * (code == 1)


@inlined
def best_split(pairs: Array, n_rows: int, targets: Targets, totals: Array, sums: Array, criterion: Criterion) -> Split:
    """Through sorted pairs and the node's zeros."""
    left, nonzero, n_zeros = sums[0], sums[1], n_rows - len(pairs)
    for code in range(len(totals)):
        left[code] = nonzero[code] = 0.0
    first = second = nonzero_first = nonzero_second = 0.0
    if n_zeros:
        for pair in pairs:
            row = np.uint64(pair & ROW)
            nonzero_first, nonzero_second = add_weight(
                nonzero_first, nonzero_second, nonzero, targets.y[row], targets.weights[row]
            )
    best, below, above = -np.inf, 0, 0
    place = n_left = last = 0
    while n_left <= n_rows - criterion.min_leaf:
        at_zeros = n_zeros > 0 and (place == len(pairs) or pairs[np.uint64(place)] > 0)
        key = 0 if at_zeros else pairs[np.uint64(place)] >> 32
        if key != last and n_left >= criterion.min_leaf:
            purity = purity_of(first, second, left, totals, criterion)
            if purity > best:
                best, below, above = purity, last, key
        if at_zeros:
            first, second = first + max(totals[0] - nonzero_first, 0.0), second + max(totals[1] - nonzero_second, 0.0)
            for code in range(2, len(totals)):
                left[code] += max(totals[code] - nonzero[code], 0.0)
            n_left, n_zeros = n_left + n_zeros, 0
        else:
            row = np.uint64(pairs[np.uint64(place)] & ROW)
            first, second = add_weight(first, second, left, targets.y[row], targets.weights[row])
            n_left, place = n_left + 1, place + 1
        last = key
    return best, below, above


@inlined
def random_split(
    pairs: Array, n_rows: int, targets: Targets, totals: Array, sums: Array, criterion: Criterion, share: float
) -> Split:
    """The split that lies a `share` of the way through the range of unsorted pairs and the node's zeros.

    If it only parts outliers from the rest, the same share of the range of the rest is tried too.
    """
    has_zeros = len(pairs) < n_rows
    low, high = _key_range(pairs, has_zeros, -MAGNITUDE - 1, MAGNITUDE)
    best, best_key = -np.inf, 0
    while low < high:
        key = _key_between(low, high, share)
        purity, n_left = _purity_at(key, pairs, n_rows, targets, totals, sums[0], criterion)
        if purity > best:
            best, best_key = purity, key
        if n_rows < FEWEST_FOR_OUTLIERS or min(n_left, n_rows - n_left) > max(1, OUTLIER_SHARE * n_rows):
            break
        whole_range = value_of(high) - value_of(low)
        if 2 * n_left > n_rows:
            low, high = _key_range(pairs, has_zeros, low, key)
        else:
            low, high = _key_range(pairs, has_zeros, key + 1, high)
        if whole_range < OUTLIER_RANGE * (value_of(high) - value_of(low)):
            break
    return best, best_key, best_key


@inlined
def _key_range(pairs: Array, has_zeros: bool, least: int, most: int) -> tuple[int, int]:
    """The lowest and the highest of the node's keys from `least` to `most`."""
    low, high = most, least
    if has_zeros and least <= 0 <= most:
        low = high = 0
    for place in range(len(pairs)):
        key = pairs[place] >> 32
        low = min(low, key if key >= least else most)
        high = max(high, key if key <= most else least)
    return low, high


@inlined
def _key_between(low: int, high: int, share: float) -> int:
    value = np.float32(value_of(low) + share * (value_of(high) - value_of(low))) + np.float32(0)  # Never minus zero.
    return key_of(int(np.float32(value).view(np.int32))) if value < value_of(high) else low


@inlined
def _purity_at(
    last_left: int, pairs: Array, n_rows: int, targets: Targets, totals: Array, far: Array, criterion: Criterion
) -> tuple[float, int]:
    """The purity of one split, and the number of rows on its left. Sums are of the side that the zeros are not on."""
    zeros_go_left, first, second, n_far = last_left >= 0, 0.0, 0.0, 0
    for code in range(len(totals)):
        far[code] = 0.0
    for pair in pairs:
        row, is_far = np.uint64(pair & ROW), ((pair >> 32) <= last_left) != zeros_go_left
        weight = targets.weights[row] * is_far  # Quicker than a branch.
        first, second = add_weight(first, second, far, targets.y[row], weight)
        n_far += is_far
    n_left = n_rows - n_far if zeros_go_left else n_far
    if min(n_far, n_rows - n_far) < criterion.min_leaf:
        return -np.inf, n_left
    return purity_of(first, second, far, totals, criterion), n_left
