from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

import imbcore
from imbcore import Array, Dataset, Matrix, Rng, component, param
from imbcore.components import unlike_repeated_rows
from imbcore.compute import spans
from imbcore.constraints import none, one_of, real, whole

ROWS_PER_TASK = 1 << 12
LARGEST = 1e38


@component("oblivious-boosting")
class ObliviousBoosting(imbcore.Learner):
    """Gradient boosting of oblivious trees, in which all nodes of a level share one cut, the best of a random few.

    In tree t, level l asks whether column `columns_[t, l]` exceeds `cuts_[t, l]`. The answers are the bits of a leaf.
    """

    check_params: ClassVar[Mapping[str, Any]] = {"n_estimators": 30, "learning_rate": 0.3, "depth": 3}
    exemptions: ClassVar[Mapping[str, str]] = unlike_repeated_rows("Cuts are drawn between random rows.")

    n_estimators: int = param(500, whole(), "The number of trees.")
    depth: int = param(6, one_of(*range(1, 13)), "The number of levels in each tree.")
    learning_rate: float = param(0.04, real(above=0), "How much of each tree is added.")
    l2_regularization: float = param(3.0, real(above=0), "The penalty on leaf values.")
    n_tries: int | None = param(None, none | whole(), "The cuts tried at each level. None: 12 to 64, by the columns.")

    def learn(self, data: Dataset, rng: Rng) -> None:
        from imbcore_auto import oblivious_kernels

        by_column = _by_column(data.features)
        weights = np.ones(len(data)) if data.weights is None else data.weights / (data.weights.mean() or 1)
        priors = np.log(np.bincount(data.y, weights) + 0.5)
        self.start_ = priors[1:] - priors[0] if len(priors) == 2 else priors
        shape = self.n_estimators, int(self.depth)
        self.columns_, self.cuts_ = np.zeros(shape, np.intp), np.zeros(shape, np.float32)
        self.steps_ = np.zeros((self.n_estimators, len(self.start_), 2 ** shape[1]), np.float32)
        # A cut at a column's largest value would part nothing, so it moves down to the next one.
        tops = by_column.max(axis=1, keepdims=True)
        highest_cuts = tops[:, 0] / 2 + by_column.max(axis=1, where=by_column < tops, initial=-LARGEST) / 2
        highest_cuts = np.minimum(highest_cuts, np.nextafter(tops[:, 0], -LARGEST))
        n_tries = self.n_tries or min(64, max(12, len(by_column) // 3))
        settings = int(n_tries), float(self.learning_rate), float(self.l2_regularization), int(rng.integers(2**31))
        rows = by_column, highest_cuts, data.y.astype(np.intp), weights, self._starts(len(data))
        oblivious_kernels.grow(*rows, settings, self.columns_, self.cuts_, self.steps_)

    def scores(self, features: Matrix) -> Array:
        from imbcore_auto import oblivious_kernels

        def logits_of(rows: slice) -> Array:
            logits = self._starts(rows.stop - rows.start)
            oblivious_kernels.descend(_by_column(features[rows]), self.columns_, self.cuts_, self.steps_, logits)
            return logits.T

        logits = np.concatenate(imbcore.parallel_map(logits_of, spans(len(features), ROWS_PER_TASK)))
        return imbcore.from_margin(logits[:, 0] / 2) if len(self.start_) == 1 else logits

    def _starts(self, n_rows: int) -> Array:
        return np.repeat(self.start_[:, None], n_rows, axis=1)


def _by_column(features: Array) -> Array:
    return np.ascontiguousarray(np.clip(features, -LARGEST, LARGEST).T, np.float32)
