from collections.abc import Mapping
from typing import Any, ClassVar

import attrs
import numpy as np

from imbcore import Array, Dataset, Matrix, Rng, component, param
from imbcore.components import unlike_repeated_rows
from imbcore.compute import one_blas_thread
from imbcore.constraints import none, real, whole
from imbcore_learners.base import ClassWeighted, n_logits, probabilities_of
from imbcore_learners.ensemble import TreeEnsemble, TreeNodes


@component("boosting")
class Boosting(ClassWeighted):
    """Histogram gradient boosting. Each round adds a tree to `trees_`, or one for each of more than two classes.

    It never stops early, which would mean validating on resampled rows.
    """

    citation: ClassVar[str] = (
        "G. Ke and others, LightGBM: A Highly Efficient Gradient Boosting Decision Tree, NeurIPS, 2017."
    )
    stored_records: ClassVar[Mapping[str, type]] = {"trees": TreeEnsemble}
    state_version: ClassVar[int] = 2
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
        from imbcore_learners.boosting_grower import TreeGrower  # It loads numba.

        weights = self.weights_of(data)
        rows = slice(None) if weights.all() else np.flatnonzero(weights)
        features, y, weights = data.features[rows], data.y[rows], weights[rows]
        n_classes = len(data.classes)
        priors = np.log(np.maximum(np.bincount(y, weights, n_classes) / weights.sum(), 1e-15))
        n_outputs = n_logits(n_classes)
        baseline = (priors - priors[0])[-n_outputs:]
        logits = np.repeat(baseline[:, None], len(y), axis=1)
        is_own = y == np.arange(n_classes)[-n_outputs:, None]
        grower = TreeGrower(self, features, weights, rng)
        trees: list[TreeNodes] = []
        with one_blas_thread():
            for _ in range(self.max_iter):
                probabilities = probabilities_of(logits)[-n_outputs:]
                for output in range(n_outputs):
                    trees.append(grower.grow(logits[output], probabilities[output], is_own[output]))
        self.trees_ = TreeEnsemble.of(trees, baseline, is_single_precision=False)
        self.n_iter_ = self.max_iter

    def scores(self, features: Matrix) -> Array:
        logits = np.ascontiguousarray(self.trees_.outputs(features).T)
        return np.ascontiguousarray(probabilities_of(logits).T)

    @classmethod
    def upgrade_state(cls, state: dict[str, Any], version: int) -> dict[str, Any]:
        """Version 1 kept the baseline beside the trees."""
        if "trees_" not in state:  # It is not fitted.
            return state
        state = dict(state)
        state["trees_"] = attrs.evolve(state["trees_"], baseline=state.pop("start_"), is_single_precision=False)
        return state
