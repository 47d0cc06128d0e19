"""Boosting oblivious trees on binned columns.

A row's *terms* are the gradient and the curvature of its loss. They come by output and row, as logits do.
"""

from typing import NamedTuple

import numpy as np

from imbcore import Array, kernel
from imbcore.compute import inlined
from imbcore_learners.shared_kernels import draw_below, draw_uniform

GRADIENT, CURVATURE = range(2)
PROVEN_SHARE = 0.5
"""Of the splits tried, those on a column that an earlier tree chose."""
SAMPLED_SHARE = 0.3
MOST_SAMPLED = 6000
POOLING_SWEEPS = 3
LEAST_CHANCE, MOST_CHANCE = 0.02, 0.8


class Settings(NamedTuple):
    n_tries: int
    learning_rate: float
    penalty: float


class Trees(NamedTuple):
    """Splits by tree and level, and values by tree, node and output."""

    columns: Array
    last_left_bins: Array
    values: Array


@kernel()
def boost(
    bins: Array,
    n_bins: Array,
    directions: Array,
    y: Array,
    weights: Array,
    logits: Array,
    settings: Settings,
    counter: Array,
    trees: Trees,
) -> None:
    """Fill `trees`, and add their values to `logits`."""
    (n_outputs, n_rows), (n_trees, depth) = logits.shape, trees.columns.shape
    terms, sampled = np.empty((n_outputs, n_rows, 2), np.float64), np.empty((n_outputs, n_rows, 2), np.float64)
    rows, leaves, sizes = np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32), np.empty(n_rows, np.float64)
    sums = np.empty((trees.values.shape[1], 2), np.float64)
    for tree in range(n_trees):
        _newton_terms(logits, y, weights, terms, sizes)
        sample = rows[: _sample_rows(terms, sizes, counter, rows, sampled)]
        for row in range(n_rows):
            leaves[row] = 0
        for level in range(depth):
            best = -1.0
            for _ in range(settings.n_tries if len(sample) else 0):
                column = _random_column(trees.columns[:tree], len(bins), counter)
                last_left = _random_bin(bins[column], n_bins[column], sample, counter)
                gain = _gain(bins[column], last_left, sample, leaves, sampled, sums[: 2 << level], settings.penalty)
                if gain > best:
                    best, trees.columns[tree, level], trees.last_left_bins[tree, level] = gain, column, last_left
            _split_leaves(leaves, bins[trees.columns[tree, level]], trees.last_left_bins[tree, level])
        for output in range(n_outputs):
            values, n_inner = trees.values[tree, :, output], len(sums) // 2
            _newton_steps(leaves, terms[output], sums, settings, values)
            signs = directions[trees.columns[tree]]
            if signs.any():
                _make_monotone(values[n_inner:], sums[n_inner:, CURVATURE] + settings.penalty, signs)
            for row in range(n_rows):
                logits[output, row] += values[n_inner + leaves[row]]


@inlined
def _newton_terms(logits: Array, y: Array, weights: Array, terms: Array, sizes: Array) -> None:
    """Each row's terms, and the size of its gradient. A single output stands for class 1, against a logit of 0."""
    n_outputs, n_rows = logits.shape
    is_binary = n_outputs == 1
    first_code = 1 if is_binary else 0
    for row in range(n_rows):
        top = 0.0 if is_binary else -np.inf
        for output in range(n_outputs):
            top = max(top, logits[output, row])
        total, sizes[row] = np.exp(-top) if is_binary else 0.0, 0.0
        for output in range(n_outputs):
            terms[output, row, GRADIENT] = np.exp(logits[output, row] - top)
            total += terms[output, row, GRADIENT]
        for output in range(n_outputs):
            probability = terms[output, row, GRADIENT] / total
            terms[output, row, GRADIENT] = weights[row] * (probability - (y[row] == first_code + output))
            terms[output, row, CURVATURE] = weights[row] * probability * (1 - probability)
            sizes[row] += abs(terms[output, row, GRADIENT])


@inlined
def _sample_rows(terms: Array, sizes: Array, counter: Array, rows: Array, sampled: Array) -> int:
    """Draw rows by the size of their gradients, with terms scaled so that sums stay unbiased. Returns their number."""
    total, count, share = 1e-300, 0, min(SAMPLED_SHARE, MOST_SAMPLED / len(sizes))
    for size in sizes:
        total += size
    for row in range(len(sizes)):
        chance = min(MOST_CHANCE, share * len(sizes) * sizes[row] / total + LEAST_CHANCE)
        if draw_uniform(counter) < chance:
            for output in range(len(terms)):
                sampled[output, count, GRADIENT] = terms[output, row, GRADIENT] / chance
                sampled[output, count, CURVATURE] = terms[output, row, CURVATURE] / chance
            rows[count] = row
            count += 1
    return count


