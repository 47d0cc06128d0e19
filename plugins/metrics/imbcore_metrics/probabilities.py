"""Metrics of how far probabilities can be believed."""

from typing import ClassVar

import numpy as np

from imbcore import Metric, Outcome, component
from imbcore.components import Needs


@component()
class Loss(Metric):
    needs: ClassVar[Needs] = "probabilities"
    greater_is_better: ClassVar[bool] = False


@component("brier")
class Brier(Loss):
    """The mean squared error of the positive class's probability or, if there is none, its sum over the classes."""

    bounds: ClassVar[tuple[float, float]] = (0, 2)

    def measure(self, outcome: Outcome) -> float:
        assert outcome.probabilities is not None
        errors = (outcome.probabilities - (outcome.truth[:, None] == np.arange(len(outcome.classes)))) ** 2
        by_row = errors.sum(axis=1) if outcome.positive is None else errors[:, outcome.positive]
        return float(np.average(by_row, weights=outcome.weights))


@component("log-loss")
class LogLoss(Loss):
    """The mean negative logarithm of the probability given to the true class."""

    bounds: ClassVar[tuple[float, float]] = (0, np.inf)

    def measure(self, outcome: Outcome) -> float:
        assert outcome.probabilities is not None
        given = outcome.probabilities[np.arange(len(outcome.truth)), outcome.truth]
        return float(np.average(-np.log(np.maximum(given, np.finfo(float).eps)), weights=outcome.weights))
