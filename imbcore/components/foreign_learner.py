"""Any other library's classifier as a learner, and the way from any learner spec to a `Learner`."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from imbcore.arrays import Array, Matrix, Rng
from imbcore.components.factory import build
from imbcore.components.foreign import blamed_on, seeded_copy
from imbcore.components.learner import Learner
from imbcore.components.parameters import component, part
from imbcore.components.scores import Classification, from_margin
from imbcore.data.dataset import Dataset
from imbcore.errors import ImbcoreError

LABEL_PARAMETERS = ("pos_label", "constant")
"""The parameters of scikit-learn's classifiers that name a class."""


@component()
class ForeignLearner(Learner):
    """Any classifier with `fit` and `predict`, fitted as `estimator_`.

    It sees labels as their positions in sorted order, which every library takes and which keeps the meaning of
    parameters such as `priors`.
    """

    accepts_sparse: ClassVar[bool] = True

    estimator: Any = part("learner", None, "The classifier.")

    def __str__(self) -> str:
        return type(self.estimator).__name__

    @property
    def gives_probabilities(self) -> bool:
        return hasattr(self.estimator, "predict_proba")

    @property
    def accepts_weights(self) -> bool:
        return bool(has_fit_parameter(_last_step(self.estimator)[1], "sample_weight"))

    def usable(self, features: Matrix) -> Matrix:
        if not sparse.issparse(features):
            return features
        takes_sparse = hasattr(self.estimator, "__sklearn_tags__") and get_tags(self.estimator).input_tags.sparse
        return features if takes_sparse else features.toarray()

    @property
    def feature_importances_(self) -> Any:
        return self.estimator_.feature_importances_

    def learn(self, data: Dataset, rng: Rng) -> None:
        self.remember_classes(data)
        positions = np.argsort(self.class_codes_)
        estimator = seeded_copy(self.estimator, rng, keep_seeds=True)

        def position(label: object) -> int:
            return int(positions[data.code_of(label)])

        for name, value in (estimator.get_params() if hasattr(estimator, "get_params") else {}).items():
            word = name.rpartition("__")[2]
            if word == "class_weight" and isinstance(value, Mapping):
                estimator.set_params(**{name: {position(label): weight for label, weight in value.items()}})
            elif word in LABEL_PARAMETERS and value in data.classes.tolist():
                estimator.set_params(**{name: position(value)})
            elif word == "decision_function_shape":  # One score per class, not one per pair. No decision changes.
                estimator.set_params(**{name: "ovr"})
        weights = {} if data.weights is None else {_weights_keyword(estimator): data.weights}
        with blamed_on(self):
            estimator.fit(self.usable(data.features), positions[data.y], **weights)
        self.estimator_ = estimator

    def scores(self, features: Matrix) -> Array:
        with blamed_on(self):
            if self.gives_probabilities:
                scores = np.asarray(self.estimator_.predict_proba(features), np.float64)
            elif hasattr(self.estimator_, "decision_function"):
                scores = np.asarray(self.estimator_.decision_function(features), np.float64)
                scores = from_margin(scores.ravel()) if scores.size == len(scores) else scores
            else:
                scores = np.eye(len(self.classes_))[self._predict(features)]
        return scores[:, np.argsort(self.class_codes_)]

    def classify(self, features: Matrix) -> Classification:
        """Its own `predict` decides, which may have a threshold of its own."""
        features = self.usable(features)
        with blamed_on(self):
            return Classification(self.class_codes_[self._predict(features)], self.scores(features))

    def _predict(self, features: Matrix) -> Array:
        return np.asarray(self.estimator_.predict(features)).astype(np.intp).ravel()


def _last_step(estimator: Any) -> tuple[str, Any]:
    """The classifier at the end of a scikit-learn pipeline, and the prefix of its parameters."""
    prefix = ""
    while getattr(estimator, "steps", None) and hasattr(estimator, "named_steps"):
        name, estimator = estimator.steps[-1]
        prefix += f"{name}__"
    return prefix, estimator


def _weights_keyword(estimator: Any) -> str:
    prefix = "" if get_config()["enable_metadata_routing"] else _last_step(estimator)[0]
    return f"{prefix}sample_weight"


def learner(spec: Any, **params: Any) -> Any:
    """The scikit-learn classifier that a spec names.

    Parameters
    ----------
    spec
        A name with parameters, an import path, or an object.
    **params
        More parameters.

    Examples
    --------
    >>> imbcore.learner("svm", C=2.0).fit(X, y).predict([[5.0, 0, 0, 0, 0]]).shape
    (1,)
    """
    built = build("learner", spec, **params)
    if not (hasattr(built, "fit") and hasattr(built, "predict")):
        raise ImbcoreError(f"{spec} is not a learner: it needs fit and predict methods.")
    if hasattr(built, "__sklearn_tags__") and get_tags(built).estimator_type in ("regressor", "clusterer"):
        raise ImbcoreError(f"{spec} is a {get_tags(built).estimator_type}. The learner must be a classifier.")
    return built


def as_learner(spec: Any) -> Learner:
    """The `Learner` that a spec names, with any other classifier wrapped."""
    built = spec if isinstance(spec, Learner) else learner(spec)
    return built if isinstance(built, Learner) else ForeignLearner(estimator=built)
