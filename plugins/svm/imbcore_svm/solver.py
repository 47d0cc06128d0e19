"""The dual problem of one two-class machine, solved by working sets.

With `weights = y * alpha`, it is: minimise `weights @ K @ weights / 2 - y @ weights`, keeping each weight between 0
and `y * cost` and their sum at 0. A row's residual is `y - K @ weights`. At the optimum, no row whose weight may rise
has a larger residual than a row whose weight may fall. The gap is by how much that fails, and `tol` bounds it.
"""

from typing import NamedTuple

import numpy as np

from imbcore import Array, Matrix
from imbcore.compute import aligned
from imbcore_svm import kernels
from imbcore_svm.gram import Gram
from imbcore_svm.kernels import padded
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
MOST_SHARED_ROWS, ROWS_PER_SHARED_CLASS = 1500, 80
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
        (top, bottom, rising, falling), support = self._survey(rows), self.weights.nonzero()[0]
        intercept, has_converged = kernels.intercept(rising, falling, top, bottom), top - bottom < self.tol
        return Solution(support, self.weights[support], intercept, self.steps, has_converged, self.gram.kernel)

    def _survey(self, rows: Array) -> Survey:
        rising, falling = np.empty(len(rows)), np.empty(len(rows))
        top, bottom = kernels.survey(rows, self.residuals, self.weights, self.lowest, self.highest, rising, falling)
        return top, bottom, rising, falling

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
    """Many small classes share one kernel matrix, since a `Solver` for each pair would be mostly set-up."""

    def __init__(self, kernel: Kernel, features: Matrix, y: Array, costs: Array, tol: float, most: int) -> None:
        gram = Gram.precise(kernel, features, len(y))
        self.kernel, self.whole, self.y, self.costs = gram.kernel, gram.block(np.arange(len(y))), y, costs
        self.tol, self.most_steps = tol, min(STEPS_PER_BLOCK, most)
        largest = _largest_pair(y)
        self.memory = aligned((largest + 4) * padded(largest), np.float64)

    @staticmethod
    def suits(y: Array, classes: int) -> bool:
        most_rows = max(WORKING_SET, min(MOST_SHARED_ROWS, ROWS_PER_SHARED_CLASS * classes))
        return classes > 2 and len(y) <= most_rows and _largest_pair(y) <= WORKING_SET

    def solve(self, a: int, b: int) -> Solution | None:
        """None if the problem turns out to be a long one."""
        support, weights, intercept, steps, gap = kernels.solve_pair(
            self.whole, self.y, a, b, self.costs, OVERSHOOT * self.tol / 2, self.most_steps, self.memory
        )
        is_done = steps < self.most_steps
        return Solution(support, weights, intercept, steps, gap < self.tol, self.kernel) if is_done else None


def _largest_pair(y: Array) -> int:
    return int(np.sort(np.bincount(y))[-2:].sum())
