import numpy as np

import imbcore
from imbcore import Array, Dataset, Matrix, Rng, component, param
from imbcore.compute import spans
from imbcore.constraints import real
from imbcore_learners.base import ClassWeighted, probabilities_of, scikit_learn_fit
from imbcore_learners.outliers import clip_outliers

CELLS_PER_TASK = 1 << 17
FARTHEST = 1e300
"""In squared standard deviations. A row that is infinitely far from every class would have no probabilities."""


@component("naive-bayes")
class NaiveBayes(ClassWeighted):
    """Gaussian naive Bayes. `means_`, `variances_` and `priors_` have a line for each class code."""

    var_smoothing: float = param(1e-9, real(above=0), "The share of the largest variance that is added to each.")

    def learn(self, data: Dataset, rng: Rng) -> None:
        from sklearn.naive_bayes import GaussianNB

        weights, features = self.weights_of(data), clip_outliers(data.features)
        totals = np.bincount(data.y, weights)
        # Within each class, since scikit-learn ignores one whose weights add up to little.
        shares = None if data.weights is None else imbcore.share(weights, totals[data.y])
        origin = features[weights.argmax()]  # Around a real row, a constant column's variance is exactly 0.
        with scikit_learn_fit(self):
            model = GaussianNB(var_smoothing=0).fit(features - origin, data.y, shares)
        self.means_, self.priors_ = origin + model.theta_, totals / totals.sum()
        # scikit-learn's own smoothing would ignore weights, and leave identical rows with no variance.
        overall = self.priors_ @ (model.var_ + (model.theta_ - self.priors_ @ model.theta_) ** 2)
        self.variances_ = model.var_ + (self.var_smoothing * overall.max() or 1.0)

    def scores(self, features: Matrix) -> Array:
        with np.errstate(divide="ignore"):  # A class of weight zero is never predicted.
            offsets = np.log(self.priors_) - np.log(self.variances_).sum(axis=1) / 2

        def score(rows: slice) -> Array:
            classes = zip(self.means_, self.variances_, strict=True)
            with np.errstate(over="ignore"):
                distances = [(features[rows] - mean) ** 2 @ (1 / variance) for mean, variance in classes]
            return probabilities_of(offsets[:, None] - np.minimum(distances, FARTHEST) / 2).T

        tasks = spans(len(features), CELLS_PER_TASK // features.shape[1])
        return np.concatenate(imbcore.parallel_map(score, tasks))
