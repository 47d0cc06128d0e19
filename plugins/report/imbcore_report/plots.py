"""Each function returns a matplotlib figure. Evaluate with `probabilities=True` for those that show probabilities."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from imbcore import Array, Evaluation, ImbcoreError, Outcome, share
from imbcore.pipeline import calibration_slope
from imbcore_report import curves
from imbcore_report.canvas import GUIDE, THIRD_OF_A_PAGE, canvas, legend, rows_canvas, short, styled
from imbcore_report.decision_plots import decision_curve, intervals, profit, segments
from imbcore_report.ranks import critical_difference
from imbcore_report.reason_plots import drivers, effect, reasons
from imbcore_report.resampling import resampling

__all__ = [
    "calibration",
    "confusion",
    "critical_difference",
    "decision_curve",
    "diagnostic",
    "drivers",
    "effect",
    "importance",
    "intervals",
    "precision_recall",
    "profit",
    "reasons",
    "resampling",
    "roc",
    "segments",
    "threshold",
]

Evaluations = Evaluation | Mapping[str, Evaluation]
MOST_CURVES, MOST_BARS, MOST_CLASSES = 10, 20, 25


class Subject(NamedTuple):
    """What one curve is about."""

    name: object
    outcome: Outcome
    code: int


def _named(evaluations: Evaluations) -> Mapping[str, Evaluation]:
    return evaluations if isinstance(evaluations, Mapping) else {"": evaluations}


def _subjects(evaluations: Evaluations) -> list[Subject]:
    """A curve for each method's positive class or, if a lone method has none, for each class against the rest."""
    named = _named(evaluations)
    outcomes = {name: named[name].outcome for name in list(named)[:MOST_CURVES]}
    first = next(iter(outcomes.values()))
    if len(outcomes) > 1 or first.positive is not None:
        return [Subject(name, outcome, outcome.focus) for name, outcome in outcomes.items()]
    rarest = [code for code in np.argsort(first.support).tolist() if first.support[code]]
    return [Subject(first.classes[code], first, code) for code in rarest[:MOST_CURVES]]


def _curve_plot(
    title: str, x: str, y: str, subjects: list[Subject], points: Sequence[tuple[Array, Array]], **style: Any
) -> tuple[Figure, Axes]:
    figure, axes = canvas(title, x, y, THIRD_OF_A_PAGE)
    lines = [axes.plot(xs, ys, **style)[0] for xs, ys in points]
    legend(figure, lines, [subject.name for subject in subjects])
    return figure, axes


def _mark_decisions(axes: Axes, subjects: list[Subject], point: Callable[[Outcome, int], tuple[float, float]]) -> None:
    """A dot on each curve, where the model's own threshold is."""
    for line, (_, outcome, code) in zip(list(axes.lines), subjects, strict=False):
        if outcome.decisions is not None:
            axes.scatter(*point(outcome, code), s=25, color=line.get_color(), zorder=3, clip_on=False)


def _false_alarm_rate(outcome: Outcome, code: int) -> float:
    return float(share(np.delete(outcome.confusion[:, code], code).sum(), np.delete(outcome.support, code).sum()))


@styled
def precision_recall(evaluations: Evaluations) -> Figure:
    subjects = _subjects(evaluations)
    sweeps = [curves.sweep(outcome, code) for _, outcome, code in subjects]
    points = [(swept.recall, swept.precision) for swept in sweeps]
    figure, axes = _curve_plot("Precision and recall", "recall", "precision", subjects, points, drawstyle="steps-pre")
    _mark_decisions(axes, subjects, lambda outcome, code: (outcome.recalls[code], outcome.precisions[code]))
    if len({subject.code for subject in subjects}) == 1:
        axes.axhline(sweeps[0].precision[-1], **GUIDE)
    axes.set(xlim=(0, 1), ylim=(0, 1.02))
    return figure


@styled
def roc(evaluations: Evaluations) -> Figure:
    subjects = _subjects(evaluations)
    points = [curves.roc(outcome, code) for _, outcome, code in subjects]
    figure, axes = _curve_plot("ROC", "false alarm rate", "recall", subjects, points)
    _mark_decisions(axes, subjects, lambda outcome, code: (_false_alarm_rate(outcome, code), outcome.recalls[code]))
    axes.plot([0, 1], [0, 1], **GUIDE)
    axes.set(xlim=(0, 1), ylim=(0, 1.02))
    return figure


