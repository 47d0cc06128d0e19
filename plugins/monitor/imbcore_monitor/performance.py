"""Metrics and calibration from a tally, each with its spread under resampling."""

from collections.abc import Iterator
from typing import NamedTuple

import attrs
import numpy as np
from scipy import special

import imbcore
from imbcore import Array, Outcome, share
from imbcore.pipeline import Tally, calibration_slope

OF_DECISIONS = ("recall", "precision", "f1", "balanced-accuracy")
OF_PROBABILITIES = ("roc-auc", "average-precision", "brier")
N_DRAWS, SURE = 100, 2.6
LEAST_FALLS = {"roc-auc": 0.02, "recall": 0.1}
LEAST_RATIO = 1.25
"""Of the rows of a class to those that the probabilities promised."""
REFIT_RATIO = 1.1
"""A model is calibrated on its folds, and fitted again on all rows. That alone can move its rate this far."""


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    error: float


def measured(tally: Tally, positive: int | None, rows_per_group: float) -> dict[str, Estimate]:
    """With no positive class, a metric is the mean over the classes."""
    rng, codes = (
        np.random.default_rng(0),
        np.flatnonzero(tally.confusion.sum(axis=1)).tolist() if positive is None else [positive],
    )

    def drawn(weights: Array) -> Array:
        return rng.gamma(weights / rows_per_group) * rows_per_group

    def values(confusion: Array, by_class: list[Outcome]) -> dict[str, float]:
        truth, decisions = np.indices(confusion.shape).reshape(2, -1)
        decided = Outcome(
            classes=np.arange(len(confusion)),
            truth=truth,
            decisions=decisions,
            weights=confusion.ravel(),
            positive=positive,
        )
        found = {name: measure.of(decided) for name, measure in of_decisions.items()}
        return found | {
            name: float(np.mean(list(map(measure.of, by_class))))
            for name, measure in of_probabilities.items()
            if by_class
        }

    outcomes = [it for code in codes if (it := against_the_rest(tally, code)).support.all()]
    has_class = positive is None or tally.confusion[positive].any()
    of_decisions = {name: imbcore.metric(name) for name in OF_DECISIONS if has_class}
    n_flagged = tally.confusion.sum() if positive is None else tally.confusion[:, positive].sum()
    if not n_flagged:
        of_decisions.pop("precision", None)
    of_probabilities = {name: imbcore.metric(name) for name in OF_PROBABILITIES}
    draws = [
        values(drawn(tally.confusion), [attrs.evolve(it, weights=drawn(it.weights) + 1e-12) for it in outcomes])
        for _ in range(N_DRAWS)
    ]
    support = tally.confusion.sum(axis=1)
    estimates, fewest = {}, support[support > 0].min()
    for name, value in values(tally.confusion, outcomes).items():
        error = float(np.std([draw[name] for draw in draws], ddof=1))
        # No draw differs from a count of none or all, so the rule of three steps in.
        n_counted = n_flagged if name == "precision" else fewest
        reach = 1.96 * error if error > 1e-9 else float(3 * rows_per_group / n_counted)
        estimates[name] = Estimate(value, max(0.0, value - reach), min(1.0, value + reach), error)
    return estimates


def against_the_rest(tally: Tally, code: int) -> Outcome:
    """One class's bins, as weighted rows of two classes."""
    bins, truth = np.nonzero(tally.weights[code])
    own = share(tally.probabilities[code], tally.weights[code].sum(axis=1))[bins]
    both = np.column_stack([1 - own, own])
    return Outcome(
        classes=np.arange(2),
        truth=truth,
        weights=tally.weights[code][bins, truth],
        positive=1,
        scores=both,
        probabilities=both,
    )


def calibration_of(tally: Tally, code: int) -> dict[str, object]:
    outcome = against_the_rest(tally, code)
    assert outcome.probabilities is not None
    said, total = outcome.probabilities[:, 1], outcome.weights.sum()
    expected = np.cumsum(said * outcome.weights)
    groups = (np.clip(outcome.support[1] // 25, 3, 10) * expected / (expected[-1] * (1 + 1e-9) + 1e-300)).astype(
        np.intp
    )
    groups = groups[np.searchsorted(said, said)]  # The two rows of one bin stay together.
    sums = [np.bincount(groups, outcome.weights * values) for values in (1, said, outcome.truth)]
    return {
        "predicted": float(expected[-1] / total),
        "observed": float(outcome.support[1] / total),
        "slope": calibration_slope(said, outcome.truth, outcome.weights),
        "bins": [{"rows": n, "predicted": a / n, "observed": b / n} for n, a, b in np.transpose(sums).tolist() if n],
    }


def falls(now: dict[str, Estimate], held_out: dict[str, Estimate], fewer_by: float) -> Iterator[str]:
    """The metrics that are worse than in training by more than chance, and by enough to matter.

    Training held out `fewer_by` times as many rows of the class.
    """
    for name, least in LEAST_FALLS.items():
        if name in now and name in held_out:
            # With few rows of the class, their own spread says too little.
            error = np.hypot(max(now[name].error, held_out[name].error * np.sqrt(fewer_by)), held_out[name].error)
            fall = held_out[name].value - now[name].value
            if fall > max(least, SURE * error):
                yield f"{name} is {now[name].value:.3f}, against {held_out[name].value:.3f} in training"


def is_miscalibrated(tally: Tally, code: int, n_trained: float, rows_per_group: float, n_classes_tested: int) -> bool:
    """`n_trained` rows of the class set the model's rate, and that has an error too."""
    expected, observed = (
        tally.probabilities[code].sum() / rows_per_group,
        tally.weights[code, :, 1].sum() / rows_per_group,
    )
    # The square root evens out the spread of a count.
    error = np.sqrt((1 + expected * rows_per_group / n_trained) / 4)
    nearest = np.clip(observed, expected / REFIT_RATIO, expected * REFIT_RATIO)
    gap = abs(np.sqrt(observed + 0.375) - np.sqrt(nearest + 0.375))
    is_sure = special.ndtr(-gap / error) < special.ndtr(-SURE) / n_classes_tested
    return bool(is_sure and not expected / LEAST_RATIO <= observed <= expected * LEAST_RATIO)
