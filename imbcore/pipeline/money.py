"""Decisions by money: what catching a positive row is worth, against what acting on any row costs."""

import numbers
from typing import Any, NamedTuple

import attrs
import numpy as np
from scipy import sparse, special

from imbcore.arrays import Array
from imbcore.components.outcome import Outcome
from imbcore.data.dataset import Dataset
from imbcore.data.schema import TypedRows
from imbcore.data.tables import position_of
from imbcore.errors import ImbcoreError, notice
from imbcore.pipeline.intervals import Tested, interval_of

NEVER = 1e3
"""In log-odds."""


@attrs.frozen
class Stakes:
    """A fitted model's value and cost."""

    column: int | None
    """Of the cells, or None if every row has the usual value."""
    usual_value: float
    action_cost: float
    least_gain: float | None = None
    """The expected value above which a row is flagged, or None if the decisions have another goal."""

    @classmethod
    def of(cls, value: Any, action_cost: float | None, data: Dataset) -> "Stakes":
        if data.positive is None:
            raise ImbcoreError("With more than two classes, a value needs a positive class named.")
        if isinstance(value, numbers.Real):
            return cls(None, float(value), action_cost or 0.0)
        schema = data.typed.schema
        column = schema.used.index(position_of(value, data.as_table(), "value"))
        if schema.content(column) != "numbers" or sparse.issparse(data.typed.cells):
            raise ImbcoreError(f"The value must be an amount, but column {value!r} holds {schema.content(column)}.")
        if np.isnan(data.typed.cells[:, column]).all():
            raise ImbcoreError(f"The value must be an amount, but column {value!r} is empty.")
        return cls(column, float(data.statistics.means[column]), action_cost or 0.0)

    def values(self, rows: TypedRows) -> Array:
        """What catching each row is worth."""
        if self.column is None:
            return np.full(len(rows), self.usual_value)
        values = rows.values(self.column)
        if np.isnan(values).any():
            name = rows.column_names()[self.column]
            notice(f"Rows that have no {name!r} are given its mean in training as their value, {self.usual_value:.6g}.")
        return np.where(np.isnan(values), self.usual_value, values)

    def expected(self, probabilities: Array, values: Array) -> Array:
        """What acting on each row is expected to gain."""
        gains: Array = probabilities * values - self.action_cost
        return gains

    def within(self, capacity: float | None, gains: Array, weights: Array) -> "Stakes":
        """Flag what pays and, given the held-out rows' expected gains, no more than a share of the rows."""
        order = np.argsort(-gains)
        first_left = np.searchsorted(np.cumsum(weights[order]), (capacity or 1) * weights.sum() * (1 + 1e-9), "right")
        return attrs.evolve(
            self, least_gain=max(0.0, float(gains[order[first_left]])) if first_left < len(gains) else 0.0
        )

    def thresholds(self, values: Array) -> Array:
        """The probability above which each row is flagged."""
        needed = self.action_cost + (self.least_gain or 0.0)
        return np.where(values > needed, needed / np.where(values > needed, values, 1), 1.0)

    def decided(self, logits: Array, positive: int, values: Array) -> Array:
        """Scores in which the positive class leads where acting pays, by its log-odds over the row's threshold."""
        others = np.delete(logits, positive, axis=1)
        log_odds = logits[:, positive] - special.logsumexp(others, axis=1)
        scores = logits.copy()
        scores[:, positive] = others.max(axis=1) + log_odds - special.logit(self.thresholds(values)).clip(-NEVER, NEVER)
        return scores


class Profit(NamedTuple):
    """What the tested rows would have earned: by the model's decisions, and by acting on all, at random and on none."""

    model: float
    interval: tuple[float, float]
    all: float
    random: float
    """On as many rows as the model flags."""
    none: float
    flagged: float
    """The number of rows."""

    @classmethod
    def of(cls, tested: Tested, gains: Array, data: Dataset) -> "Profit":
        """`gains` are what acting on each tested row earned."""
        outcome, n_passes = tested.outcome, len(tested.rows) / len(np.unique(tested.rows))
        is_flagged, total = outcome.decisions == outcome.positive, outcome.weights.sum() / n_passes

        def earned(some: Outcome) -> float:
            return float(total * np.average(gains * is_flagged, weights=some.weights))

        on_all, flagged = (float(np.average(it, weights=outcome.weights)) for it in (gains, is_flagged))
        interval = interval_of(earned, (-np.inf, np.inf), [tested], data)
        return cls(earned(outcome), interval, on_all * total, on_all * total * flagged, 0.0, flagged * total)
