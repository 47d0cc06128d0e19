"""One unit's score in rational arithmetic, for the rare program that floating point cannot settle.

The program is restated so that having no peers is feasible, and the simplex method starts there. Under constant
returns it then finds by how much the outputs can grow, and under variable returns the share that the unit can gain.
"""

from fractions import Fraction

import numpy as np

from imbcore import Array
from imbcore_dea.program import NOISE, Shape

_rational = np.vectorize(Fraction, otypes=[object])


def exact_score(unit: Array, peers: Array, shape: Shape) -> float:
    """`peers` holds every unit that can be on the frontier, this one included."""
    moving = shape.moving(unit)
    if not shape.is_convex:
        return float(1 / _maximum(unit - moving, np.zeros_like(unit), peers, limits=-moving))
    # The unit itself takes the weight that the peers leave: the last row says that theirs is at most 1.
    gain = _maximum(np.abs(moving), np.append(unit[:-1], 2), peers, limits=np.eye(len(unit))[-1])
    return float(1 - gain if shape.shrinks_inputs else 1 / (1 + gain))


def _maximum(step: Array, origin: Array, peers: Array, limits: Array) -> Fraction:
    """The greatest t with `t * step + sum(weight[j] * (origin - peers[j])) <= limits`, for weights >= 0."""
    n_rows, slacks = len(step), np.eye(len(step))
    approximate = np.hstack([origin[:, None] - peers, slacks])
    # The values of the basic variables beside the basis's inverse; below them, t beside the prices.
    tableau = _rational(np.vstack([np.column_stack([limits, slacks]), np.zeros(n_rows + 1)]))
    entering = tableau[:, 1:] @ _rational(step)
    entering[-1] -= 1
    while True:
        # Ties are broken along the whole row, which rules out cycles.
        row = min(np.flatnonzero(entering[:-1] > 0), key=lambda row: tuple(tableau[row] / entering[row]))
        pivot = tableau[row] / entering[row]
        tableau -= np.outer(entering, pivot)
        tableau[row] = pivot
        prices = tableau[-1, 1:]
        rough = (prices / np.abs(prices).max()).astype(float)
        reduced_costs = rough @ approximate / (np.abs(rough) @ np.abs(approximate) + np.finfo(float).tiny)
        candidates = np.flatnonzero(reduced_costs < NOISE)
        for at in candidates[np.argsort(reduced_costs[candidates])]:
            is_peer = at < peers.shape[1]
            column = _rational(origin) - _rational(peers[:, at]) if is_peer else _rational(approximate[:, at])
            if prices @ column < 0:
                entering = tableau[:, 1:] @ column
                break
        else:
            return Fraction(tableau[-1, 0])
