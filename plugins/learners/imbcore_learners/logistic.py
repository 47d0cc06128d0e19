from typing import ClassVar

import numpy as np
from scipy import optimize, sparse

import imbcore
from imbcore import Array, Dataset, Matrix, Rng, component, param
from imbcore.compute import one_blas_thread, spans
from imbcore.constraints import flag, real, whole
from imbcore_learners.base import ClassWeighted, n_logits, probabilities_of

CELLS_PER_TASK = 1 << 19


@component("logistic")
class Logistic(ClassWeighted):
    """Logistic regression with a ridge penalty, multinomial for more than two classes."""

    accepts_sparse: ClassVar[bool] = True

    C: float = param(1.0, real(above=0), "The inverse of the penalty.")
    max_iter: int = param(1000, whole(), "The most iterations.")
    tol: float = param(1e-4, real(above=0), "The largest slope of the mean loss at which to stop.")
    fit_intercept: bool = param(True, flag, "Whether to fit an intercept.")

    def learn(self, data: Dataset, rng: Rng) -> None:
        weights, width = self.weights_of(data), data.features.shape[1]
        shares, penalty = weights / weights.sum(), 1 / (self.C * weights.sum())
        blocks = [(data.features[rows], data.y[rows], shares[rows]) for rows in _tasks(data.features)]
        shape = n_logits(len(data.classes)), width + 1

        def objective(point: Array) -> tuple[float, Array]:
            planes = point.reshape(shape)
            losses, slopes = zip(*imbcore.parallel_map(lambda block: _log_loss(planes, *block), blocks), strict=True)
            slope = np.sum(slopes, axis=0)
            slope[:, :-1] += penalty * planes[:, :-1]
            slope[:, -1] *= self.fit_intercept
            return sum(losses) + penalty / 2 * np.square(planes[:, :-1]).sum(), slope.ravel()

        limits = {"maxiter": self.max_iter, "maxls": 50, "gtol": self.tol, "ftol": 64 * np.finfo(float).eps}
        with one_blas_thread():
            found = optimize.minimize(objective, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=limits)
        if not found.success:
            imbcore.notice(f"{self} stopped short of tol={self.tol:g}. Standardise the columns, or raise max_iter.")
        self.planes_: Array = found.x.reshape(shape)
        """For each logit, the columns' coefficients and then the intercept."""
        self.n_iter_ = np.array([found.nit])

    def scores(self, features: Matrix) -> Array:
        def score(rows: slice) -> Array:
            return probabilities_of(_logits(self.planes_, features[rows])).T

        return np.concatenate(imbcore.parallel_map(score, _tasks(features)))

    @property
    def coef_(self) -> Array:
        return self._planes_by_label()[:, :-1]

    @property
    def intercept_(self) -> Array:
        return self._planes_by_label()[:, -1]

    def _planes_by_label(self) -> Array:
        """As scikit-learn lays them out: a line for each of `classes_` or, of two, for the second."""
        if len(self.classes_) == 2:
            return self.planes_ if self.class_codes_[1] else -self.planes_
        planes: Array = self.planes_[self.class_codes_]
        return planes


def _tasks(features: Matrix) -> list[slice]:
    n_rows, width = features.shape
    if sparse.issparse(features):  # Each block has a gradient as long as a dense row.
        return spans(n_rows, max(CELLS_PER_TASK, 8 * width) * n_rows // (features.nnz + n_rows))
    return spans(n_rows, max(64, CELLS_PER_TASK // width))


def _logits(planes: Array, features: Matrix) -> Array:
    logits: Array = np.add(planes[:, :-1] @ features.T, planes[:, -1:], order="C")
    return logits


def _log_loss(planes: Array, features: Matrix, y: Array, shares: Array) -> tuple[float, Array]:
    """The weighted loss of some rows, and its slope in each entry of `planes`."""
    logits = _logits(planes, features)
    if len(planes) == 1:
        odds_against = np.exp(-np.abs(logits))
        losses = np.log1p(odds_against) + np.maximum(logits, 0) - logits * y
        errors = np.where(logits > 0, 1, odds_against) / (1 + odds_against) - y
    else:
        logits -= logits.max(axis=0)
        odds, is_own = np.exp(logits), y == np.arange(len(planes))[:, None]
        totals = odds.sum(axis=0, keepdims=True)
        losses, errors = np.log(totals) - (logits * is_own).sum(axis=0), odds / totals - is_own
    errors *= shares
    return losses[0] @ shares, np.column_stack([errors @ features, errors.sum(axis=1)])
