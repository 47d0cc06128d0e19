"""A metric turns held-out predictions into one number."""

import copy
from abc import abstractmethod
from collections.abc import Collection
from typing import Any, ClassVar, Literal, Self, get_args

import numpy as np
from sklearn.utils.metadata_routing import MetadataRequest

from imbcore import constraints
from imbcore.components.base import Component
from imbcore.components.factory import build
from imbcore.components.outcome import Outcome
from imbcore.components.parameters import component, param
from imbcore.errors import ImbcoreError

Needs = Literal["decisions", "scores", "probabilities"]


@component()
class Metric(Component):
    """The base of all metrics. Write `measure`.

    Examples
    --------
    >>> class WorstPrecision(imbcore.Metric):
    ...     def measure(self, outcome):
    ...         return outcome.precisions.min()
    >>> WorstPrecision().compute([0, 0, 0, 1], [0, 0, 1, 1])
    0.5
    """

    needs: ClassVar[Needs] = "decisions"
    greater_is_better: ClassVar[bool] = True
    is_one_sided: ClassVar[bool] = False
    """Whether flagging nearly all rows, or nearly none, is enough for the best value."""
    bounds: ClassVar[tuple[float, float]] = (0, 1)

    positive: Any = param(None, constraints.none | constraints.label, "The class of interest, if not the usual one.")

    @abstractmethod
    def measure(self, outcome: Outcome) -> float: ...

    def validate(self) -> None:
        super().validate()
        if self.needs not in get_args(Needs):
            raise ImbcoreError(f"{self}: needs must be one of {get_args(Needs)}, not {self.needs!r}.")

    def of(self, outcome: Outcome) -> float:
        value = self.measure(outcome.about(self.positive))
        if value is None or np.ndim(value):
            raise ImbcoreError(f"{self} must measure one number, not {type(value).__name__}.")
        return float(value)

    def compute(self, y_true: Any, predictions: Any, sample_weight: Any = None, classes: Any = None) -> float:
        """The metric of labels, scores or probabilities, whichever it `needs`."""
        self.validate()
        given = {"y_pred" if self.needs == "decisions" else self.needs: predictions}
        return self.of(Outcome.of(y_true, **given, classes=classes, sample_weight=sample_weight))

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        """As scikit-learn's `scoring=`, in which greater is always better: a loss is negated."""
        self.validate()
        value = self.of(observe(estimator, X, y, {self.needs}, sample_weight))
        return self._sign * value

    def set_score_request(self, sample_weight: bool | str | None = True) -> Self:
        """Say, under scikit-learn's metadata routing, whether to take the weights. By default it does."""
        self._metadata_request = MetadataRequest(owner=type(self).__name__)
        self._metadata_request.score.add_request(param="sample_weight", alias=sample_weight)
        return self

    def _get_metadata_request(self) -> Any:
        source = self if hasattr(self, "_metadata_request") else self.unfitted().set_score_request()
        return copy.deepcopy(source._metadata_request)

    # What scikit-learn's searches and threshold tuner read of its own scorers.

    @property
    def _sign(self) -> int:
        return 1 if self.greater_is_better else -1

    @property
    def _kwargs(self) -> dict[str, Any]:
        return {}

    def _score_func(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> float:
        if self.needs != "decisions":
            raise ImbcoreError(f"No threshold changes {self}. Tune for a metric of decisions, such as f1.")
        return self.compute(y_true, y_pred, sample_weight)

    def _accept_sample_weight(self) -> bool:
        return True


def observe(model: Any, X: Any, y: Any, needs: Collection[Needs], sample_weight: Any = None) -> Outcome:
    """What a fitted classifier says of these rows. An imbcore pipeline says it all in one pass."""
    if "probabilities" in needs and not hasattr(model, "predict_proba"):
        raise ImbcoreError("This metric needs probabilities, and the model has none. Use Pipeline(calibrate=True).")
    if hasattr(model, "predictions"):
        decisions, scores, probabilities = model.predictions(X)
    else:
        decisions = model.predict(X) if "decisions" in needs else None
        probabilities = model.predict_proba(X) if "probabilities" in needs else None
        scores = None
        if "scores" in needs:
            scores = model.decision_function(X) if hasattr(model, "decision_function") else model.predict_proba(X)
    classes = getattr(model, "classes_", None)
    return Outcome.of(
        y, decisions, scores=scores, probabilities=probabilities, classes=classes, sample_weight=sample_weight
    )


def metric(spec: Any, **params: Any) -> Metric:
    """The metric that a spec names.

    Parameters
    ----------
    spec
        A name with parameters, an import path, or an object.
    **params
        More parameters.

    Examples
    --------
    >>> imbcore.metric("recall").compute(["no", "yes", "yes"], ["no", "no", "yes"])
    0.5
    """
    built = build("metric", spec, **params)
    if not isinstance(built, Metric):
        raise ImbcoreError(f"{spec} is not a metric: it must derive from imbcore.Metric.")
    return built
