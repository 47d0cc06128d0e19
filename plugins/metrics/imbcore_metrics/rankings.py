"""Metrics of the order in which scores put the rows. Rows with equal scores go together."""

from typing import ClassVar

import numpy as np

from imbcore import Array, ImbcoreError, Outcome, component, constraints, param, share
from imbcore.components import Needs
from imbcore_metrics.averaging import PerClass


def gains(outcome: Outcome, code: int) -> tuple[Array, Array]:
    """From 0 on, the weight of the class's rows and of all rows that score at least each distinct score."""
    assert outcome.scores is not None
    order = np.argsort(-outcome.scores[:, code])
    ranked = outcome.scores[order, code]
    is_last_of_tie = np.append(ranked[1:] != ranked[:-1], True)
    weights = outcome.weights[order]
    hits = np.cumsum(weights * (outcome.truth[order] == code))[is_last_of_tie]
    return np.append(0.0, hits), np.append(0.0, np.cumsum(weights)[is_last_of_tie])


@component()
class Ranking(PerClass):
    needs: ClassVar[Needs] = "scores"


@component("roc-auc")
class RocAuc(Ranking):
    """The chance that a row of the class outranks another row."""

    def of_class(self, outcome: Outcome, code: int) -> float:
        hits, flagged = gains(outcome, code)
        if not outcome.support[code] or np.count_nonzero(outcome.support) < 2:
            raise ImbcoreError("roc-auc needs test rows of the positive class and of another, with weights above 0.")
        false_alarms = flagged - hits
        return float(np.clip(np.trapezoid(hits, false_alarms) / (hits[-1] * false_alarms[-1]), 0, 1))


@component("average-precision")
class AveragePrecision(Ranking):
    """The area under the precision-recall curve, step by step."""

    def of_class(self, outcome: Outcome, code: int) -> float:
        hits, flagged = gains(outcome, code)
        return min(1.0, float(share(np.diff(hits) @ share(hits, flagged)[1:], hits[-1])))


@component("precision-at")
class PrecisionAt(Ranking):
    """The precision among the rows that score highest. A tie at the cut counts in proportion."""

    k: float = param(
        0.1, constraints.whole() | constraints.real(above=0, at_most=1), "How many rows, or what share of them."
    )

    def of_class(self, outcome: Outcome, code: int) -> float:
        hits, flagged = gains(outcome, code)
        cut = self.k * flagged[-1] if isinstance(self.k, float) else min(self.k, flagged[-1])
        return min(1.0, float(np.interp(cut, flagged, hits) / cut))
