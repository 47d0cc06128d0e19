"""What an evaluation returns."""

import attrs
import numpy as np

from imbcore.arrays import Array
from imbcore.components.outcome import Outcome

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


@attrs.frozen(eq=False, repr=False)
class Evaluation:
    """What `evaluate` returns. Indexed by a metric's name, it gives that one's `mean`, `std` and `folds`.

    Examples
    --------
    >>> result = imbcore.evaluate(imbcore.Pipeline(learner="logistic"), X, y, cv=3, metrics="f1")
    >>> len(result["f1"].folds), float(result.outcome.confusion.sum())
    (3, 340.0)
    """

    folds: list[Fold]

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
