"""Any other library's classifier as a learner, and the way from any learner spec to a `Learner`."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.utils import get_tags

from imbcore.arrays import Array, Matrix, Rng
from imbcore.components.boosters import (
    accepted_names,
    allow_categories,
    boosters_in,
    foreign_threads,
    is_tree_booster,
    prediction_arguments,
    set_defaults,
    set_directions,
    takes_frames,
)
from imbcore.components.factory import build
from imbcore.components.foreign import blamed_on, fit_arguments, is_frozen, seeded_copy, takes_weights
from imbcore.components.learner import Learner
from imbcore.components.native import booster_frame
from imbcore.components.parameters import component, part
from imbcore.components.scores import Classification, from_margin
from imbcore.data.dataset import Dataset
from imbcore.data.labels import default_positive
from imbcore.errors import ImbcoreError, listing

LABEL_PARAMETERS = ("pos_label", "constant")
"""The parameters of scikit-learn's classifiers that name a class."""


@component()
class ForeignLearner(Learner):
    """Any classifier with `fit` and `predict`, fitted as `estimator_`.

    It sees the user's labels, as it would alone. A booster sees numbers instead, with 1 for the positive class of two.
    An anomaly detector sees none, and its anomalies count as the positive class.
    """

    state_version: ClassVar[int] = 2
    accepts_sparse: ClassVar[bool] = True

    estimator: Any = part("learner", None, "The classifier.")

    def __str__(self) -> str:
        return type(self.estimator).__name__

    @classmethod
    def upgrade_state(cls, state: dict[str, Any], version: int) -> dict[str, Any]:
        if "class_codes_" in state:  # Version 1 showed every estimator the labels' positions in sorted order.
            state |= {"labels_": np.argsort(state["class_codes_"]), "names_": None}
        return state

    @property
    def gives_probabilities(self) -> bool:
        return _is_open_stack(self.estimator) or hasattr(getattr(self, "estimator_", self.estimator), "predict_proba")

    @property
    def accepts_weights(self) -> bool:
        return takes_weights(self.estimator)

    @property
    def accepts_native_columns(self) -> bool:
        return takes_frames(self.estimator)

    @property
    def keeps_monotone(self) -> bool:
        return is_tree_booster(self.estimator)

    @property
    def _is_detector(self) -> bool:
        return _type_of(self.estimator) == "outlier_detector"

    def usable(self, features: Matrix) -> Matrix:
        if not sparse.issparse(features):
            return features
        takes_sparse = hasattr(self.estimator, "__sklearn_tags__") and get_tags(self.estimator).input_tags.sparse
        return features if takes_sparse else self.made_dense(features)

    @property
    def feature_importances_(self) -> Any:
        return self.estimator_.feature_importances_

    def learn(self, data: Dataset, rng: Rng) -> None:
        self.remember_classes(data)
        estimator = seeded_copy(self.estimator, rng, keep_seeds=True)
        set_defaults(estimator, rng)
        self.labels_ = self._labels_to_show(data)
        """By class code, the label that the estimator knows."""
        if is_frozen(estimator):
            self._check_frozen(data)
        else:
            self._translate_parameters(estimator, data)
        self._name_features(estimator, data)
        if data.settings.monotone:
            set_directions(estimator, (data.directions * (1 if self.labels_[1] > self.labels_[0] else -1)).tolist())
        features, y = self._named(self.usable(data.features)), self.labels_[data.y]
        with blamed_on(self), foreign_threads(estimator):
            arguments = fit_arguments(estimator, features, y, data.weights, data.groups)
            estimator.fit(features, None if self._is_detector else y, **arguments)
        self.estimator_ = estimator

    def _name_features(self, estimator: Any, data: Dataset) -> None:
        self.names_ = None
        if not self.accepts_native_columns or sparse.issparse(data.features):
            return
        schema, self.category_levels_ = data.typed.schema, data.encoder.category_levels()
        features = data.encoder.features(schema.column_names())
        # A scheme may have made features of its own.
        if (schema.names or self.category_levels_) and len(features) == data.features.shape[1]:
            self.names_ = accepted_names(estimator, [feature.name for feature in features])
            if self.category_levels_:
                allow_categories(estimator, [self.names_[index] for index in self.category_levels_])

    def _labels_to_show(self, data: Dataset) -> Array:
        if not (self._is_detector or boosters_in(self.estimator)):
            return data.classes
        if len(data.classes) == 2:
            positive = default_positive(data.classes, data.counts) if data.positive is None else data.positive
            is_positive = np.arange(2) == positive
            return np.where(is_positive, -1, 1) if self._is_detector else is_positive.astype(np.intp)
        if self._is_detector:
            raise ImbcoreError(f"{self} tells anomalies from the rest, so it needs two classes.")
        return np.argsort(self.class_codes_)

    def _translate_parameters(self, estimator: Any, data: Dataset) -> None:
        def shown(label: object) -> Any:
            return self.labels_.tolist()[data.code_of(label)]

        for name, value in (estimator.get_params() if hasattr(estimator, "get_params") else {}).items():
            word = name.rpartition("__")[2]
            if word in ("class_weight", "class_weights") and isinstance(value, Mapping):
                estimator.set_params(**{name: {shown(label): weight for label, weight in value.items()}})
            elif word in LABEL_PARAMETERS and value in data.classes.tolist():
                estimator.set_params(**{name: shown(value)})
            elif word == "decision_function_shape":  # One score per class, not one per pair. No decision changes.
                estimator.set_params(**{name: "ovr"})

    def _check_frozen(self, data: Dataset) -> None:
        known = getattr(self.estimator, "classes_", self.labels_).tolist()
        if set(known) != set(self.labels_.tolist()):
            raise ImbcoreError(f"The frozen estimator knows the classes {known}, not {self.classes_.tolist()}.")
        names, given = getattr(self.estimator, "feature_names_in_", None), data.typed.schema.names
        if names is not None and given and names.tolist() != given:
            raise ImbcoreError(f"The frozen estimator needs the columns {listing(names)}, in that order.")

    def scores(self, features: Matrix) -> Array:
        features, arguments = self._named(features), prediction_arguments(self.estimator_)
        with blamed_on(self):
            if self.gives_probabilities:
                scores = np.asarray(self.estimator_.predict_proba(features, **arguments), np.float64)
            elif hasattr(self.estimator_, "decision_function"):
                scores = np.asarray(self.estimator_.decision_function(features), np.float64)
                scores = from_margin(scores.ravel()) if scores.size == len(scores) else scores
            else:
                return np.eye(len(self.labels_))[self._decisions(features)]
        return scores[:, np.argsort(np.argsort(self.labels_))]  # Its columns are in the order of its labels.

    def classify(self, features: Matrix) -> Classification:
        """Its own `predict` decides, which may have a threshold of its own."""
        features = self.usable(features)
        with blamed_on(self):
            return Classification(self._decisions(self._named(features)), self.scores(features))

    def _decisions(self, features: Matrix) -> Array:
        predicted = np.asarray(self.estimator_.predict(features, **prediction_arguments(self.estimator_))).ravel()
        order = np.argsort(self.labels_)
        return order[np.searchsorted(self.labels_[order], predicted.astype(self.labels_.dtype))]

    def _named(self, features: Matrix) -> Any:
        """A booster gets a frame, and a frozen estimator may have been fitted to one."""
        if self.names_ is not None:
            return booster_frame(features, self.names_, self.category_levels_)
        if not (is_frozen(self.estimator) and hasattr(self.estimator, "feature_names_in_")):
            return features
        import pandas as pd

        return pd.DataFrame(features, columns=self.estimator.feature_names_in_)


def _is_open_stack(estimator: Any) -> bool:
    """Until it is fitted, such a stack hides the methods of its default last step, a logistic regression."""
    return getattr(estimator, "final_estimator", False) is None


def _type_of(estimator: Any) -> str | None:
    return get_tags(estimator).estimator_type if hasattr(estimator, "__sklearn_tags__") else None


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
    if not (hasattr(built, "fit") and (hasattr(built, "predict") or _is_open_stack(built))):
        raise ImbcoreError(f"{spec} is not a learner: it needs fit and predict methods.")
    if _type_of(built) in ("regressor", "clusterer"):
        raise ImbcoreError(f"{spec} is a {_type_of(built)}. The learner must be a classifier.")
    return built


def as_learner(spec: Any) -> Learner:
    """The `Learner` that a spec names, with any other classifier wrapped."""
    built = spec if isinstance(spec, Learner) else learner(spec)
    return built if isinstance(built, Learner) else ForeignLearner(estimator=built)
