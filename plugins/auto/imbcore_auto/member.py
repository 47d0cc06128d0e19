"""A learner as `auto` uses it: on as much of the table as it can afford, in the form that suits it."""

from typing import Any, ClassVar

import numpy as np
from scipy import sparse

import imbcore
from imbcore import Array, Dataset, Learner, Matrix, Rng, component, param, part
from imbcore.components import as_learner
from imbcore.constraints import flag, none, whole
from imbcore_auto.shares import fair_rows, telling_columns
from imbcore_learners import clip_outliers

MOST_KNOTS = 256
FLAG_STEP = 1.5
"""How far apart the values of a two-valued column are put. Standardising would make a rare flag outweigh the rest."""
MOST_DENSE_COLUMNS = 2000
MOST_DENSE_CELLS = 1 << 25


@component()
class Member(Learner):
    """Another learner, fitted as `learner_`."""

    accepts_sparse: ClassVar[bool] = True

    learner: Any = part("learner", "logistic", "The learner.")
    max_rows: int | None = param(None, none | whole(), "The most rows to learn from.")
    evened: bool = param(False, flag, "Whether to pull each dense column halfway to its ranks.")

    @property
    def gives_probabilities(self) -> bool:
        return as_learner(getattr(self, "learner_", self.learner)).gives_probabilities

    @property
    def accepts_weights(self) -> bool:
        return as_learner(self.learner).accepts_weights

    @property
    def keeps_monotone(self) -> bool:
        return as_learner(self.learner).keeps_monotone

    def learn(self, data: Dataset, rng: Rng) -> None:
        base = as_learner(self.learner)
        if self.max_rows and len(data) > self.max_rows:
            data = data.take(fair_rows(data.y, self.max_rows, rng))
        is_sparse, width = sparse.issparse(data.features), data.features.shape[1]
        most = min(MOST_DENSE_COLUMNS, max(100, MOST_DENSE_CELLS // len(data)))
        # The directions of monotone columns go by the positions of all the features.
        is_too_wide = not base.accepts_sparse and width > most and not data.settings.monotone
        self.columns_ = telling_columns(data, most) if is_too_wide else None
        features = self._narrowed(data.features)
        if self.evened:
            features = clip_outliers(features)
        self.maps_ = [_even_map(column) for column in features.T] if self.evened and not is_sparse else []
        # Penalties are set for a mean weight of 1.
        view = data.with_weights(
            None if data.weights is None or not data.weights.any() else data.weights / data.weights.mean()
        )
        view = view.with_features(self._evened(features))
        if data.held_out and not self.evened:
            view = view.replace(held_out=data.held_out.with_features(self._narrowed(data.held_out.features)))
        self.learner_ = imbcore.train(base, view, rng)

    def scores(self, features: Matrix) -> Array:
        return self.learner_.classify(self._evened(self._narrowed(features))).scores

    def _narrowed(self, features: Matrix) -> Matrix:
        return features if self.columns_ is None else features[:, self.columns_]

    def _evened(self, features: Matrix) -> Matrix:
        if not self.maps_:
            return features
        columns = (features.toarray() if sparse.issparse(features) else features).T
        return np.column_stack([np.interp(column, *knots) for column, knots in zip(columns, self.maps_, strict=True)])


def _even_map(column: Array) -> Array:
    """Values, and under them what they become: the standardised sum of their ranks and their damped z-scores."""
    values, counts = np.unique(column, return_counts=True)
    shares = counts / len(column)
    if len(values) <= 2:
        return np.array([values, FLAG_STEP * np.arange(len(values))])
    ranks = np.cumsum(shares) - shares / 2
    evened = np.sqrt(12) * ranks + 2 * np.arcsinh(_standardised(values, shares) / 2)
    knots = np.unique(np.searchsorted(evened, np.linspace(evened[0], evened[-1], MOST_KNOTS)))
    return np.array([values, _standardised(evened, shares)])[:, knots]


def _standardised(values: Array, shares: Array) -> Array:
    gaps = values - shares @ values
    gaps /= np.abs(gaps).max()
    standardised: Array = gaps / np.sqrt(shares @ gaps**2)
    return standardised
