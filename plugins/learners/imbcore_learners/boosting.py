from collections.abc import Mapping
from typing import Any, ClassVar

import attrs
import numpy as np

from imbcore import Array, Dataset, Matrix, Rng, component, param
from imbcore.components import unlike_repeated_rows
from imbcore.compute import one_blas_thread, spans
from imbcore.constraints import none, real, whole
from imbcore_learners.base import ClassWeighted, n_logits, probabilities_of
from imbcore_learners.early_stopping import EarlyStopping, with_held_out
from imbcore_learners.ensemble import TreeEnsemble, TreeNodes

ROUNDS_PER_BATCH = 10
"""So many rounds share a sample of the rows, and are judged together."""


@component("boosting")
class Boosting(ClassWeighted):
    """Histogram gradient boosting. Each round adds a tree to `trees_`, or one for each of more than two classes.

    `n_iter_` is the number of rounds that were kept.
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
    subsample: float = param(
        1.0, real(above=0, at_most=1), "The share of rows that a tree grows on. Rows that are hard to fit come first."
    )
    n_iter_no_change: int | None = param(
        None, none | whole(), "Stop after so many rounds that hardly lower the log loss of real, held-out rows."
    )

    @property
    def keeps_monotone(self) -> bool:
        return True

    def learn(self, data: Dataset, rng: Rng) -> None:
        from imbcore_learners.binning import bin_columns  # These load numba.
        from imbcore_learners.boosting_grower import TreeGrower

        data = with_held_out(data, rng) if self.n_iter_no_change else data
        weights = self.weights_of(data)
        rows = slice(None) if weights.all() else np.flatnonzero(weights)
        features, y, weights = data.features[rows], data.y[rows], weights[rows]
        n_classes = len(data.classes)
        shares = np.bincount(y, weights, n_classes) / weights.sum()
        priors, n_outputs = np.log(np.maximum(shares, 1e-15)), n_logits(n_classes)
        baseline = (priors - priors[0])[-n_outputs:]
        logits = np.repeat(baseline[:, None], len(y), axis=1)
        is_own = y == np.arange(n_classes)[-n_outputs:, None]
        stopping = EarlyStopping(data.held_out, baseline, shares) if self.n_iter_no_change and data.held_out else None
        binned = bin_columns(features, rng)
        directions = data.directions if data.settings.monotone else np.zeros(features.shape[1], np.int8)
        grower = TreeGrower(self, binned, weights, directions, rng) if self.subsample == 1 else None
        trees: list[TreeNodes] = []
        with one_blas_thread():
            for batch in spans(self.max_iter, ROUNDS_PER_BATCH):
                if grower:
                    grown = grower.grow_rounds(batch.stop - batch.start, logits, is_own)
                else:
                    sample, factors = _hard_rows(logits, y, weights, self.subsample, rng)
                    of_sample = TreeGrower(self, binned.take(sample), weights[sample] * factors, directions, rng)
                    grown = of_sample.grow_rounds(
                        batch.stop - batch.start, logits.take(sample, 1), is_own.take(sample, 1)
                    )
                    logits += _outputs(grown, features, n_outputs)
                trees += grown
                if stopping:
                    stopping.add(_outputs(grown, stopping.features, n_outputs), batch.stop)
                    if batch.stop - stopping.round_of_progress >= (self.n_iter_no_change or 0):
                        break
        self.n_iter_ = stopping.best_round if stopping else self.max_iter
        self.trees_ = TreeEnsemble.of(trees[: self.n_iter_ * n_outputs], baseline, is_single_precision=False)

    def scores(self, features: Matrix) -> Array:
        return self.scores_of_outputs(self.trees_.outputs(features))

    def scores_of_outputs(self, outputs: Array) -> Array:
        return np.ascontiguousarray(probabilities_of(np.ascontiguousarray(outputs.T)).T)

    @classmethod
    def upgrade_state(cls, state: dict[str, Any], version: int) -> dict[str, Any]:
        """Version 1 kept the baseline beside the trees."""
        if "trees_" not in state:  # It is not fitted.
            return state
        state = dict(state)
        state["trees_"] = attrs.evolve(state["trees_"], baseline=state.pop("start_"), is_single_precision=False)
        return state


def _outputs(trees: list[TreeNodes], features: Matrix, n_outputs: int) -> Array:
    """What some trees add to the logits."""
    return TreeEnsemble.of(trees, np.zeros(n_outputs), is_single_precision=False).outputs(features).T


def _hard_rows(logits: Array, y: Array, weights: Array, share: float, rng: Rng) -> tuple[Array, Array]:
    """A sample by the size of the rows' errors, and the factors for their weights that keep sums unbiased."""
    errors = 1 - probabilities_of(logits)[y, np.arange(len(y))]
    sizes, wanted = weights * np.sqrt(errors + 1e-6), max(1.0, share * len(y))
    scale = wanted / sizes.sum()
    for _ in range(3):  # What the rows that are sure to be drawn cannot use goes to the others.
        scale *= wanted / np.minimum(scale * sizes, 1).sum()
    chances = np.minimum(scale * sizes, 1)
    chances[chances.argmax()] = 1
    rows = np.flatnonzero(rng.random(len(y)) < chances)
    return rows, 1 / chances[rows]
