from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from scipy import sparse

import imbcore
from imbcore import Array, Dataset, Matrix, Rng, component, constraints, param
from imbcore.components import unlike_repeated_rows
from imbcore.compute import Space, spans
from imbcore_smmo.weighting import inverse_shares

CELLS_PER_BATCH = 1 << 17


@component("lwlr")
class LWLR(imbcore.Learner):
    """Locally weighted linear regression: for each query, a plane through its nearest rows' 0/1 class targets."""

    accepts_sparse: ClassVar[bool] = True
    exemptions: ClassVar[Mapping[str, str]] = unlike_repeated_rows(
        "A repeated row takes up several of the n_neighbors places, and a weighted one takes one."
    )

    n_neighbors: int = param(30, constraints.whole(), "The rows that a plane is fitted to.")
    alpha: float = param(
        0.01, constraints.real(at_least=1e-9), "The ridge on the slopes, relative to the neighbours' squared distance."
    )

    def learn(self, data: Dataset, rng: Rng) -> None:
        weights = data.row_weights
        rows = np.flatnonzero(weights)
        self.points_, self.codes_, self.weights_ = data.features[rows], data.y[rows], weights[rows]

    def scores(self, features: Matrix) -> Array:
        """Each class's plane at the query. They sum to 1, but may lie outside 0 to 1."""
        space, targets = Space(self.points_), np.eye(len(self.classes_))
        neighbours, distances = space.nearest_to(features, np.arange(len(self.codes_)), self.n_neighbors)
        codes = self.codes_[neighbours]
        scores: Array = targets[codes[:, 0]]
        mixed = np.flatnonzero((codes != codes[:, :1]).any(axis=1))  # Among one class the planes are flat.

        def fit_planes(batch: slice) -> None:
            queries = mixed[batch]
            rows = neighbours[queries]
            gaps = _dense(self.points_[rows.ravel()]).reshape(*rows.shape, -1) - _dense(features[queries])[:, None]
            shares = inverse_shares(distances[queries], 2, self.weights_[rows])
            ridges = self.alpha * np.vecdot(shares, distances[queries] ** 2)
            scores[queries] = np.einsum("qn,qnc->qc", _influences(gaps, shares, ridges), targets[codes[queries]])

        cells = neighbours.shape[1] * features.shape[1]
        imbcore.parallel_map(fit_planes, spans(len(mixed), CELLS_PER_BATCH // cells))
        return scores


def _influences(gaps: Array, shares: Array, ridges: Array) -> Array:
    """The factor on each neighbour's target in the plane's value at the query, from which `gaps` are measured.

    The factors serve every class, so a query costs one system, over its columns or its neighbours if they are fewer.
    """
    centres = (shares[:, None] @ gaps).transpose(0, 2, 1)
    roots = np.sqrt(shares)[:, :, None]
    design = roots * (gaps - centres.transpose(0, 2, 1))
    transposed = design.transpose(0, 2, 1)
    # A query that equals a training row has no ridge and no design, and any ridge gives it those rows' mean.
    penalty = np.where(ridges > 0, ridges, 1.0)[:, None, None] * np.eye(min(gaps.shape[1:]))
    if gaps.shape[2] <= gaps.shape[1]:
        tilts = design @ np.linalg.solve(transposed @ design + penalty, centres)
    else:
        tilts = np.linalg.solve(design @ transposed + penalty, design @ centres)
    influences: Array = shares - (roots * tilts)[:, :, 0]
    return influences


def _dense(points: Matrix) -> Array:
    return np.asarray(points.toarray() if sparse.issparse(points) else points)
