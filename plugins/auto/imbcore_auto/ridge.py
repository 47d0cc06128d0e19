from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from scipy import linalg

import imbcore
from imbcore import Array, Dataset, Matrix, Rng, component, param
from imbcore.components import unlike_repeated_rows
from imbcore.compute import one_blas_thread, require_memory, spans
from imbcore.constraints import real, whole
from imbcore_auto.shares import fair_rows
from imbcore_learners import clip_outliers

CELLS_PER_TASK = 1 << 19
RELEVANCE_ROWS = 800
LEAST_PENALTY = 1e-2
"""On any one row. It outweighs what single precision loses in the distance between near points."""
FARTHEST = 1e6
"""In kernel widths. It keeps the squares of wild values within single precision."""
SAME_POINT = 1e-2
"""In kernel widths. The kernel has no gradient at its peak."""


@component("kernel-ridge")
class KernelRidge(imbcore.Learner):
    """Ridge regression on the class indicators, with a Laplace kernel that learns how much each column matters.

    A score is a class's estimated probability less its share of the rows, so decisions are rebalanced.
    """

    exemptions: ClassVar[Mapping[str, str]] = unlike_repeated_rows("The kernel's width ignores weights.")

    alpha: float = param(0.1, real(at_least=LEAST_PENALTY), "The penalty on the size of the function.")
    width: float = param(2.0, real(above=0), "The kernel's width, in root-mean-square distances between rows.")
    n_rounds: int = param(1, whole(0), "How many times the columns' scales are learnt anew.")
    max_rows: int = param(2000, whole(2), "The most rows to learn from. The largest classes lose the others.")

    def learn(self, data: Dataset, rng: Rng) -> None:
        relevance = np.ones(data.features.shape[1])
        with one_blas_thread():
            for _ in range(self.n_rounds):
                self._solve(data, fair_rows(data.y, min(self.max_rows, RELEVANCE_ROWS), rng), relevance)
                relevance = self._squared_gradients()
            self._solve(data, fair_rows(data.y, self.max_rows, rng), relevance)

    def _solve(self, data: Dataset, rows: Array, relevance: Array) -> None:
        require_memory(8 * len(rows) ** 2, f"{self} on {len(rows):,} rows", "Lower max_rows.")
        features, indicators = clip_outliers(data.features[rows]), np.eye(len(data.classes))[data.y[rows]]
        weights = np.ones(len(rows)) if data.weights is None else data.weights[rows]
        weights = np.clip(weights / (weights.mean() or 1), 1e-9, self.alpha / LEAST_PENALTY)
        self.centre_ = features.mean(axis=0)
        spread = np.sqrt(2 * features.var(axis=0) @ relevance**2)
        self.scales_ = relevance / (self.width * (spread or 1))
        self.points_ = self._points(features).astype(np.float32)
        gram = _kernel(_distances(self.points_, self.points_))
        gram.flat[:: len(rows) + 1] = 1 + self.alpha / weights
        targets = (indicators - np.average(indicators, axis=0, weights=weights)).astype(np.float32)
        factor = linalg.cho_factor(gram.T, overwrite_a=True, check_finite=False)
        self.dual_coef_ = linalg.cho_solve(factor, targets, check_finite=False)

    def _squared_gradients(self) -> Array:
        """By column, the squared slope of the scores over the training rows, as a share of the largest."""
        distances = _distances(self.points_, self.points_)
        distances[distances < SAME_POINT] = np.inf
        pulls = np.exp(-distances) / distances
        squares = np.zeros(len(self.scales_))
        for duals in self.dual_coef_.T[:, :, None]:
            slopes = pulls @ (duals * self.points_) - (pulls @ duals) * self.points_
            squares += np.square(slopes, dtype=np.float64).sum(axis=0)
        squares *= (self.scales_ / self.scales_.max()) ** 2
        return squares / squares.max() if squares.any() else np.ones(len(squares))

    def scores(self, features: Matrix) -> Array:
        # In double precision, or a row's score would depend on the rows beside it.
        points, duals = self.points_.astype(np.float64), self.dual_coef_.astype(np.float64)

        def score(rows: slice) -> Array:
            scores: Array = _kernel(_distances(self._points(features[rows]), points)) @ duals
            return scores

        tasks = spans(len(features), CELLS_PER_TASK // len(self.points_))
        return np.concatenate(imbcore.parallel_map(score, tasks))

    def _points(self, features: Array) -> Array:
        points: Array = np.clip((features - self.centre_) * self.scales_, -FARTHEST, FARTHEST)
        points[np.abs(points) < 1 / FARTHEST**2] = 0  # Their products would be subnormal, which is slow.
        return points


def _distances(points: Array, others: Array) -> Array:
    squares: Array = points @ (-2 * others).T
    squares += np.einsum("ij,ij->i", points, points)[:, None]
    squares += np.einsum("ij,ij->i", others, others)
    return np.sqrt(np.abs(squares, out=squares), out=squares)


def _kernel(distances: Array) -> Array:
    return np.exp(np.negative(distances, out=distances), out=distances)
