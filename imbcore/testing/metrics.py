"""Checks of metrics."""

from typing import Any

import numpy as np

from imbcore.components.metric import Metric
from imbcore.testing.cases import check, expect
from imbcore.testing.runs import predictions


@check(Metric)
def weights(metric: Metric) -> None:
    """Whole weights equal repeated rows, and the value stays within `bounds`. Use `outcome.weights` throughout."""
    low, high = metric.bounds
    for n_classes in (2, 3):
        y, given = predictions(metric, n_classes, skill=1)
        repeats = np.random.default_rng(1).integers(0, 5, len(y))
        weighted = metric.compute(y, given, repeats)
        expect(np.isclose(weighted, metric.compute(y.repeat(repeats), given.repeat(repeats, axis=0))), "they differ")
        expect(low <= weighted <= high, f"{weighted} lies outside {metric.bounds}")


@check(Metric)
def direction(metric: Metric) -> None:
    """A perfect model beats a guessing one. For a loss, set `greater_is_better = False`."""
    for n_classes in (2, 3):
        perfect, guessing = (metric.compute(*predictions(metric, n_classes, skill)) for skill in (100, 0))
        expect(perfect > guessing if metric.greater_is_better else perfect < guessing, f"{perfect} against {guessing}")


@check(Metric)
def absent_classes(metric: Metric) -> None:
    """A class that is only predicted, or never, gives a number. Divide with `imbcore.share`."""
    y, given = predictions(metric, 3, skill=1)
    values = [metric.compute(y[y < 2], given[y < 2], classes=np.arange(3)), metric.compute(y, given[[0] * len(y)])]
    expect(all(metric.bounds[0] <= value <= metric.bounds[1] for value in values), f"the values are {values}")


@check(Metric)
def labels(metric: Metric) -> None:
    """Renaming the labels or reordering the rows changes nothing. Read `outcome.positive`, and let ties go together."""
    for n_classes in (2, 3):
        y, given = predictions(metric, n_classes, skill=1)
        names: Any = np.array(["z", "y", "x"])
        renamed = names[given] if metric.needs == "decisions" else given[:, ::-1]
        expect(np.isclose(metric.compute(y, given), metric.compute(names[y][::-1], renamed[::-1])), "the value changes")
