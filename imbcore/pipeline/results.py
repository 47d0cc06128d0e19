"""What an evaluation returns."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, Literal

import attrs
import numpy as np

from imbcore.arrays import Array
from imbcore.components.base import TextTable
from imbcore.components.metric import Metric
from imbcore.components.outcome import Outcome, share
from imbcore.data.dataset import Dataset
from imbcore.data.schema import TypedRows
from imbcore.lazy import lazy
from imbcore.pipeline.display import Displayed
from imbcore.pipeline.intervals import Tested, interval_of
from imbcore.pipeline.money import Profit, Stakes
from imbcore.pipeline.rates import clusterings_of, rate_with_interval
from imbcore.pipeline.segments import Segment, WeakSegment, segments_of, weakest_segment
from imbcore.registry import registry

MOST_GIVEAWAYS = 5


@attrs.frozen(eq=False, kw_only=True)
class Fold:
    """One fold of an `Evaluation`. Counts are by class, in the order of `outcome.classes`."""

    index: int
    test_rows: Array
    outcome: Outcome
    metrics: dict[str, float]
    class_counts: Array
    """The training rows."""
    sampled_counts: Array
    """The rows that a model learnt from: the mean over the sampler's draws."""
    threshold: float | None = None
    importances: dict[str, float] = attrs.field(factory=dict)
    diagnostics: dict[str, Array] = attrs.field(factory=dict)
    choices: list[str] = attrs.field(factory=list)
    """What the model chose for itself on its training rows, in words."""
    seconds: float
    model: Any = None
    """The fitted model, if `keep_models` asked for it."""


@attrs.frozen
class Score:
    """A value in each fold."""

    folds: list[float]
    find_interval: Callable[[], tuple[float, float]] | None = attrs.field(default=None, eq=False)

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% interval of a metric's mean, which allows for groups and time."""
        return self.find_interval() if self.find_interval else None

    @property
    def mean(self) -> float:
        return float(np.mean(self.folds))

    @property
    def std(self) -> float:
        return float(np.std(self.folds, ddof=1)) if len(self.folds) > 1 else 0.0

    def summary(self) -> dict[str, object]:
        interval = {"interval": list(self.interval)} if self.interval else {}
        return {"mean": self.mean, "std": self.std, "folds": self.folds, **interval}

    def __repr__(self) -> str:
        return f"{self.mean:.3f} ± {self.std:.3f}"


