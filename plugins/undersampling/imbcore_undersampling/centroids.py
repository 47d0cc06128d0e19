from typing import Any, ClassVar

from scipy import sparse
from sklearn.base import clone

from imbcore import Array, Dataset, ImbcoreError, Matrix, Plan, Pool, Rng, component, constraints, param
from imbcore_selectors import kmeans
from imbcore_undersampling.base import SelfGuided

CLUSTERER = constraints.Constraint(
    "a scikit-learn clusterer with n_clusters",
    lambda value: hasattr(value, "get_params") and hasattr(value, "n_clusters"),
)


@component("cluster-centroids")
class ClusterCentroids(SelfGuided):
    """Replace a class by the centres of its k-means clusters."""

    citation: ClassVar[str] = (
        "W.-C. Lin, C.-F. Tsai, Y.-H. Hu, J.-S. Jhang, Clustering-Based Undersampling in Class-Imbalanced Data, "
        "Information Sciences, 2017."
    )

    voting: str = param(
        "auto",
        constraints.one_of("auto", "soft", "hard"),
        "soft makes each cluster's mean, and hard keeps its most central row. auto is hard for sparse rows.",
    )
    estimator: Any = param(None, constraints.none | CLUSTERER, "What finds the centres, by default k-means.")

    def shrink(self, data: Dataset, pool: Pool, rng: Rng) -> Plan:
        points = data.points_of(pool.rows)
        find_centres = kmeans.find_centres if self.estimator is None else self._estimated_centres
        clusters, squares = kmeans.nearest_centres(points, find_centres(points, pool.count, rng))
        clusters = kmeans.none_empty(clusters, squares, pool.count)
        central = pool.rows[kmeans.most_central(clusters, squares)]
        is_hard = sparse.issparse(points) if self.voting == "auto" else self.voting == "hard"
        return Plan.keep(central) if is_hard else Plan.average(pool.rows, clusters, central)

    def _estimated_centres(self, points: Matrix, count: int, rng: Rng) -> Array:
        estimator = clone(self.estimator).set_params(n_clusters=count)
        if getattr(estimator, "random_state", 0) is None:
            estimator.set_params(random_state=int(rng.integers(2**31)))
        centres: Array | None = getattr(estimator.fit(points), "cluster_centers_", None)
        if centres is None or len(centres) != count:
            raise ImbcoreError(f"{self} needs an estimator that sets n_clusters cluster_centers_, such as KMeans.")
        return centres
