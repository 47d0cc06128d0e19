"""A learner is a scikit-learn classifier that is written against `Dataset`."""

from abc import abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from imbcore import constraints
from imbcore.arrays import Array, Matrix, Rng
from imbcore.components.base import Component
from imbcore.components.encoder import AsGiven
from imbcore.components.parameters import component, param
from imbcore.components.scores import Classification, best_codes
from imbcore.compute.memory import require_memory
from imbcore.data.dataset import Dataset
from imbcore.data.lineage import without_copies
from imbcore.errors import ImbcoreError

DENSE_COPIES = 4
"""Folds and working copies hold a matrix several times over."""


@component()
class Classifier(ClassifierMixin, Component):  # type: ignore[misc]
    """What a learner and a pipeline share: the way from class codes back to the user's labels."""

    random_state: Any = param(None, constraints.seed, "The seed.")

    def remember_classes(self, data: Dataset) -> None:
        self.class_codes_ = np.argsort(data.classes, kind="stable")
        """The code of each of `classes_`."""
        self.classes_ = data.classes[self.class_codes_]

    def labels_of(self, codes: Array) -> Array:
        labels: Array = self.classes_[self.class_codes_.argsort()][codes]
        return labels

    def as_class_scores(self, classified: Classification) -> Array:
        """Scores in the order of `classes_`. A tie is tipped in the last digit, to the decision."""
        scores = np.column_stack([classified.scores[:, code] for code in self.class_codes_])
        decided = self.class_codes_.argsort()[classified.decisions]
        if len(rows := np.flatnonzero(best_codes(scores) != decided)):
            rows = rows[scores[rows, decided[rows]] == scores[rows].max(axis=1)]
            scores[rows, decided[rows]] += 4 * np.spacing(np.abs(scores[rows, decided[rows]]))
        return scores

    def as_decision_function(self, classified: Classification) -> Array:
        scores = self.as_class_scores(classified)
        return (scores[:, 1] - scores[:, 0]) / 2 if scores.shape[1] == 2 else scores

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