@attrs.frozen(eq=False, repr=False, slots=False)
class Evaluation(Displayed):
    """What `evaluate` returns. Indexed by a metric's name, it gives that one's `mean`, `interval`, `std` and `folds`.

    Examples
    --------
    >>> result = imbcore.evaluate(imbcore.Pipeline(learner="logistic"), X, y, cv=3, metrics="f1")
    >>> len(result["f1"].folds), float(result.outcome.confusion.sum())
    (3, 340.0)
    """

    folds: list[Fold]
    data: Dataset | None = None
    """All the rows that the folds were made of."""
    importance_metric: str | None = None
    """The metric that `importances` are losses of."""
    measures: Mapping[str, Metric] = attrs.field(factory=dict)
    by: Mapping[str, TypedRows] = attrs.field(factory=dict)
    """The columns whose `segments` are wanted."""
    stakes: Stakes | None = None
    _intervals: dict[str, tuple[float, float]] = attrs.field(factory=dict, init=False)

    @property
    def metrics(self) -> dict[str, Score]:
        return {
            name: Score(
                [fold.metrics[name] for fold in self.folds],
                functools.partial(self._interval, name) if name in self.measures else None,
            )
            for name in self.folds[0].metrics
        }

    def _interval(self, name: str) -> tuple[float, float]:
        if name not in self._intervals:
            folds, measure = [Tested(fold.outcome, fold.test_rows) for fold in self.folds], self.measures[name]
            self._intervals[name] = interval_of(measure.of, measure.bounds, folds, self.data)
        return self._intervals[name]

    @lazy
    def segments(self) -> dict[str, dict[str, Segment]]:
        """For each column of `by`, and each of its bands or levels: the rows, the rates and the metrics."""
        if not self.by or self.data is None:
            return {}
        outcome = self.outcome
        if outcome.probabilities is not None:  # Only those mean the same in every fold.
            outcome = attrs.evolve(outcome, scores=outcome.probabilities)
        tested = Tested(outcome, self.test_rows)
        return {name: segments_of(column, tested, self.measures, self.data) for name, column in self.by.items()}

    @lazy
    def weak_segment(self) -> WeakSegment | None:
        """The range or level of one column in which the model misses far more than elsewhere, beyond chance."""
        return None if self.data is None else weakest_segment(Tested(self.outcome, self.test_rows), self.data)

    @lazy
    def gains(self) -> Array | None:
        """If the model has a `value`, what acting on each tested row would have earned."""
        if self.stakes is None or self.data is None:
            return None
        outcome, values = self.outcome, self.stakes.values(self.data.typed)[self.test_rows]
        return self.stakes.expected(outcome.truth == outcome.positive, values)

    @lazy
    def profit(self) -> Profit | None:
        """If the model has a `value`, what its decisions would have earned on the tested rows."""
        if self.gains is None or self.data is None:
            return None
        return Profit.of(Tested(self.outcome, self.test_rows), self.gains, self.data)

    @property
    def outcome(self) -> Outcome:
        """The held-out predictions of all folds, with `confusion`, `recalls` and `precisions`."""
        return Outcome.pooled([fold.outcome for fold in self.folds])

    @property
    def test_rows(self) -> Array:
        """The row that each of `outcome`'s predictions is for."""
        return np.concatenate([fold.test_rows for fold in self.folds])

    @property
    def importances(self) -> dict[str, Score]:
        """With `explain`, how much worse the metric gets when a column is shuffled. The largest comes first."""
        scores = {name: Score([fold.importances[name] for fold in self.folds]) for name in self.folds[0].importances}
        return dict(sorted(scores.items(), key=lambda item: -item[1].mean))

    @property
    def training_counts(self) -> tuple[Array, Array]:
        """A fold's training rows by class, before and after sampling: the mean over the folds."""
        before, after = np.mean([(fold.class_counts, fold.sampled_counts) for fold in self.folds], axis=0)
        return before, after

    def rate(self, name: Literal["recall", "precision"]) -> tuple[float, float, float]:
        """The positive or else the rarest class's rate over all folds, and its 95% interval by groups and periods."""
        outcome, rows = self.outcome, self.test_rows
        is_flagged, is_positive = np.asarray(outcome.decisions == outcome.focus), outcome.truth == outcome.focus
        is_hit, is_trial = (is_flagged, is_positive) if name == "recall" else (is_positive, is_flagged)
        clusterings = [] if self.data is None else clusterings_of(self.data, rows, len(self.folds))
        repeats = len(rows) / len(np.unique(rows))
        return rate_with_interval(is_hit, np.where(is_trial, outcome.weights, 0), clusterings, repeats)

    @property
    def is_nearly_perfect(self) -> bool:
        """Whether some class is told from the rest so well that a leak is worth looking for."""
        outcome = self.outcome
        if outcome.decisions is None:
            return False
        false_alarms = outcome.confusion.sum(axis=0) - outcome.confusion.diagonal()
        return bool((outcome.recalls - share(false_alarms, outcome.support.sum() - outcome.support)).max() > 0.8)

    @lazy
    def giveaways(self) -> dict[str, float]:
        """The columns that alone nearly give the target away, each with the balanced accuracy that it reaches."""
        return {} if self.data is None else dict(registry.readers.imbcore_giveaways(data=self.data) or {})

    def giveaway_sentences(self) -> list[str]:
        return [
            f"{name!r} alone nearly gives the target away (balanced accuracy {accuracy:.3f}). "
            f"If it is not known before the outcome, leave it out (--drop)."
            for name, accuracy in list(self.giveaways.items())[:MOST_GIVEAWAYS]
        ]

    def choices(self) -> list[str]:
        """What the model chose in the first fold, as an example of what it does in each."""
        chosen = self.folds[0].choices
        return ["In the first fold:", *chosen] if chosen and len(self.folds) > 1 else chosen

    def metric_table(self) -> TextTable:
        rows = [
            [
                name,
                f"{score.mean:.3f}",
                f"{score.std:.3f}",
                "{:.3f} to {:.3f}".format(*score.interval) if score.interval else "",
            ]
            for name, score in self.metrics.items()
        ]
        return ["metric", "mean", "std", "95% interval"], rows

    def segment_table(self, column: str) -> TextTable:
        names, rows = list(dict.fromkeys(["recall", "precision", *self.measures])), []
        for level, (count, rate, flagged, metrics) in self.segments[column].items():
            values = [f"{metrics[name][0]:.3f}" if name in metrics else "" for name in names]
            interval = "{1:.2f} to {2:.2f}".format(*metrics["recall"]) if "recall" in metrics else ""
            rows.append([level, f"{count:,}", f"{rate:.1%}", f"{flagged:.1%}", values[0], interval, *values[1:]])
        label = self.outcome.classes[self.outcome.focus]
        if self.outcome.positive is None:
            names = [f"mean {name}" if name in ("recall", "precision") else name for name in names]
        return [column, "rows", f"share of {label}", "flagged", names[0], "95% interval", *names[1:]], rows

    def profit_table(self) -> TextTable:
        assert self.profit is not None
        profit, n_rows = self.profit, self.outcome.weights.sum() * len(np.unique(self.test_rows)) / len(self.test_rows)
        rows = [
            ["the flagged rows", profit.flagged, profit.model, "{:,.0f} to {:,.0f}".format(*profit.interval)],
            ["as many at random", profit.flagged, profit.random, ""],
            ["all rows", n_rows, profit.all, ""],
            ["none", 0, profit.none, ""],
        ]
        return ["acting on", "rows", "profit", "95% interval"], [
            [str(a), f"{b:,.0f}", f"{c:,.0f}", str(d)] for a, b, c, d in rows
        ]

    def class_table(self) -> TextTable:
        outcome = self.outcome
        columns = zip(outcome.classes, *self.training_counts, outcome.recalls, outcome.precisions, strict=True)
        rows = [[str(label), f"{a:,.0f}", f"{b:,.0f}", f"{r:.3f}", f"{p:.3f}"] for label, a, b, r, p in columns]
        return ["class", "before sampling", "after sampling", "recall", "precision"], rows

    def __getitem__(self, name: str) -> Score:
        return self.metrics[name]

    def __repr__(self) -> str:
        width = max(map(len, self.metrics), default=0)
        return "\n".join(f"{name:<{width}}  {score}" for name, score in self.metrics.items())
