"""How many of a row's nearest neighbours are enemies: rows of other classes."""

import math

import numpy as np

from imbcore import Array, Dataset


def enemy_shares(data: Dataset, rows: Array, k: int, at_least: float = 0.0) -> Array:
    """For rows of one class, the share of other classes among the k nearest, or 0 where that is under `at_least`."""
    shares = np.zeros(len(rows))
    if len(rows):
        k = min(k, len(data) - 1)
        needed = max(1, math.ceil(at_least * k))
        asked = _may_have_enemies(data, rows, k, needed)
        neighbours = data.space.nearest(rows[asked], np.arange(len(data)), k).rows
        enemies = np.count_nonzero(data.y[neighbours] != data.y[rows[0]], axis=1)
        shares[asked] = np.where(enemies >= needed, enemies / k, 0.0)
    return shares


def _may_have_enemies(data: Dataset, rows: Array, k: int, needed: int) -> Array:
    """Which rows are left after ruling out those with too many of their own class nearer than the enemies needed.

    Most rows of a large class are ruled out early, so the class is never searched against the whole of itself.
    """
    is_own = data.y == data.y[rows[0]]
    own, others = np.flatnonzero(is_own), np.flatnonzero(~is_own)
    if len(own) < 4 * len(others) or len(others) < needed:
        return np.full(len(rows), len(others) >= needed)
    radii = data.space.nearest(rows, others, needed).distances[:, -1]
    too_many = k - needed + 1
    return data.space.count_closer(rows, own, radii, too_many) < too_many
