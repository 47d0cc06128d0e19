"""The dual problem of one two-class machine, solved by working sets.

With `weights = y * alpha`, it is: minimise `weights @ K @ weights / 2 - y @ weights`, keeping each weight between 0
and `y * cost` and their sum at 0. A row's residual is `y - K @ weights`. At the optimum, no row whose weight may rise
has a larger residual than a row whose weight may fall. The gap is by how much that fails, and `tol` bounds it.
"""

import math
from typing import NamedTuple

import numpy as np

from imbcore import Array, Matrix, aligned
from imbcore_svm import kernels
from imbcore_svm.gram import Gram
from imbcore_svm.points import NO_ROWS, Kernel

WORKING_SET = 512
"""Its block of float32 fits the second-level cache."""
BLOCK_PROGRESS = 0.1
"""A working set is left once its gap is down to this share of the whole, since the other rows have moved by then."""
OVERSHOOT = 0.3
"""Steps inside a block are cheap, so near the end they go on to this share of the gap that is asked for."""
SHRINK_BELOW = 0.7
"""When fewer than this share of the rows are unsettled, they are solved alone for a while."""
SHRUNK_PROGRESS = 0.05
"""That while ends when the gap is down to this share."""
STEPS_PER_BLOCK = 200_000
GOLDEN = (5**0.5 - 1) / 2

Survey = tuple[float, float, Array, Array]
"""The two ends of the gap, and the residuals of the rows that may rise and of those that may fall."""


class Solution(NamedTuple):
    support: Array
    weights: Array
    intercept: float
    steps: int
    has_converged: bool
    kernel: Kernel
    """In the precision that these weights need."""


