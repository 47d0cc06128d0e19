"""Class scores: a column per class, holding either probabilities or margins."""

from typing import NamedTuple

import numpy as np

from imbcore.arrays import Array


class Classification(NamedTuple):
    """What a learner says of some rows, in class codes."""

    decisions: Array
    scores: Array


def best_codes(scores: Array) -> Array:
    """The column of each row's largest score, or the first of equals. `argmax` is slow across two columns."""
    codes: Array = (scores[:, 1] > scores[:, 0]).astype(np.intp) if scores.shape[1] == 2 else scores.argmax(axis=1)
    return codes


def from_margin(margin: Array) -> Array:
    """The scores of two classes, from a margin that is positive for the second.

    Examples
    --------
    >>> imbcore.from_margin(np.array([2.0, -1.0])).tolist()
    [[-2.0, 2.0], [1.0, -1.0]]
    """
    return np.column_stack([-margin, margin])


def favouring(scores: Array, decisions: Array) -> Array:
    """Margins whose largest is the decision. Rows that need a change land just past a tie, in their own order."""
    rows = np.flatnonzero(scores.argmax(axis=1) != decisions)
    chosen, best = decisions[rows], scores[rows].max(axis=1)
    shortfall = best - scores[rows, chosen]
    level = best - shortfall / 2
    scores = scores.copy()
    scores[rows] = np.minimum(scores[rows], level[:, None])
    scores[rows, chosen] = level + 1e-9 * (1 + np.abs(level)) / (1 + shortfall)
    return scores
