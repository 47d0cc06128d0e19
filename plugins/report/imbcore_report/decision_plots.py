"""What the decisions are worth, how sure the figures are, and for whom they hold."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from imbcore import Evaluation, ImbcoreError
from imbcore_report import curves
from imbcore_report.canvas import GUIDE, canvas, legend, rows_canvas, styled


def _ranges(title: str, x: str, rows: Mapping[str, tuple[float, float, float]]) -> Figure:
    figure, axes = rows_canvas(title, x, list(rows))
    values, lows, highs = np.reshape(list(rows.values()), (-1, 3)).T
    axes.hlines(range(len(rows)), lows, highs)
    axes.scatter(values, range(len(rows)), s=20, zorder=3, clip_on=False)
    axes.set_xlim(lows.min(initial=0), highs.max(initial=1))
    return figure


@styled
def intervals(evaluation: Evaluation) -> Figure:
    """Each metric with its 95% interval."""
    rows = {name: (score.mean, *(score.interval or (score.mean,) * 2)) for name, score in evaluation.metrics.items()}
    return _ranges("Metrics", "mean and 95% interval", rows)


@styled
def segments(evaluation: Evaluation, column: str) -> Figure:
    """The recall in each segment of a column that `by` named. The dotted line is that of all rows."""
    if column not in evaluation.segments:
        raise ImbcoreError(f"This plot shows segments. Evaluate with by=[{column!r}].")
    rows = {level: it.metrics["recall"] for level, it in evaluation.segments[column].items() if "recall" in it.metrics}
    figure, outcome = _ranges(f"Recall by {column}", "recall and 95% interval", rows), evaluation.outcome
    overall = (
        outcome.recalls[outcome.support > 0].mean() if outcome.positive is None else outcome.recalls[outcome.positive]
    )
    figure.axes[0].axvline(overall, **GUIDE)
    return figure


@styled
def profit(evaluation: Evaluation) -> Figure:
    """What acting on more and more rows would have earned, from the highest expected value down."""
    outcome, stakes, data, rows = evaluation.outcome, evaluation.stakes, evaluation.data, evaluation.test_rows
    if stakes is None or data is None or evaluation.gains is None or evaluation.profit is None:
        raise ImbcoreError("This plot shows money. Evaluate a pipeline that has a value.")
    expected = stakes.expected(curves.ranking(outcome, outcome.focus), stakes.values(data.typed)[rows])
    order, weights = np.argsort(-expected, kind="stable"), outcome.weights * len(np.unique(rows)) / len(rows)
    shown = np.linspace(0, len(rows), curves.MOST_POINTS).astype(np.intp)
    acted, earned = (np.append(0, np.cumsum(it[order]))[shown] for it in (weights, weights * evaluation.gains))
    figure, axes = canvas("Profit on the held-out rows", "rows acted on")
    lines = [axes.plot(acted, earned)[0], axes.plot(acted[[0, -1]], earned[[0, -1]], **GUIDE)[0]]
    dot = axes.scatter(evaluation.profit.flagged, evaluation.profit.model, s=25, zorder=3)
    axes.axhline(0, color="black", linewidth=0.5)
    axes.yaxis.set_major_formatter(EngFormatter(sep=""))
    legend(figure, [*lines, dot], ["the best first", "at random", "the model's"])
    return figure


@styled
def decision_curve(evaluation: Evaluation) -> Figure:
    """The net benefit of acting on the model, against acting on all rows and on none (Vickers and Elkin, 2006)."""
    outcome = evaluation.outcome
    curves.require_probabilities(outcome)
    top = np.quantile(curves.ranking(outcome, outcome.focus), 0.995)
    thresholds = np.linspace(0, np.clip(top, 0.01, 0.95), 100)
    by_model, on_all = curves.net_benefits(outcome, outcome.focus, thresholds)
    figure, axes = canvas("Decision curve", "the probability at which acting pays", "net hits in 100 rows")
    lines = [axes.plot(thresholds, 100 * it)[0] for it in (by_model, on_all)] + [axes.axhline(0, **GUIDE)]
    axes.set(xlim=(0, thresholds[-1]), ylim=(-15 * on_all[0], 105 * on_all[0]))
    legend(figure, lines, ["the model", "act on all", "act on none"])
    return figure
