from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from imbcore import Array, Dataset, Matrix, Rng, component, param
from imbcore.components import unlike_repeated_rows
from imbcore.compute import one_blas_thread
from imbcore.constraints import none, real, whole
from imbcore_learners.base import ClassWeighted, n_logits, probabilities_of
from imbcore_learners.grove import Grove


@component("boosting")
class Boosting(ClassWeighted):
    """Histogram gradient boosting. Each round adds a tree to `trees_`, or one for each of more than two classes.

    It never stops early, which would mean validating on resampled rows.
    """

    citation: ClassVar[str] = (
        "G. Ke and others, LightGBM: A Highly Efficient Gradient Boosting Decision Tree, NeurIPS, 2017."
    )
    stored_records: ClassVar[Mapping[str, type]] = {"trees": Grove}
    check_params: ClassVar[Mapping[str, Any]] = {"max_iter": 10, "min_samples_leaf": 5}
    exemptions: ClassVar[Mapping[str, str]] = unlike_repeated_rows("A leaf's least size counts rows.")

    learning_rate: float = param(0.1, real(above=0), "How much of each tree is added.")
    max_iter: int = param(100, whole(), "The number of rounds.")
    max_depth: int | None = param(None, none | whole(), "The greatest depth of a tree.")
    max_leaf_nodes: int | None = param(31, none | whole(2), "The most leaves in a tree.")
    min_samples_leaf: int = param(20, whole(), "The fewest rows in a leaf.")
    l2_regularization: float = param(0.0, real(at_least=0), "The penalty on leaf values.")
    max_features: float = param(1.0, real(above=0, at_most=1), "The share of columns tried at each split.")

    def learn(self, data: Dataset, rng: Rng) -> None:
        from imbcore_learners.boosted_trees import Grower  # It loads numba.

        weights = self.weights_of(data)
        rows = slice(None) if weights.all() else np.flatnonzero(weights)
        features, y, weights = data.features[rows], data.y[rows], weights[rows]
        n_classes = len(data.classes)
        priors = np.log(np.maximum(np.bincount(y, weights, n_classes) / weights.sum(), 1e-15))
        self.start_ = (priors - priors[0])[-n_logits(n_classes) :]
        grower, logits = Grower(self, features, weights, rng), np.repeat(self.start_[:, None], len(y), axis=1)
        is_own, trees = y == np.arange(n_classes)[-len(logits) :, None], list[Grove]()
        with one_blas_thread():
            for _ in range(self.max_iter):
                trees += map(grower.tree, logits, probabilities_of(logits)[-len(logits) :], is_own)
        self.trees_, self.n_iter_ = Grove.joined(trees), self.max_iter

    def scores(self, features: Matrix) -> Array:
        sums = self.trees_.sums(features, len(self.start_))
        return np.ascontiguousarray(probabilities_of(np.add(sums.T, self.start_[:, None], order="C")).T)
