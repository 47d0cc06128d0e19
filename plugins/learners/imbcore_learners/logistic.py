from typing import ClassVar

import numpy as np
from scipy import sparse

import imbcore
from imbcore import Array, Dataset, Matrix, Rng, component, param
from imbcore.compute import one_blas_thread, spans
from imbcore.constraints import flag, real, whole
from imbcore_learners.base import ClassWeighted, probabilities_of, scikit_learn_fit
from imbcore_learners.bounded_logistic import fit_with_signs
from imbcore_learners.outliers import clip_outliers

CELLS_PER_TASK = 1 << 19
SAMPLED_ROWS = 200
UNSCALED_SIZE = 5.0
"""A column whose values have a larger mean size was not standardised."""


@component("logistic")
class Logistic(ClassWeighted):
    """Logistic regression with a ridge penalty, multinomial for more than two classes. scikit-learn fits it."""

    accepts_sparse: ClassVar[bool] = True

    C: float = param(1.0, real(above=0), "The inverse of the penalty.")
    max_iter: int = param(1000, whole(), "The most iterations.")
    tol: float = param(1e-4, real(above=0), "The largest slope of the mean loss at which to stop.")
    fit_intercept: bool = param(True, flag, "Whether to fit an intercept.")

    @property
    def keeps_monotone(self) -> bool:
        return True

    def learn(self, data: Dataset, rng: Rng) -> None:
        from sklearn.linear_model import LogisticRegression

        features = clip_outliers(data.features)
        if data.settings.monotone:
            with one_blas_thread():
                plane = fit_with_signs(
                    features, data.y, self.weights_of(data), data.directions, self.C, self.fit_intercept
                )
            self.planes_: Array = plane[None]
            return
        model = LogisticRegression(
            C=self.C,
            max_iter=self.max_iter,
            tol=self.tol,
            fit_intercept=self.fit_intercept,
            solver=_solver_for(features),
        )
        with scikit_learn_fit(self):
            model.fit(features, data.y, self.weights_if_any(data))
        self.planes_ = np.column_stack([model.coef_, model.intercept_])
        """For each logit, the columns' coefficients and then the intercept."""
        self.n_iter_ = model.n_iter_

    def scores(self, features: Matrix) -> Array:
        def score(rows: slice) -> Array:
            logits = np.add(self.planes_[:, :-1] @ features[rows].T, self.planes_[:, -1:], order="C")
            return probabilities_of(logits).T

        return np.concatenate(imbcore.parallel_map(score, _tasks(features)))

    def terms(self, features: Matrix) -> Array:
        """By row, feature and logit, what each feature adds."""
        dense = features.toarray() if sparse.issparse(features) else features
        terms: Array = dense[:, :, None] * self.planes_[:, :-1].T
        return terms

    def outputs(self, features: Matrix) -> Array:
        """The logits."""
        logits: Array = features @ self.planes_[:, :-1].T + self.planes_[:, -1]
        return logits

    def scores_of_outputs(self, outputs: Array) -> Array:
        return probabilities_of(outputs.T).T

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


def _solver_for(features: Matrix) -> str:
    """L-BFGS is quickest on standardised columns, but on others it often fails to converge.

    Newton-Cholesky would be quicker on those, but it steers by filters of warnings, which threads share.
    """
    sample = features[:: max(1, features.shape[0] // SAMPLED_ROWS)]
    return "newton-cg" if abs(sample).mean(axis=0).max() > UNSCALED_SIZE else "lbfgs"


def _tasks(features: Matrix) -> list[slice]:
    n_rows, width = features.shape
    if sparse.issparse(features):
        return spans(n_rows, CELLS_PER_TASK * n_rows // (features.nnz + n_rows))
    return spans(n_rows, max(64, CELLS_PER_TASK // width))
