"""Held-out predictions beside the truth: what a metric measures."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from imbcore.arrays import Array
from imbcore.components.scores import from_margin
from imbcore.data.labels import default_positive, read_labels, require_label
from imbcore.data.row_values import read_weights
from imbcore.errors import ImbcoreError
from imbcore.lazy import lazy


@attrs.define(eq=False, slots=False, kw_only=True)
class Outcome:
    """Predictions beside the truth. Classes are given by their position in `classes`, which is sorted.

    Examples
    --------
    >>> outcome = imbcore.Outcome.of(["no", "no", "yes"], ["no", "yes", "yes"])
    >>> outcome.confusion.tolist(), outcome.recalls.tolist()
    ([[1.0, 1.0], [0.0, 1.0]], [0.5, 1.0])
    """

    classes: Array
    truth: Array
    weights: Array
    positive: int | None
    """The class that two-class metrics are about. None asks for the mean over the classes."""
    decisions: Array | None = None
    scores: Array | None = None
    """A column per class, which ranks the rows."""
    probabilities: Array | None = None

    @classmethod
    def of(
        cls,
        y_true: Any,
        y_pred: Any = None,
        *,
        scores: Any = None,
        probabilities: Any = None,
        classes: Any = None,
        sample_weight: Any = None,
        positive: Any = None,
    ) -> "Outcome":
        """From labels, and scores or probabilities as scikit-learn gives them, whose columns are `classes`."""
        true_classes, truth = read_labels(y_true)
        named_classes, decisions = (true_classes, None) if y_pred is None else _read_decisions(y_pred, true_classes)
        scored_classes = true_classes if classes is None else np.asarray(classes)
        every = np.unique(np.concatenate([true_classes, named_classes, scored_classes]))
        truth = np.searchsorted(every, true_classes)[truth]
        columns = np.searchsorted(every, scored_classes)
        outcome = cls(
            classes=every,
            truth=truth,
            weights=np.ones(len(truth)) if (weights := read_weights(sample_weight)) is None else weights,
            positive=default_positive(every, np.bincount(truth, minlength=len(every))),
            decisions=None if decisions is None else np.searchsorted(every, named_classes)[decisions],
            scores=_per_class(scores, columns, len(every), are_probabilities=False),
            probabilities=_per_class(probabilities, columns, len(every), are_probabilities=True),
        )
        for values in (outcome.weights, outcome.decisions, outcome.scores, outcome.probabilities):
            if values is not None and len(values) != len(truth):
                raise ImbcoreError(f"There are {len(truth):,} true labels, but {len(values):,} predictions or weights.")
        return outcome.about(positive)

    @classmethod
    def pooled(cls, outcomes: Sequence["Outcome"]) -> "Outcome":
        """The rows of several outcomes that have the same classes."""
        parts = [name for name in ("decisions", "scores", "probabilities") if getattr(outcomes[0], name) is not None]
        joined: dict[str, Any] = {
            name: np.concatenate([getattr(o, name) for o in outcomes]) for name in ("truth", "weights", *parts)
        }
        return attrs.evolve(outcomes[0], **joined)

    def take(self, rows: Array) -> "Outcome":
        """Some of the predictions."""
        names = ("truth", "weights", "decisions", "scores", "probabilities")
        return attrs.evolve(self, **{it: getattr(self, it)[rows] for it in names if getattr(self, it) is not None})

    @property
    def focus(self) -> int:
        """The positive class, or else the rarest."""
        if self.positive is not None:
            return self.positive
        return int(np.argmin(np.where(self.support > 0, self.support, np.inf)))

    def about(self, positive: Any) -> "Outcome":
        """The same outcome with another positive class, given by label. None changes nothing."""
        return self if positive is None else attrs.evolve(self, positive=require_label(positive, self.classes))

    def among(self, classes: Array, positive: int | None) -> "Outcome":
        """The same outcome within a sorted list of classes that includes its own."""
        columns = np.searchsorted(classes, self.classes)
        return Outcome(
            classes=classes,
            truth=columns[self.truth],
            weights=self.weights,
            positive=positive,
            decisions=None if self.decisions is None else columns[self.decisions],
            scores=_per_class(self.scores, columns, len(classes), are_probabilities=False),
            probabilities=_per_class(self.probabilities, columns, len(classes), are_probabilities=True),
        )

    @lazy
    def confusion(self) -> Array:
        """The total weight of each true class (rows) by predicted class (columns)."""
        assert self.decisions is not None
        size = len(self.classes)
        return np.bincount(self.truth * size + self.decisions, self.weights, size * size).reshape(size, size)

    @lazy
    def support(self) -> Array:
        """The total weight of each true class."""
        return np.bincount(self.truth, self.weights, len(self.classes))

    @property
    def recalls(self) -> Array:
        return share(self.confusion.diagonal(), self.support)

    @property
    def precisions(self) -> Array:
        return share(self.confusion.diagonal(), self.confusion.sum(axis=0))


def share(part: Array, whole: Array) -> Array:
    """`part / whole`, and 0 where there is no whole.

    Examples
    --------
    >>> imbcore.share(np.array([1.0, 0.0]), np.array([4.0, 0.0])).tolist()
    [0.25, 0.0]
    """
    shares: Array = np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole > 0)
    return shares


def _read_decisions(y_pred: Any, true_classes: Array) -> tuple[Array, Array]:
    try:
        classes, positions = read_labels(y_pred)
    except ImbcoreError as error:
        raise ImbcoreError(f"This metric takes predicted labels, as `predict` gives them. {error}") from error
    if len({isinstance(label, str) for label in (*classes[:1], *true_classes[:1])}) > 1:
        raise ImbcoreError("The true and the predicted labels must both be text, or both be numbers.")
    return classes, positions


def _per_class(values: Any, columns: Array, n_classes: int, are_probabilities: bool) -> Array | None:
    if values is None:
        return None
    values = np.asarray(values, np.float64)
    if values.ndim == 1:
        values = np.column_stack([1 - values, values]) if are_probabilities else from_margin(values)
    if values.shape[1] != len(columns):
        raise ImbcoreError(
            f"The scores are for {values.shape[1]} classes, not {len(columns)}. Name them with `classes`."
        )
    if np.isnan(values).any():
        raise ImbcoreError("The scores hold NaN, so the rows cannot be ranked.")
    widened = np.full((len(values), n_classes), 0.0 if are_probabilities else -np.inf)
    widened[:, columns] = values
    return widened
