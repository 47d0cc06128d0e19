from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from scipy import sparse

import imbcore
from imbcore import Array, Dataset, Matrix, Rng, Selection, Selector, component, constraints, param
from imbcore.compute import spans
from imbcore_selectors import kmeans

SAMPLE_PER_CLUSTER, SMALLEST_SAMPLE = 256, 4096
SPREAD_SAMPLE = 512
"""The mean distance within a larger cluster is taken over this many of its rows."""
AUTO = constraints.one_of("auto")


@component("cluster")
class Cluster(Selector):
    """Cluster all rows with k-means, and give the sparser clusters of a class the larger quotas.

    A class grows only in the clusters where it is at home. A class that shrinks stays in all of its clusters.
    """

    citation: ClassVar[str] = (
        "G. Douzas, F. Bacao, F. Last, Improving Imbalanced Learning Through a Heuristic Oversampling Method Based on "
        "k-means and SMOTE, Information Sciences, 2018."
    )

    n_clusters: int = param(8, constraints.whole(), "The number of clusters.")
    cluster_balance_threshold: float | str = param(
        "auto",
        AUTO | constraints.real(at_least=0, at_most=1),
        "The share of a cluster that a class needs. auto: to grow, half, or else its share of all rows; to shrink, 0.",
    )
    density_exponent: float | str = param(
        "auto",
        AUTO | constraints.real(at_least=0),
        "The power of a cluster's mean distance in its quota. auto: to grow, it rises with the rows; to shrink, 1.",
    )
    min_cluster_size: int = param(3, constraints.whole(), "The rows that a class needs in a cluster to grow there.")

    def select(self, data: Dataset, targets: Mapping[int, int], rng: Rng) -> Selection:
        clusters = _clusters(data, self.n_clusters, rng)
        sizes, weights = np.bincount(clusters), np.zeros(len(data))
        for code, target in targets.items():
            rows, grows = data.rows_of(code), target > data.counts[code]
            counts = np.bincount(clusters[rows], minlength=len(sizes))
            chosen = self._filtered(counts, sizes, grows)
            if len(chosen):
                members = [rows[clusters[rows] == cluster] for cluster in chosen]
                spreads = _mean_distances(data, members, rng)
                quotas = np.zeros(len(sizes))
                quotas[chosen] = (self._sparsities if grows else self._allocations)(counts[chosen], spreads)
                weights[rows] = imbcore.share(quotas, counts)[clusters[rows]]
        return Selection(weights, clusters)

    def _filtered(self, counts: Array, sizes: Array, grows: bool) -> Array:
        """The clusters in which a class with these counts is sampled."""
        shares = imbcore.share(counts, sizes)
        is_large = counts >= (self.min_cluster_size if grows else 1)
        if not isinstance(self.cluster_balance_threshold, str):
            threshold = self.cluster_balance_threshold
        elif grows:
            threshold = 0.5 if (shares[is_large] >= 0.5).any() else counts.sum() / sizes.sum()
        else:
            threshold = 0.0
        return np.flatnonzero(is_large & (shares >= threshold))

    def _sparsities(self, counts: Array, spreads: Array) -> Array:
        """The quotas of a growing class: volume over rows, through logarithms since the powers are large."""
        exponents = self._exponent(auto=0.16 * (np.log(counts) / np.log(1.6)) ** 1.8)
        logarithms = exponents * np.log(np.maximum(spreads, 1e-300)) - np.log(counts)
        sparsities: Array = np.exp(logarithms - logarithms.max())
        return sparsities

    def _allocations(self, counts: Array, spreads: Array) -> Array:
        """The quotas of a shrinking class: rows times spread, which is Neyman's allocation for a stratified sample."""
        relative = np.maximum(imbcore.share(spreads, spreads.max()), 0.1)  # Or identical rows would all go.
        allocations: Array = counts * relative ** self._exponent(auto=1.0)
        return allocations

    def _exponent(self, auto: Array | float) -> Array | float:
        return auto if isinstance(self.density_exponent, str) else self.density_exponent


def _clusters(data: Dataset, n_clusters: int, rng: Rng) -> Array:
    """At a cost that is linear in the rows: centres come from a sample, and each row then joins the nearest."""
    sample = _sampled_points(data, np.arange(len(data)), max(SMALLEST_SAMPLE, SAMPLE_PER_CLUSTER * n_clusters), rng)
    centres = kmeans.find_centres(sample, min(n_clusters, sample.shape[0]), rng)

    def joined(rows: slice) -> Array:
        return kmeans.nearest_centres(data.points_of(rows), centres)[0]

    return np.concatenate(imbcore.parallel_map(joined, spans(len(data), SMALLEST_SAMPLE)))


def _sampled_points(data: Dataset, rows: Array, most: int, rng: Rng) -> Matrix:
    chosen = rows if len(rows) <= most else np.sort(rng.choice(rows, most, replace=False))
    return data.points_of(chosen)


def _mean_distances(data: Dataset, members: list[Array], rng: Rng) -> Array:
    def mean_distance(points: Matrix) -> float:
        n_rows = points.shape[0]
        centred = points if sparse.issparse(points) else points - points[0]  # So that an offset costs no precision.
        products = centred @ centred.T
        products = products.toarray() if sparse.issparse(products) else products
        squares = products.diagonal()[:, None] + products.diagonal() - 2 * products
        return float(np.sqrt(np.maximum(squares, 0)).sum() / max(1, n_rows * (n_rows - 1)))

    samples = [_sampled_points(data, rows, SPREAD_SAMPLE, rng) for rows in members]
    return np.array(imbcore.parallel_map(mean_distance, samples))
