"""Ridge logistic regression on wide sparse rows, by coordinate ascent in the dual (Shalev-Shwartz and Zhang, 2013).

A text column takes some forty fits. This needs about five passes for each, where L-BFGS needs a hundred, and liblinear
shares one random generator among all threads.
"""

import numpy as np

from imbcore import Array, Matrix
from imbcore.compute import inlined, lean

MOST_PASSES, MOST_STEPS = 40, 50


def fit_logistic(matrix: Matrix, hits: Array, totals: Array, offset: float, tolerance: float = 0.05) -> Array:
    """The coefficients that minimise half their squared length plus the log loss, beside a fixed intercept.

    Each row stands for a weight of `totals`, of which `hits` is positive.
    """
    coefficients, duals = np.zeros(matrix.shape[1]), np.zeros(len(totals))
    rows, rng = np.flatnonzero(totals), np.random.default_rng(0)
    for _ in range(MOST_PASSES):
        rng.shuffle(rows)
        moved = _one_pass(matrix.indptr, matrix.indices, matrix.data, rows, hits, totals, offset, duals, coefficients)
        if moved <= tolerance * np.abs(duals).sum():
            break
    return coefficients


@lean
def _one_pass(
    starts: Array,
    columns: Array,
    values: Array,
    rows: Array,
    hits: Array,
    totals: Array,
    offset: float,
    duals: Array,
    coefficients: Array,
) -> float:
    """The coefficients are the rows' sum, weighted by their duals. Returns how far the duals moved."""
    moved = 0.0
    for row in rows:
        entries = range(np.uint64(starts[row]), np.uint64(starts[row + 1]))
        logit, square = offset, 0.0
        for entry in entries:
            logit += coefficients[np.uint32(columns[entry])] * values[entry]
            square += values[entry] * values[entry]
        change = _best_dual(logit, duals[row], square, hits[row], totals[row]) - duals[row]
        for entry in entries:
            coefficients[np.uint32(columns[entry])] += change * values[entry]
        duals[row] += change
        moved += abs(change)
    return moved


@inlined
def _best_dual(logit: float, dual: float, square: float, hits: float, total: float) -> float:
    """At the optimum a row's dual is its residual. Newton's method finds the logit at which that holds."""
    without_row, probability = logit - square * dual, 0.0
    for _ in range(MOST_STEPS):
        probability = 1 / (1 + np.exp(-logit))
        gap = logit - without_row - square * (hits - total * probability)
        if abs(gap) < 1e-6:
            break
        stepped = logit - gap / (1 + square * total * probability * (1 - probability))
        logit = 0.0 if stepped * logit < 0 else stepped  # From the curve's point of inflection, no step overshoots.
    return hits - total * probability
