from collections.abc import Mapping
from typing import Any, ClassVar

import attrs
import numpy as np
from scipy import sparse

import imbcore
from imbcore import Array, Dataset, Matrix, Rng, component, param
from imbcore.components import unlike_repeated_rows
from imbcore.constraints import class_weights, one_of, real, whole


@component()
class SVMParameters(imbcore.Component):
    C: float = param(1.0, real(above=0), "The cost of a row on the wrong side of the margin.")
    kernel: str = param("rbf", one_of("rbf", "linear"), "The kernel function.")
    gamma: Any = param(
        "scale",
        one_of("scale", "auto") | real(above=0),
        "How fast the RBF kernel falls off. scale: 1 / (columns * variance of all cells). auto: 1 / columns.",
    )
    tol: float = param(1e-3, real(above=0), "The violation of the optimality conditions at which to stop.")
    class_weight: Any = param(None, class_weights, "A factor on C by label, or balanced.")
    max_iter: int = param(50_000_000, whole() | one_of(-1), "The most steps for a pair of classes, or -1 for no limit.")


@component("svm")
class SVM(SVMParameters, imbcore.Learner):
    """A support vector machine with an RBF or linear kernel.

    It solves the same problem as libsvm, and its fitted attributes are laid out like those of scikit-learn's `SVC`.
    """

    accepts_sparse: ClassVar[bool] = True
    stored_records: ClassVar[Mapping[str, str]] = {  # By path, since importing them loads numba.
        "machines": "imbcore_svm.machines:Machines",
        "kernel": "imbcore_svm.points:Kernel",
        "points": "imbcore_svm.points:Points",
    }
    exemptions: ClassVar[Mapping[str, str]] = unlike_repeated_rows(
        "As in libsvm, the two agree only to within tol, and gamma='scale' takes no account of weights."
    )

    def learn(self, data: Dataset, rng: Rng) -> None:
        from imbcore_svm.machines import Machines  # It loads numba.

        weights = data.with_class_weight(self.class_weight).weights
        costs = np.full(len(data), float(self.C)) if weights is None else self.C * weights
        most = 2**62 if self.max_iter == -1 else int(self.max_iter)
        features = _canonical(data.features)
        self.gamma_ = self._gamma(features)
        self.machines_ = Machines.learn(features, data.y, costs, self.gamma_, float(self.tol), most)
        if not self.machines_.has_converged:
            imbcore.notice(
                f"{self} stopped short of tol={self.tol:g}, with max_iter={self.max_iter:,}. "
                "Standardise the columns, lower C, or raise tol or max_iter."
            )

    def scores(self, features: Matrix) -> Array:
        return self.machines_.scores(_canonical(features))

    def _gamma(self, features: Matrix) -> float | None:
        if self.kernel == "linear":
            return None
        if self.gamma != "scale":
            return float(1 / features.shape[1] if self.gamma == "auto" else self.gamma)
        count, width = features.shape
        cells = features.data if sparse.issparse(features) else features.ravel()
        with np.errstate(over="ignore", invalid="ignore"):
            mean = cells.sum() / (count * width)
            deviations = cells - mean
            squares = np.einsum("i,i", deviations, deviations) + (count * width - len(cells)) * mean**2
            gamma = count / squares if squares else 1.0
        if not 0 < gamma < np.inf:
            raise imbcore.ImbcoreError(
                f"{self}: the values are too extreme for gamma='scale'. Standardise the columns."
            )
        return float(gamma)

    @property
    def _order(self) -> Array:
        """The support vectors in the order of `classes_`."""
        return np.concatenate([self.machines_.spans[code] for code in self.class_codes_])

    @property
    def support_(self) -> Array:
        """The positions of the support vectors among the training rows."""
        rows: Array = self.machines_.support[self._order]
        return rows

    @property
    def support_vectors_(self) -> Matrix:
        return self.machines_.vectors[self._order]

    @property
    def n_support_(self) -> Array:
        counts: Array = np.diff(self.machines_.starts)[self.class_codes_]
        return counts

    @property
    def dual_coef_(self) -> Array:
        """A column per support vector: its signed multiplier in the machine against each other class."""
        own = np.repeat(np.arange(len(self.classes_)), self.n_support_)
        others = np.arange(len(self.classes_) - 1)[:, None]
        is_later = others >= own
        alphas = self.machines_.alphas[self.class_codes_[others + is_later], self._order]
        return np.where(is_later, alphas, -alphas) * self._direction

    @property
    def intercept_(self) -> Array:
        return self._by_pair(self.machines_.intercepts) * self._direction

    @property
    def coef_(self) -> Array:
        """The weight of each column in each machine, for the linear kernel."""
        if self.machines_.normals is None:
            raise AttributeError("coef_ exists only for kernel='linear'.")
        return self._by_pair(self.machines_.table(self.machines_.normals)) * self._direction

    @property
    def n_iter_(self) -> Array:
        return np.abs(self._by_pair(self.machines_.table(self.machines_.steps)))

    @property
    def _direction(self) -> int:
        """scikit-learn's margins favour the first class of a pair, unless there are only two."""
        return -1 if len(self.classes_) == 2 else 1

    def _by_pair(self, table: Array) -> Array:
        first, second = np.triu_indices(len(self.classes_), 1)
        entries: Array = table[self.class_codes_[first], self.class_codes_[second]]
        return entries


@component("svm-vote")
class SVMVote(SVMParameters, imbcore.LearnerPreset):
    """Support vector machines that vote, each trained on a fresh draw of the sampler.

    With no sampler, the draws are class-balanced bootstrap samples.
    """

    check_params: ClassVar[Mapping[str, Any]] = {"n_estimators": 3}

    n_estimators: int = param(5, whole(), "The number of members.")

    def expand(self) -> Any:
        member = SVM(**{name: getattr(self, name) for name in attrs.fields_dict(SVMParameters)})
        return imbcore.learner("vote", learner=member, n_estimators=self.n_estimators)

    @property
    def n_iter_(self) -> int:
        """The most steps that any machine took."""
        return max(int(member.n_iter_.max()) for member in self.learner_.members_)


def _canonical(features: Matrix) -> Matrix:
    """A sparse matrix may hold a cell in several pieces, which the kernels do not expect."""
    if sparse.issparse(features) and not features.has_canonical_format:
        features = features.copy()
        features.sum_duplicates()
    return features
