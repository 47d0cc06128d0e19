"""Published methods that are a selector and a sampler."""

from typing import Any, ClassVar

from imbcore import component, constraints, param, part
from imbcore.components import CountingPreset, TakesJobs, param_of
from imbcore_oversampling.moves import ExtrapolatingSMOTE, ReachingSMOTE, SafetyParameters
from imbcore_oversampling.polynom_fit import PolynomFit
from imbcore_oversampling.proximity import LevelParameters, Proximity
from imbcore_oversampling.smote import SMOTE, neighbours_param
from imbcore_selectors import Borderline, Cluster, Density, SupportVectors


@component("borderline-smote")
class BorderlineSMOTE(CountingPreset):
    """SMOTE from the rows on the border: those whose neighbours belong mostly, but not all, to other classes."""

    citation: ClassVar[str] = (
        "H. Han, W. Wang, B. Mao, Borderline-SMOTE: A New Over-Sampling Method in Imbalanced Data Sets Learning, "
        "ICIC, 2005."
    )

    k_neighbors: int = neighbours_param()
    m_neighbors: int = param_of(Borderline, "m_neighbors")
    kind: str = param(
        "borderline-1",
        constraints.one_of("borderline-1", "borderline-2"),
        "borderline-2 also moves seeds towards their nearest row of another class, less than half way.",
    )

    def expand(self) -> list[Any]:
        smote = SMOTE if self.kind == "borderline-1" else ReachingSMOTE
        return [
            Borderline(m_neighbors=self.m_neighbors),
            smote(sampling_strategy=self.sampling_strategy, k_neighbors=self.k_neighbors),
        ]


@component("adasyn")
class ADASYN(CountingPreset):
    """SMOTE that seeds more from a row the more of its neighbours belong to other classes."""

    citation: ClassVar[str] = (
        "H. He, Y. Bai, E. Garcia, S. Li, ADASYN: Adaptive Synthetic Sampling Approach for Imbalanced Learning, "
        "IJCNN, 2008."
    )

    n_neighbors: int = param_of(
        Density, "n_neighbors", "The neighbours to count, and those of its class to choose from."
    )

    def expand(self) -> list[Any]:
        return [
            Density(n_neighbors=self.n_neighbors),
            SMOTE(sampling_strategy=self.sampling_strategy, k_neighbors=self.n_neighbors),
        ]


@component("kmeans-smote")
class KMeansSMOTE(TakesJobs, CountingPreset):
    """SMOTE inside the k-means clusters where a class is at home, and most in the sparsest."""

    citation: ClassVar[str] = (
        "G. Douzas, F. Bacao, F. Last, Improving Imbalanced Learning Through a Heuristic Oversampling Method Based on "
        "k-means and SMOTE, Information Sciences, 2018."
    )

    k_neighbors: int = neighbours_param(2)
    kmeans_estimator: int | None = param(
        None, constraints.none | constraints.whole(), "The number of clusters. None means 8."
    )
    cluster_balance_threshold: float | str = param_of(Cluster, "cluster_balance_threshold")
    density_exponent: float | str = param_of(Cluster, "density_exponent")

    def expand(self) -> list[Any]:
        clusters = Cluster(
            n_clusters=self.kmeans_estimator or 8,
            cluster_balance_threshold=self.cluster_balance_threshold,
            density_exponent=self.density_exponent,
            min_cluster_size=self.k_neighbors + 1,
        )
        return [clusters, SMOTE(sampling_strategy=self.sampling_strategy, k_neighbors=self.k_neighbors)]


@component("svm-smote")
class SVMSMOTE(SafetyParameters, CountingPreset):
    """SMOTE from an SVM's support vectors: inwards where other classes crowd them, and outwards where not."""

    citation: ClassVar[str] = (
        "H. Nguyen, E. Cooper, K. Kamei, Borderline Over-sampling for Imbalanced Data Classification, "
        "International Journal of Knowledge Engineering and Soft Data Paradigms, 2011."
    )
    extrapolates: ClassVar[bool] = True

    k_neighbors: int = neighbours_param()
    svm_estimator: Any = part("learner", None, "Any classifier that has `support_` once fitted. None means svm.")

    def expand(self) -> list[Any]:
        learner = "svm" if self.svm_estimator is None else self.svm_estimator
        return [
            SupportVectors(learner=learner, m_neighbors=self.m_neighbors),
            ExtrapolatingSMOTE(
                sampling_strategy=self.sampling_strategy,
                k_neighbors=self.k_neighbors,
                m_neighbors=self.m_neighbors,
                out_step=self.out_step,
            ),
        ]


@component("prowsyn")
class ProWSyn(LevelParameters, CountingPreset):
    """Join rows that are equally close to the other classes, and most often the closest."""

    citation: ClassVar[str] = Proximity.citation

    def expand(self) -> list[Any]:
        return [
            Proximity(n_neighbors=self.n_neighbors, n_levels=self.n_levels, theta=self.theta),
            PolynomFit(sampling_strategy=self.sampling_strategy, topology="mesh"),
        ]
