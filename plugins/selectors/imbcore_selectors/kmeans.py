"""k-means, in which each round is one neighbour search."""

import functools
from collections.abc import Callable

import numpy as np
from scipy import sparse

from imbcore import Array, Matrix, Rng
from imbcore.compute import Space, one_blas_thread

MOST_ROUNDS = 300
SETTLED = 1e-3
"""Lloyd's rounds stop when one lowers the sum of squares by less than this share."""
FEW_PAIRS = 1 << 17
"""Up to this many points times clusters, one matrix product is quicker than setting up a search."""

Nearest = Callable[[Matrix], tuple[Array, Array]]
"""From centres to each point's nearest one, and the squared distance to it."""


def find_centres(points: Matrix, n_clusters: int, rng: Rng) -> Matrix:
    """The centres of a k-means clustering."""
    if sparse.issparse(points) or len(points) * n_clusters > FEW_PAIRS:
        return _lloyd(points, n_clusters, functools.partial(nearest_centres, points), rng)
    origin = points.mean(axis=0)
    centred = points - origin
    nearest = functools.partial(_by_product, centred, np.vecdot(centred, centred))
    with one_blas_thread():
        return origin + _lloyd(centred, n_clusters, nearest, rng)


def nearest_centres(points: Matrix, centres: Matrix) -> tuple[Array, Array]:
    """Each point's cluster, and its squared distance to that centre."""
    found = Space(centres).nearest_to(points, np.arange(centres.shape[0]), 1)
    return found.rows[:, 0], found.distances[:, 0] ** 2


def none_empty(clusters: Array, squares: Array, n_clusters: int) -> Array:
    """A cluster that has no point takes the farthest one that another can spare."""
    sizes = np.bincount(clusters, minlength=n_clusters)
    if sizes.all():
        return clusters
    empty, spare = np.flatnonzero(sizes == 0), np.setdiff1d(np.arange(len(clusters)), most_central(clusters, squares))
    filled = clusters.copy()
    filled[spare[np.argsort(-squares[spare], kind="stable")[: len(empty)]]] = empty
    return filled


def most_central(clusters: Array, squares: Array) -> Array:
    """The member of each cluster that is nearest to its centre."""
    order = np.lexsort((squares, clusters))
    members: Array = order[np.diff(clusters[order], prepend=-1) > 0]
    return members


def _lloyd(points: Matrix, n_clusters: int, nearest: Nearest, rng: Rng) -> Matrix:
    centres, before = points[_spread_seeds(points, n_clusters, nearest, rng)], np.inf
    for _ in range(MOST_ROUNDS):
        clusters, squares = nearest(centres)
        centres = _means(points, none_empty(clusters, squares, n_clusters), n_clusters)
        if squares.sum() >= (1 - SETTLED) * before:
            break
        before = squares.sum()
    return centres


def _spread_seeds(points: Matrix, count: int, nearest: Nearest, rng: Rng) -> Array:
    """As in k-means++, points are drawn by their squared distance to the seeds so far, but many at a time."""
    seeds = latest = rng.integers(points.shape[0], size=1)
    squares = np.full(points.shape[0], np.inf)
    while len(seeds) < count:
        squares = np.minimum(squares, nearest(points[latest])[1])
        size = min(-(-len(seeds) // 2), count - len(seeds))
        latest = np.sort(np.argpartition(-squares / rng.exponential(size=len(squares)), size)[:size])
        seeds = np.concatenate([seeds, latest])
    return seeds


def _by_product(points: Array, norms: Array, centres: Array) -> tuple[Array, Array]:
    excess = points @ (-2 * centres.T)
    excess += np.vecdot(centres, centres)
    clusters = excess.argmin(axis=1)
    return clusters, np.maximum(norms + excess[np.arange(len(points)), clusters], 0)


def _means(points: Matrix, clusters: Array, n_clusters: int) -> Matrix:
    shares = 1.0 / np.bincount(clusters)[clusters]
    means = sparse.csc_array((shares, clusters, np.arange(len(clusters) + 1)), (n_clusters, len(clusters))) @ points
    return means.tocsr() if sparse.issparse(means) else means