@inlined
def _random_column(chosen: Array, width: int, counter: Array) -> int:
    """Any column, or one of those that the earlier trees have `chosen`."""
    n_trees, depth = chosen.shape
    if n_trees and draw_uniform(counter) < PROVEN_SHARE:
        return int(chosen[draw_below(counter, n_trees), draw_below(counter, depth)])
    return draw_below(counter, width)


@inlined
def _random_bin(bins: Array, n_bins: int, sample: Array, counter: Array) -> int:
    """The last bin on the left of a split between two random rows. It is not the column's last, which parts nothing."""
    one = int(np.intp(bins[sample[draw_below(counter, len(sample))]]))
    other = int(np.intp(bins[sample[draw_below(counter, len(sample))]]))
    between = min(one, other) + draw_below(counter, abs(one - other))
    return int(max(0, min(between, n_bins - 2)))


@inlined
def _gain(
    bins: Array, last_left: int, sample: Array, leaves: Array, terms: Array, sums: Array, penalty: float
) -> float:
    """The second-order estimate of the loss saved by the leaves that this split would make."""
    gain = 0.0
    for output in range(len(terms)):
        for leaf in range(len(sums)):
            sums[leaf, GRADIENT] = sums[leaf, CURVATURE] = 0.0
        for place in range(len(sample)):
            child = np.uint32(2 * leaves[sample[place]] + (bins[sample[place]] > last_left))
            sums[child, GRADIENT] += terms[output, place, GRADIENT]
            sums[child, CURVATURE] += terms[output, place, CURVATURE]
        for leaf in range(len(sums)):
            gain += sums[leaf, GRADIENT] ** 2 / (sums[leaf, CURVATURE] + penalty)
    return gain


@inlined
def _split_leaves(leaves: Array, bins: Array, last_left: int) -> None:
    for row in range(len(leaves)):
        leaves[row] = 2 * leaves[row] + (bins[row] > last_left)


@inlined
def _newton_steps(leaves: Array, terms: Array, sums: Array, settings: Settings, values: Array) -> None:
    """For one output, write each node's step to `values`."""
    n_inner = len(sums) // 2
    leaf_sums = sums[n_inner:]
    for leaf in range(len(leaf_sums)):
        leaf_sums[leaf, GRADIENT] = leaf_sums[leaf, CURVATURE] = 0.0
    for row in range(len(leaves)):
        leaf_sums[leaves[row], GRADIENT] += terms[row, GRADIENT]
        leaf_sums[leaves[row], CURVATURE] += terms[row, CURVATURE]
    for node in range(n_inner - 1, -1, -1):
        for term in (GRADIENT, CURVATURE):
            sums[node, term] = sums[2 * node + 1, term] + sums[2 * node + 2, term]
    for node in range(len(sums)):
        values[node] = -settings.learning_rate * sums[node, GRADIENT] / (sums[node, CURVATURE] + settings.penalty)


@kernel()
def _make_monotone(values: Array, weights: Array, signs: Array) -> None:
    """Order the leaves along each level that has a sign. A leaf's number has a bit for each level."""
    lows, highs = _neighbouring_leaves(signs)
    for _ in range(POOLING_SWEEPS):
        for low, high in zip(lows, highs):  # noqa: B905 (numba knows no `strict`)
            if values[low] > values[high]:
                pooled = (weights[low] * values[low] + weights[high] * values[high]) / (weights[low] + weights[high])
                values[low] = values[high] = pooled
    # Pooling only tends to an order. The running maxima and minima have one, and so has their mean.
    most, least = values.copy(), values.copy()
    for low, high in zip(lows, highs):  # noqa: B905
        most[high], least[low] = max(most[high], most[low]), min(least[low], least[high])
    for leaf in range(len(values)):
        values[leaf] = (most[leaf] + least[leaf]) / 2


@kernel()
def _neighbouring_leaves(signs: Array) -> tuple[list[int], list[int]]:
    """Level by level, the leaves that must be the lower and the higher of two that differ in that level alone."""
    lows, highs = [], []
    for level in range(len(signs)):
        bit = 1 << (len(signs) - 1 - level)
        for leaf in range(1 << len(signs)):
            if signs[level] and bool(leaf & bit) == (signs[level] < 0):
                lows.append(leaf)
                highs.append(leaf ^ bit)
    return lows, highs