class Solver:
    def __init__(self, kernel: Kernel, features: Matrix, signs: Array, costs: Array, tol: float, most: int) -> None:
        self.gram = Gram.cheapest(kernel, features, WORKING_SET, tol)
        self.signs, self.tol, self.most_steps = signs, tol, most
        self.lowest, self.highest = np.minimum(signs * costs, 0), np.maximum(signs * costs, 0)
        self.weights, self.residuals, self.steps = np.zeros(len(signs)), signs.copy(), 0
        self.last_set = NO_ROWS
        self.noise, self.harmless_noise, self.is_too_coarse = 0.0, (tol / 4) ** 2, False
        """A guess at the variance that float32 has added to the residuals, and how much is known to do no harm."""
        if len(signs) > WORKING_SET:
            spread = np.arange(1, 2 * len(signs)) * GOLDEN
            self.jitter = np.sqrt(spread - np.floor(spread))

    def solve(self) -> Solution:
        rows = np.arange(len(self.signs))
        # Half of tol is the solver's, and the rest is left for rounding.
        if not self._descend(rows, self.tol / 2) and self.gram.kernel.precision == "float32":
            self.gram, self.is_too_coarse, support = self.gram.in_float64(), False, self.weights.nonzero()[0]
            self.residuals = self.signs - self.gram.sums(rows, support, self.weights[support])
            self._descend(rows, self.tol / 2)
        return _solution(self.weights, self._survey(rows), self.steps, self.tol, self.gram.kernel)

    def _survey(self, rows: Array) -> Survey:
        return _survey(rows, self.residuals, self.weights, self.lowest, self.highest)

    def _descend(self, rows: Array, tol: float) -> bool:
        """Bring the gap among these rows under `tol`, keeping only their residuals up to date."""
        while self._is_precise_enough(rows):
            top, bottom, rising, falling = self._survey(rows)
            if (gap := top - bottom) < tol:
                return True
            if self.steps >= self.most_steps:
                break
            if len(rows) <= WORKING_SET:
                chosen, stale, before = rows, rows, self.weights[rows]
                self._solve_block(rows, OVERSHOOT * tol)
            elif np.count_nonzero(is_unsettled := (rising >= bottom) | (falling <= top)) < SHRINK_BELOW * len(rows):
                chosen, stale = rows[is_unsettled], rows[~is_unsettled]
                before = self.weights[chosen]
                self._descend(chosen, max(tol, SHRUNK_PROGRESS * gap))
            else:
                chosen, stale = self._working_set(rows, bottom - rising, falling - top), rows
                before = self.weights[chosen]
                self._solve_block(chosen, max(OVERSHOOT * tol, BLOCK_PROGRESS * gap))
            changes = self.weights[chosen] - before
            moved = changes.nonzero()[0]
            if not len(moved):
                break
            self.residuals[stale] -= self.gram.sums(stale, chosen[moved], changes[moved])
        return False

    def _working_set(self, rows: Array, *slacks: Array) -> Array:
        """Rows with little slack on either side, and rows of the last set that are between their bounds.

        Keeping the latter prevents zigzags. The very worst rows tend to be neighbours, of which few would move,
        so the order is jittered.
        """
        last, weights = self.last_set, self.weights[self.last_set]
        free = last[(weights > self.lowest[last]) & (weights < self.highest[last])][: WORKING_SET // 2]
        kept = np.searchsorted(rows, free)
        kept = kept[rows.take(kept, mode="clip") == free]
        side = (WORKING_SET - len(kept)) // 2
        jitter = self.jitter[self.steps % len(self.signs) :][: len(rows)]
        is_new = np.zeros(len(rows), bool)
        for slack in slacks:
            worst = slack.argmin()
            slack *= jitter
            slack[kept], slack[worst] = np.inf, -np.inf
            is_new[slack.argpartition(side)[:side]] = True
        is_new[kept] = False
        self.last_set = np.concatenate([rows[is_new], rows[kept]])  # The newest are the first to be kept.
        return self.last_set

    def _solve_block(self, rows: Array, tol: float) -> None:
        block, before = self.gram.block(rows), self.weights[rows]
        state, weights = aligned((4, block.shape[1]), block.dtype), before.copy()
        most = min(STEPS_PER_BLOCK, self.most_steps - self.steps)
        self.steps += kernels.smo(
            block, state, self.residuals[rows], weights, self.lowest[rows], self.highest[rows], tol, most
        )
        self.weights[rows] = weights
        if block.dtype == np.float32:
            self.noise += (self.gram.roundoff[rows] ** 2 * np.abs(weights**2 - before**2)).sum()

    def _is_precise_enough(self, rows: Array) -> bool:
        """Whether rounding stays well under `tol`. The guess is pessimistic, so it only says when to measure."""
        if self.noise > self.harmless_noise and not self.is_too_coarse and self.gram.kernel.precision == "float32":
            self.is_too_coarse = not self.gram.error(rows, self.weights, self.signs - self.residuals) < self.tol / 4
            self.harmless_noise = 2 * self.noise
        return not self.is_too_coarse


class SharedBlock:
    """Rows so few that one block serves every pair of classes, and setting up a `Solver` would be most of the work."""

    def __init__(self, kernel: Kernel, features: Matrix, y: Array, costs: Array, tol: float, most: int) -> None:
        gram, self.rows = Gram.precise(kernel, features, len(y)), np.arange(len(y))
        self.kernel, self.block, self.tol, self.most_steps = gram.kernel, gram.block(self.rows), tol, most
        self.state = aligned((4, self.block.shape[1]), np.float64)
        self.residuals, self.members = self.state[0], [(y == code).astype(float) for code in range(y.max() + 1)]
        self.highest, self.lowest = ([sign * costs * member for member in self.members] for sign in (1, -1))

    def solve(self, a: int, b: int) -> Solution | None:
        """The other classes' weights are held at 0. None if the problem turns out to be a long one."""
        signs, weights = self.members[a] - self.members[b], np.zeros(len(self.rows))
        lowest, highest, most = self.lowest[b], self.highest[a], min(STEPS_PER_BLOCK, self.most_steps)
        steps = kernels.smo(self.block, self.state, signs, weights, lowest, highest, OVERSHOOT * self.tol / 2, most)
        survey = _survey(self.rows, self.residuals, weights, lowest, highest)
        return _solution(weights, survey, steps, self.tol, self.kernel) if steps < most else None


def _survey(rows: Array, residuals: Array, weights: Array, lowest: Array, highest: Array) -> Survey:
    rising, falling = np.empty(len(rows)), np.empty(len(rows))
    top, bottom = kernels.survey(rows, residuals, weights, lowest, highest, rising, falling)
    return top, bottom, rising, falling


def _solution(weights: Array, survey: Survey, steps: int, tol: float, kernel: Kernel) -> Solution:
    """The intercept is the mean residual on the margin or, with no row there, the middle of the optimal range."""
    top, bottom, rising, falling = survey
    levels = rising[rising == falling].tolist() or [end for end in (top, bottom) if math.isfinite(end)] or [0.0]
    support = weights.nonzero()[0]
    return Solution(support, weights[support], sum(levels) / len(levels), steps, top - bottom < tol, kernel)
