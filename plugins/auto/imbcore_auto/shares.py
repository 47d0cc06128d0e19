"""The part of a large table that a learner can afford."""

import numpy as np
from scipy import sparse

from imbcore import Array, Dataset, Rng
from imbcore_learners import clip_outliers


def fair_rows(y: Array, most: int, rng: Rng) -> Array:
    """About `most` random rows, in order. Only the largest classes lose rows, and down to one level."""
    if len(y) <= most:
        return np.arange(len(y))
    sizes = np.sort(np.bincount(y))
    smaller = np.cumsum(sizes) - sizes
    level = max(1, ((most - smaller) // np.arange(len(sizes), 0, -1)).max())
    kept = [rng.permutation(np.flatnonzero(y == code))[:level] for code in range(len(sizes))]
    return np.sort(np.concatenate(kept))


def telling_columns(data: Dataset, most: int) -> Array:
    """The columns, in order, of whose variance the classes explain the largest share."""
    weights = np.ones(len(data)) if data.weights is None else data.weights + 1e-300
    by_class = sparse.csr_array((weights / weights.sum(), (data.y, np.arange(len(data)))))
    features = clip_outliers(data.features)
    sums = by_class @ features
    sums = sums.toarray() if sparse.issparse(sums) else sums
    shares, means = by_class.sum(axis=1)[:, None], sums.sum(axis=0)
    variances = by_class.sum(axis=0) @ (features * features) - means**2
    explained = ((sums - shares * means) ** 2 / shares).sum(axis=0) / np.where(variances > 0, variances, np.inf)
    return np.sort(np.argsort(-explained, kind="stable")[:most])
