"""What the learners here share."""

from typing import Any

import numpy as np
from scipy import sparse

from imbcore import Array, Dataset, ImbcoreError, Learner, Matrix, component, constraints, param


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


def in_single_precision(values: Matrix, learner: Learner) -> Matrix:
    layout = {} if sparse.issparse(values) else {"order": "C"}
    try:
        with np.errstate(over="raise"):
            return values.astype(np.float32, copy=False, **layout)
    except FloatingPointError:
        raise ImbcoreError(f"{learner} cannot take values beyond 3e38. Rescale the columns.") from None
