"""What an evaluation returns."""

from typing import Literal

import attrs
import numpy as np

from imbcore.arrays import Array
from imbcore.components.outcome import Outcome, share
from imbcore.data.dataset import Dataset
from imbcore.lazy import lazy
from imbcore.pipeline.rates import clusterings_of, rate_with_interval
from imbcore.registry import registry

MOST_GIVEAWAYS = 5
TextTable = tuple[list[str], list[list[str]]]
"""A header and rows."""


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


@attrs.frozen
class Score:
    """A value in each fold."""

    folds: list[float]

    @property
    def mean(self) -> float:
        return float(np.mean(self.folds))

    @property
    def std(self) -> float:
        return float(np.std(self.folds, ddof=1)) if len(self.folds) > 1 else 0.0

    def summary(self) -> dict[str, object]:
        return {"mean": self.mean, "std": self.std, "folds": self.folds}

    def __repr__(self) -> str:
        return f"{self.mean:.3f} ± {self.std:.3f}"


@attrs.frozen(eq=False, repr=False, slots=False)
class Evaluation:
    """What `evaluate` returns. Indexed by a metric's name, it gives that one's `mean`, `std` and `folds`.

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

    @property
    def metrics(self) -> dict[str, Score]:
        return {name: Score([fold.metrics[name] for fold in self.folds]) for name in self.folds[0].metrics}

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
        """The positive class's rate over all folds, and its 95% interval, which allows for groups and periods."""
        outcome, rows = self.outcome, self.test_rows
        is_flagged, is_positive = np.asarray(outcome.decisions == outcome.positive), outcome.truth == outcome.positive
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
        rows = [[name, f"{score.mean:.3f}", f"{score.std:.3f}"] for name, score in self.metrics.items()]
        return ["metric", "mean", "std"], rows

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
