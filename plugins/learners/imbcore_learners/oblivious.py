from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

import imbcore
from imbcore import Array, Dataset, Matrix, Rng, component, param
from imbcore.components import unlike_repeated_rows
from imbcore.constraints import none, one_of, real, whole
from imbcore_learners.base import in_single_precision
from imbcore_learners.ensemble import TreeEnsemble


@component("oblivious-boosting")
class ObliviousBoosting(imbcore.Learner):
    """Gradient boosting of oblivious trees, in which all nodes of a level share one split, the best of a random few.

    The outputs of `trees_` are logits: one for two classes, and otherwise one for each class code.
    """

    stored_records: ClassVar[Mapping[str, type]] = {"trees": TreeEnsemble}
    state_version: ClassVar[int] = 2
    check_params: ClassVar[Mapping[str, Any]] = {"n_estimators": 30, "learning_rate": 0.3, "depth": 3}
    exemptions: ClassVar[Mapping[str, str]] = unlike_repeated_rows("Thresholds are drawn between random rows.")

    n_estimators: int = param(500, whole(), "The number of trees.")
    depth: int = param(6, one_of(*range(1, 13)), "The number of levels in each tree.")
    learning_rate: float = param(0.04, real(above=0), "How much of each tree is added.")
    l2_regularization: float = param(3.0, real(above=0), "The penalty on leaf values.")
    n_tries: int | None = param(None, none | whole(), "The splits tried at each level. None: 12 to 64, by the columns.")

    @property
    def keeps_monotone(self) -> bool:
        return True

    def learn(self, data: Dataset, rng: Rng) -> None:
        from imbcore_learners import oblivious_kernels as kernels  # It loads numba.
        from imbcore_learners.binning import bin_columns

        binned = bin_columns(in_single_precision(data.features), rng)
        weights = data.row_weights / (data.row_weights.mean() or 1)
        priors = np.log(np.bincount(data.y, weights) + 0.5)
        baseline = priors[1:] - priors[0] if len(priors) == 2 else priors
        n_tries = self.n_tries or min(64, max(12, len(binned.bins) // 3))
        settings = kernels.Settings(int(n_tries), float(self.learning_rate), float(self.l2_regularization))
        n_trees, depth = int(self.n_estimators), int(self.depth)
        trees = kernels.Trees(
            columns=np.zeros((n_trees, depth), np.intp),
            last_left_bins=np.zeros((n_trees, depth), np.uint8),
            values=np.zeros((n_trees, 2 ** (depth + 1) - 1, len(baseline)), np.float32),
        )
        logits = np.repeat(baseline[:, None], len(data), axis=1)
        counter = rng.integers(2**64, size=1, dtype=np.uint64)
        directions = data.directions if data.settings.monotone else np.zeros(len(binned.bins), np.int8)
        kernels.boost(
            binned.bins, binned.n_bins, directions, data.y.astype(np.intp), weights, logits, settings, counter, trees
        )
        thresholds = _rounded_down(binned.edges[trees.columns, trees.last_left_bins])
        self.trees_ = TreeEnsemble.of_oblivious(trees.columns, thresholds, trees.values, baseline)

    def scores(self, features: Matrix) -> Array:
        return self.scores_of_outputs(self.trees_.outputs(features))

    def scores_of_outputs(self, outputs: Array) -> Array:
        return imbcore.from_margin(outputs[:, 0] / 2) if outputs.shape[1] == 1 else outputs

    @classmethod
    def upgrade_state(cls, state: dict[str, Any], version: int) -> dict[str, Any]:
        """Version 1 had arrays of its own, and values only for leaves. An inner node gets the mean of its children."""
        if "steps_" not in state:  # It is not fitted.
            return state
        state = dict(state)
        levels = [state.pop("steps_").swapaxes(1, 2)]
        while levels[0].shape[1] > 1:
            levels.insert(0, (levels[0][:, 0::2] + levels[0][:, 1::2]) / 2)
        columns, thresholds, baseline = state.pop("columns_"), state.pop("cuts_"), state.pop("start_")
        return state | {"trees_": TreeEnsemble.of_oblivious(columns, thresholds, np.hstack(levels), baseline)}


def _rounded_down(edges: Array) -> Array:
    """To single precision. Rounding up could reach the first value of the next bin."""
    nearest: Array = in_single_precision(np.minimum(edges, np.finfo(np.float32).max))
    return np.nextafter(nearest, -np.inf, out=nearest, where=nearest > edges)