@component()
class Learner(Classifier):
    """The base of all learners. Write `learn` and `scores`, and the scikit-learn interface follows.

    Examples
    --------
    >>> class NearestMean(imbcore.Learner):
    ...     def learn(self, data, rng):
    ...         self.means_ = np.array([data.features[data.y == code].mean(axis=0) for code in np.unique(data.y)])
    ...     def scores(self, features):
    ...         return -np.linalg.norm(features[:, None] - self.means_, axis=2)
    >>> NearestMean().fit([[0.0], [1.0], [9.0]], ["ok", "ok", "fraud"]).predict([[7.0]]).tolist()
    ['fraud']
    """

    accepts_sparse: ClassVar[bool] = False
    """Whether `learn` and `scores` can work on sparse features. If not, they are given dense ones."""

    @property
    def gives_probabilities(self) -> bool:
        """Whether the scores are probabilities. Otherwise they are margins."""
        return False

    @property
    def accepts_weights(self) -> bool:
        return True

    @property
    def accepts_native_columns(self) -> bool:
        """Whether it takes missing values, and categories as the numbers of `data.encoder.category_levels()`."""
        return False

    @property
    def is_calibrated(self) -> bool:
        """Whether its probabilities are at the real class rates whatever the sampler, and must not be changed."""
        return False

    @property
    def keeps_monotone(self) -> bool:
        """Whether the score of class code 1 follows `data.directions` in every feature."""
        return False

    def require_monotone(self) -> None:
        if not self.keeps_monotone:
            raise ImbcoreError(f"{self} cannot keep a column monotone. Use auto, logistic, scorecard or a booster.")

    @property
    def prefers_weights_to_copies(self) -> bool:
        """Whether one row of weight n gives the same model as n copies of it, and sooner."""
        return False

    @abstractmethod
    def learn(self, data: Dataset, rng: Rng) -> None:
        """Fit to `data.features`, `data.y` and `data.weights`, in which every class has a row."""

    @abstractmethod
    def scores(self, features: Matrix) -> Array:
        """A column per class code. The largest score is the decision."""

    def classify(self, features: Matrix) -> Classification:
        """Decisions and scores from one pass."""
        scores, shape = self.scores(self.usable(features)), (features.shape[0], len(self.classes_))
        if getattr(scores, "shape", None) != shape:
            raise ImbcoreError(
                f"The scores of {self} must be an array with a line per row and a column per class, {shape}, "
                f"not {type(scores).__name__} {np.shape(scores)}. imbcore.from_margin makes two columns of a margin."
            )
        return Classification(best_codes(scores), scores)

    def stand_ins(self) -> list["Learner"]:
        """Quicker learners whose mean is nearly this one. Sampled reasons share their work out among them."""
        return [self]

    def usable(self, features: Matrix) -> Matrix:
        """Features as `scores` needs them. To convert once for many members, pass the result to each `classify`."""
        return self.made_dense(features) if sparse.issparse(features) and not self.accepts_sparse else features

    def made_dense(self, features: Matrix) -> Matrix:
        n_rows, width = features.shape
        what = f"{self}, which needs all {width:,} features of {n_rows:,} rows in full,"
        require_memory(
            DENSE_COPIES * 8 * n_rows * width, what, "Choose a learner that takes sparse ones, such as logistic."
        )
        return features.toarray()

    def trained_on(self, data: Dataset, rng: Rng) -> Self:
        """Check the data against what this learner can take, and learn."""
        if data.weights is not None and not self.accepts_weights:
            raise ImbcoreError(f"{self} cannot take sample weights. Leave them out, or choose another learner.")
        if self.prefers_weights_to_copies:
            data = without_copies(data)
        if not self.accepts_sparse and sparse.issparse(data.features):
            data = data.with_features(self.usable(data.features)).replace(held_out=data.held_out)
        self.learn(data, rng)
        self.remember_classes(data)
        return self

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit to a numeric matrix as it is. `Pipeline` adds scaling, categories and missing values."""
        self.validate()
        features = self._features(X, reset=True)
        data = Dataset(features, as_flat(y), sample_weight)
        data.require_two_classes()
        return self.trained_on(data.with_settings(encoder=AsGiven()).with_features(features), self.random_stream())

    def predict(self, X: Any) -> Array:
        classified = self._classified(X)
        return self.labels_of(classified.decisions)

    @available_if(lambda self: self.gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        return self.as_class_scores(self._classified(X))

    @available_if(lambda self: not self.gives_probabilities)  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Array:
        return self.as_decision_function(self._classified(X))

    def _classified(self, X: Any) -> Classification:
        if not hasattr(self, "classes_"):
            check_is_fitted(self, "classes_")
        return self.classify(self._features(X, reset=False))

    def _features(self, X: Any, reset: bool) -> Matrix:
        if _is_finite_matrix(X) and not hasattr(self, "feature_names_in_"):
            # scikit-learn's checks take longer than a small prediction, so they see only what they may refuse.
            if reset:
                self.n_features_in_ = X.shape[1]
            if X.shape[1] == getattr(self, "n_features_in_", None):
                return X
        features = validate_data(self, X, reset=reset, accept_sparse="csr", accept_large_sparse=False, dtype=np.float64)
        return sparse.csr_array(features) if sparse.issparse(features) else features


class Unweighted(Learner):
    """A learner that cannot take sample weights, which scikit-learn reads off the signature of `fit`."""

    @property
    def accepts_weights(self) -> bool:
        return False

    def fit(self, X: Any, y: Any) -> Self:  # type: ignore[override]
        return super().fit(X, y)


def _is_finite_matrix(X: Any) -> bool:
    return type(X) is np.ndarray and X.ndim == 2 and X.dtype == np.float64 and X.size > 0 and bool(np.isfinite(X).all())


def unlike_repeated_rows(reason: str) -> dict[str, str]:
    """The `exemptions` of a learner for which a whole weight is not the same as repeating the row."""
    return {f"check_sample_weight_equivalence_on_{layout}_data": reason for layout in ("dense", "sparse")}


def as_flat(y: Any) -> Any:
    """scikit-learn's classifiers take labels as a column vector too, with a warning."""
    return column_or_1d(y, warn=True) if isinstance(y, np.ndarray) and y.ndim == 2 else y