@styled
def calibration(evaluations: Evaluations) -> Figure:
    subjects = _subjects(evaluations)
    for subject in subjects:
        curves.require_probabilities(subject.outcome)
    found = [curves.reliability(outcome, code) for _, outcome, code in subjects]
    title, (_, outcome, code) = "Calibration", subjects[0]
    if len(subjects) == 1:
        slope = calibration_slope(curves.ranking(outcome, code), outcome.truth == code, outcome.weights)
        title += "" if slope is None else f": slope {slope:.2f}"
    points = [(said, seen) for said, seen, _ in found]
    figure, axes = _curve_plot(title, "predicted probability", "true rate", subjects, points, marker="o", markersize=3)
    if len(subjects) == 1:
        (said, seen, n_rows), rows = found[0], next(iter(_named(evaluations).values())).test_rows
        axes.fill_between(said, *curves.band(seen, n_rows * len(np.unique(rows)) / len(rows)), alpha=0.2, linewidth=0)
    top = min(1.02, max(axes.get_xlim()[1], axes.get_ylim()[1]))
    axes.plot([0, 1], [0, 1], **GUIDE)
    axes.set(xlim=(0, top), ylim=(0, top))
    return figure


@styled
def threshold(evaluation: Evaluation) -> Figure:
    """What each cut would give. The dotted line is the model's own."""
    outcome = evaluation.outcome
    curves.require_probabilities(outcome)
    code = outcome.focus
    swept = curves.sweep(outcome, code)
    figure, axes = canvas(f"Threshold for {outcome.classes[code]}", "flag a probability of at least")
    series = {"recall": swept.recall, "precision": swept.precision, "flagged": swept.flagged}
    lines = [axes.plot(swept.cuts, values)[0] for values in series.values()]
    if cuts := [fold.threshold for fold in evaluation.folds if fold.threshold is not None]:
        lines.append(axes.axvline(float(np.mean(cuts)), **GUIDE))
    axes.set(xlim=(0, None), ylim=(0, 1.02))
    legend(figure, lines, [*series, "the model's"][: len(lines)])
    return figure


@styled
def confusion(evaluation: Evaluation) -> Figure:
    """Shaded by the share of each true class, so that a rare class shows. The numbers are per pass over the rows."""
    outcome, rows = evaluation.outcome, evaluation.test_rows
    counts = outcome.confusion * len(np.unique(rows)) / len(rows)
    shares = share(counts, counts.sum(axis=1, keepdims=True))
    labels = [short(label, 14) for label in outcome.classes]
    figure, axes = canvas("Confusion: a row for each true class", "predicted", names=labels[:MOST_CLASSES])
    middles = np.arange(len(counts))
    axes.pcolormesh(middles, middles, shares, cmap="Blues", vmin=0, vmax=1)
    axes.set(ylim=(len(counts) - 0.5, -0.5), xticks=[])
    if len(counts) <= MOST_CLASSES:
        axes.set_xticks(middles, [short(label, max(2, 44 // len(counts))) for label in labels])
        for (true, said), count in np.ndenumerate(counts):
            colour = "white" if shares[true, said] > 0.55 else "black"
            size = min(10, 70 / len(counts))
            axes.text(said, true, f"{count:,.0f}", ha="center", va="center", color=colour, size=size)
    else:
        axes.set_yticks([])
    return figure


@styled
def importance(evaluation: Evaluation) -> Figure:
    """Needs an evaluation with `explain`."""
    top = list(evaluation.importances.items())[:MOST_BARS]
    if not top:
        raise ImbcoreError("This plot shows importances. Evaluate with explain=True.")
    loss = f"loss of {evaluation.importance_metric} when shuffled"
    figure, axes = rows_canvas("Column importance, on held-out rows", loss, [name for name, _ in top])
    axes.barh(range(len(top)), [score.mean for _, score in top], xerr=[score.std for _, score in top], ecolor="#777777")
    return figure


@styled
def diagnostic(evaluation: Evaluation, name: str) -> Figure:
    """One of a component's named series, with a line for each fold."""
    figure, axes = canvas(name, size=(3.2, 2.4))
    found: list[Array] = [fold.diagnostics[name] for fold in evaluation.folds if name in fold.diagnostics]
    for series in found:
        style: dict[str, Any] = {"marker": "." if len(series) < 30 else None, "linewidth": 1, "alpha": 0.8}
        axes.plot(np.arange(1, len(series) + 1), series, **style)
    axes.locator_params(axis="x", integer=True)
    return figure
