"""An evaluation, for people and for programs."""

from typing import Any

import numpy as np
import polars as pl

from imbcore import Evaluation, Pipeline
from imbcore.cli.terminal import show, show_table

MOST_CLASSES_IN_MATRIX = 30
MOST_IMPORTANCES = 25


def as_document(evaluation: Evaluation, times: pl.Series | None, model: Pipeline) -> dict[str, Any]:
    outcome, (before, after) = evaluation.outcome, evaluation.training_counts
    labels = [str(label) for label in outcome.classes.tolist()]
    rates = zip(labels, outcome.recalls.tolist(), outcome.precisions.tolist(), strict=True)
    document: dict[str, Any] = {
        "metrics": {name: score.summary() for name, score in evaluation.metrics.items()},
        "sampling": {
            "before": dict(zip(labels, before.tolist(), strict=True)),
            "after": dict(zip(labels, after.tolist(), strict=True)),
        },
        "per_class": {label: {"recall": recall, "precision": precision} for label, recall, precision in rates},
        "confusion": {"labels": labels, "matrix": outcome.confusion.tolist()},
        "decision": _decision(evaluation),
        "choices": [fold.choices for fold in evaluation.folds],
        "giveaways": evaluation.giveaways,
        "segments": {
            column: {level: segment.summary() for level, segment in segments.items()}
            for column, segments in evaluation.segments.items()
        },
        "weak_segment": evaluation.weak_segment and evaluation.weak_segment._asdict(),
    }
    if evaluation.profit:
        document["profit"] = evaluation.profit._asdict()
    if times is not None and outcome.positive is not None:
        document["periods"] = _periods(evaluation, times, model)
    if importances := evaluation.importances:
        document["importances"] = {name: score.summary() for name, score in importances.items()}
        document["importance_metric"] = evaluation.importance_metric
    return document


def show_evaluation(
    evaluation: Evaluation, document: dict[str, Any], protocol: str, repeats: int, has_goal: bool
) -> None:
    outcome = evaluation.outcome
    labels = outcome.classes.tolist()
    show(f"Tested on {protocol}")
    for sentence in evaluation.choices():
        show(f"          {sentence}")
    if np.ptp(outcome.weights):
        show("          The metrics, the confusion matrix and the shares below are weighted.")
    show_table(*evaluation.metric_table())
    show_table(*evaluation.class_table())
    if len(labels) <= MOST_CLASSES_IN_MATRIX:
        rows = (
            [label, *(f"{cell:,.0f}" for cell in row)]
            for label, row in zip(labels, outcome.confusion / repeats, strict=True)
        )
        show_table(["confusion: true \\ predicted", *labels], rows)
    if has_goal and document["decision"]:
        _show_decision(document["decision"])
    if evaluation.profit:
        show_table(*evaluation.profit_table())
    for column in evaluation.segments:
        show_table(*evaluation.segment_table(column))
    if "periods" in document:
        _show_periods(document["periods"])
    if importances := list(evaluation.importances.items()):
        rows = ([name, f"{score.mean:.4f}", f"{score.std:.4f}"] for name, score in importances[:MOST_IMPORTANCES])
        show_table(["column", f"importance (loss of {evaluation.importance_metric} when shuffled)", "std"], rows)
    for table in document.get("tables", ()):
        show()
        show(table["title"])
        show_table(table["header"], table["rows"], left=2)
    weak = [f"Weak spot: {evaluation.weak_segment}"] if evaluation.weak_segment else []
    for sentence in (*weak, *evaluation.giveaway_sentences()):
        show()
        show(sentence)


def _decision(evaluation: Evaluation) -> dict[str, Any] | None:
    outcome = evaluation.outcome
    if outcome.positive is None or outcome.decisions is None:
        return None
    thresholds = [fold.threshold for fold in evaluation.folds if fold.threshold is not None]
    (recall, *of_recall), (precision, *of_precision) = evaluation.rate("recall"), evaluation.rate("precision")
    return {
        "thresholds": thresholds,
        "flagged": float(np.average(outcome.decisions == outcome.positive, weights=outcome.weights)),
        "recall": {"value": recall, "interval": of_recall},
        "precision": {"value": precision, "interval": of_precision},
    }


def _periods(evaluation: Evaluation, times: pl.Series, model: Pipeline) -> list[dict[str, Any]]:
    """A floor is set on the past. Under drift no method can promise it, so each period shows how it went."""
    periods = []
    for fold in evaluation.folds:
        outcome, own = fold.outcome, times[fold.test_rows].sort()
        rates = {"recall": outcome.recalls[outcome.positive], "precision": outcome.precisions[outcome.positive]}
        period = {"from": str(own[0]), "to": str(own[-1]), "rows": len(own), **{it: float(rates[it]) for it in rates}}
        if floor := model.min_recall or model.min_precision:
            period["meets_floor"] = bool(rates["recall" if model.min_recall else "precision"] >= floor)
        periods.append(period)
    return periods


def _show_periods(periods: list[dict[str, Any]]) -> None:
    floors = {True: "met", False: "MISSED", None: ""}
    rows = [
        [
            it["from"],
            it["to"],
            f"{it['rows']:,}",
            f"{it['recall']:.3f}",
            f"{it['precision']:.3f}",
            floors[it.get("meets_floor")],
        ]
        for it in periods
    ]
    show_table(["period from", "to", "rows", "recall", "precision", "floor" if rows[0][-1] else ""], rows, left=2)


def _show_decision(decision: dict[str, Any]) -> None:
    show()
    if cuts := decision["thresholds"]:
        spread = f" (from {min(cuts):.3f} to {max(cuts):.3f} over the folds)" if len(cuts) > 1 else ""
        show(f"Threshold  a probability of {np.mean(cuts):.3f}{spread}")
    show(f"Flagged    {decision['flagged']:.1%} of the rows")
    for name in ("recall", "precision"):
        low, high = decision[name]["interval"]
        show(f"{name.title():<10} {decision[name]['value']:.3f} (95% interval {low:.3f} to {high:.3f})")
