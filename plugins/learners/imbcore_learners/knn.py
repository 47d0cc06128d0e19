from typing import ClassVar

import numpy as np

from imbcore import Array, Dataset, Matrix, Rng, Unweighted, component, param
from imbcore.compute import Space
from imbcore.constraints import one_of, whole
from imbcore_learners.base import Probabilistic


@component("knn")
class KNN(Unweighted, Probabilistic):
    """The vote of the nearest training rows."""

    accepts_sparse: ClassVar[bool] = True

    n_neighbors: int = param(5, whole(), "The number of rows that vote.")
    weights: str = param("uniform", one_of("uniform", "distance"), "Equal votes, or votes by inverse distance.")

    def learn(self, data: Dataset, rng: Rng) -> None:
        self.points_, self.codes_ = data.features.copy(), data.y

    def scores(self, features: Matrix) -> Array:
        rows, distances = Space(self.points_).nearest_to(features, np.arange(len(self.codes_)), self.n_neighbors)
        strengths = np.ones(rows.shape)
        if self.weights == "distance":
            is_exact = distances == 0
            strengths = np.where(is_exact[:, :1], is_exact, 1 / np.where(is_exact, 1, distances))
        votes = np.zeros((len(rows), len(self.classes_)))
        np.add.at(votes, (np.arange(len(rows))[:, None], self.codes_[rows]), strengths)
        shares: Array = votes / votes.sum(axis=1, keepdims=True)
        return shares
