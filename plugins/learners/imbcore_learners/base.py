"""What the learners here share."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context

from imbcore import Array, Dataset, ImbcoreError, Learner, Matrix, component, constraints, param
from imbcore.components import blamed_on
from imbcore.compute import one_blas_thread


@component()
class Probabilistic(Learner):
    @property
    def gives_probabilities(self) -> bool:
        return True


@component()
class ClassWeighted(Probabilistic):
    class_weight: Any = param(None, constraints.class_weights, "A weight by label, or balanced.")

    def weights_of(self, data: Dataset) -> Array:
        weights = data.with_class_weight(self.class_weight).row_weights
        if not weights.any():
            raise ImbcoreError(f"{self} needs a row of positive weight, but its rows or their classes all weigh zero.")
        return weights

    def weights_if_any(self, data: Dataset) -> Array | None:
        """None if neither the rows nor the classes have weights, which saves scikit-learn time."""
        return None if data.weights is None and self.class_weight is None else self.weights_of(data)


@contextlib.contextmanager
def scikit_learn_fit(learner: Learner) -> Iterator[None]:
    """Skip the checks that imbcore has made, keep to one core, and name the learner in errors."""
    with blamed_on(learner), one_blas_thread(), config_context(assume_finite=True, skip_parameter_validation=True):
        yield


def n_logits(n_classes: int) -> int:
    """Two classes have one logit, of code 1 over code 0."""
    return 1 if n_classes == 2 else n_classes


def probabilities_of(logits: Array) -> Array:
    """From a line per logit to a line per class. Lines are long, which suits numpy's vector loops."""
    if len(logits) == 1:
        logits = np.concatenate([np.zeros_like(logits), logits])
    odds: Array = np.exp(logits - logits.max(axis=0))
    odds /= odds.sum(axis=0)
    return odds


def in_single_precision(values: Matrix) -> Matrix:
    """Values beyond its range are clipped. Dense ones that are converted come in C order."""
    if values.dtype == np.float32:
        return values
    if sparse.issparse(values):
        stored = in_single_precision(values.data)
        return type(values)((stored, values.indices.copy(), values.indptr.copy()), shape=values.shape)
    try:
        with np.errstate(over="raise"):
            return values.astype(np.float32, order="C")
    except FloatingPointError:
        largest = np.finfo(np.float32).max
        return np.clip(values, -largest, largest).astype(np.float32, order="C")
