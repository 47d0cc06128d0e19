import numpy as np

import imbcore
from imbcore import Array, Dataset, Matrix, Rng, component, param
from imbcore.compute import one_blas_thread, spans
from imbcore.constraints import real
from imbcore_learners.base import ClassWeighted, probabilities_of

CELLS_PER_TASK = 1 << 17


@component("naive-bayes")
class NaiveBayes(ClassWeighted):
    """Gaussian naive Bayes. `means_`, `variances_` and `priors_` have a line for each class code."""

    var_smoothing: float = param(1e-9, real(above=0), "The share of the largest variance that is added to each.")

    def learn(self, data: Dataset, rng: Rng) -> None:
        weights = self.weights_of(data)

        def moments(code: int) -> tuple[Array, Array]:
            rows = data.rows_of(code)
            gaps, shares = data.features.take(rows, axis=0), imbcore.share(weights[rows], weights[rows].sum())
            gaps -= (origin := gaps[shares.argmax()].copy())  # So that a constant column's mean is exactly its value.
            gaps -= (shift := shares @ gaps)
            return origin + shift, shares @ np.square(gaps, out=gaps)

        with one_blas_thread():
            self.means_, variances = np.array([moments(code) for code in range(len(data.classes))]).swapaxes(0, 1)
            self.priors_ = np.bincount(data.y, weights) / weights.sum()
            apart = self.means_ - self.means_[self.priors_.argmax()]
            overall = self.priors_ @ (variances + (apart - self.priors_ @ apart) ** 2)
        self.variances_ = variances + (self.var_smoothing * overall.max() or 1.0)

    def scores(self, features: Matrix) -> Array:
        with np.errstate(divide="ignore"):  # A class of weight zero is never predicted.
            offsets = np.log(self.priors_) - np.log(self.variances_).sum(axis=1) / 2

        def score(rows: slice) -> Array:
            classes = zip(self.means_, self.variances_, offsets, strict=True)
            logits = [offset - (features[rows] - mean) ** 2 @ (0.5 / variance) for mean, variance, offset in classes]
            return probabilities_of(np.array(logits)).T

        tasks = spans(len(features), CELLS_PER_TASK // features.shape[1])
        return np.concatenate(imbcore.parallel_map(score, tasks))
