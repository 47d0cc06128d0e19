"""An evaluation, for people and for programs."""

from typing import Any

import numpy as np

from imbcore import Array, Evaluation, Outcome
from imbcore.cli.terminal import show, show_table
from imbcore.pipeline import lower_bound

MOST_CLASSES_IN_MATRIX = 30
MOST_IMPORTANCES = 25


def as_document(evaluation: Evaluation) -> dict[str, Any]:
    outcome, (before, after) = evaluation.outcome, evaluation.training_counts
    labels = [str(label) for label in outcome.classes.tolist()]
    rates = zip(labels, outcome.recalls.tolist(), outcome.precisions.tolist(), strict=True)
    document = {
        "metrics": {name: score.summary() for name, score in evaluation.metrics.items()},
        "sampling": {
            "before": dict(zip(labels, before.tolist(), strict=True)),
            "after": dict(zip(labels, after.tolist(), strict=True)),
        },
        "per_class": {label: {"recall": recall, "precision": precision} for label, recall, precision in rates},
        "confusion": {"labels": labels, "matrix": outcome.confusion.tolist()},
        "decision": _decision(evaluation),
        "choices": [fold.choices for fold in evaluation.folds],
    }
    if importances := evaluation.importances:
        document["importances"] = {name: score.summary() for name, score in importances.items()}
    return document


def show_evaluation(evaluation: Evaluation, protocol: str, repeats: int, has_goal: bool) -> None:
    outcome = evaluation.outcome
    labels = outcome.classes.tolist()
    show(f"Tested on {protocol}")
    for sentence in evaluation.choices():
        show(f"          {sentence}")
    show_table(*evaluation.metric_table())
    show_table(*evaluation.class_table())
    if len(labels) <= MOST_CLASSES_IN_MATRIX:
        rows = (
            [label, *(f"{cell:,.0f}" for cell in row)]
            for label, row in zip(labels, outcome.confusion / repeats, strict=True)
        )
        show_table(["confusion: true \\ predicted", *labels], rows)
    if has_goal and (decision := _decision(evaluation)):
        _show_decision(decision)
    if importances := list(evaluation.importances.items()):
        rows = ([name, f"{score.mean:.4f}", f"{score.std:.4f}"] for name, score in importances[:MOST_IMPORTANCES])
        show_table(["column", "importance (loss when shuffled)", "std"], rows)


def _decision(evaluation: Evaluation) -> dict[str, Any] | None:
    outcome = evaluation.outcome
    if outcome.positive is None or outcome.decisions is None:
        return None
    is_flagged, is_positive = outcome.decisions == outcome.positive, outcome.truth == outcome.positive
    thresholds = [fold.threshold for fold in evaluation.folds if fold.threshold is not None]
    repeats = len(outcome.truth) / len(np.unique(evaluation.test_rows))
    return {
        "thresholds": thresholds,
        "flagged": float(np.average(is_flagged, weights=outcome.weights)),
        "recall": _rate(outcome, is_flagged, is_positive, repeats),
        "precision": _rate(outcome, is_positive, is_flagged, repeats),
    }


def _rate(outcome: Outcome, is_hit: Array, among: Array, repeats: float) -> dict[str, Any]:
    """With its 95% interval, for which a row counts once however often the folds were repeated."""
    weights = outcome.weights[among]
    if not weights.any():
        return {"value": 0.0, "interval": [0.0, 1.0]}
    rate, trials = float(np.average(is_hit[among], weights=weights)), weights.sum() ** 2 / (weights @ weights) / repeats
    low, low_of_misses = (float(lower_bound(share * trials, trials, 0.975)) for share in (rate, 1 - rate))
    return {"value": rate, "interval": [low, 1 - low_of_misses]}


def _show_decision(decision: dict[str, Any]) -> None:
    show()
    if cuts := decision["thresholds"]:
        spread = f" (from {min(cuts):.3f} to {max(cuts):.3f} over the folds)" if len(cuts) > 1 else ""
        show(f"Threshold  a probability of {np.mean(cuts):.3f}{spread}")
    show(f"Flagged    {decision['flagged']:.1%} of the rows")
    for name in ("recall", "precision"):
        low, high = decision[name]["interval"]
        show(f"{name.title():<10} {decision[name]['value']:.3f} (95% interval {low:.3f} to {high:.3f})")
