"""What drives a model, and one row's probability."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from imbcore_explain import Effect, Explanation
from imbcore_report.canvas import COLOURS, canvas, rows_canvas, short, styled

MOST_BARS = 12


@styled
def drivers(effects: Sequence[Effect]) -> Figure:
    """From `imbcore_explain.effects`."""
    top = effects[:MOST_BARS]
    figure, axes = rows_canvas(
        "How much each column matters", "spread of its effect, in log-odds", [it.column for it in top]
    )
    axes.barh(range(len(top)), [it.size for it in top])
    return figure


@styled
def effect(effect: Effect) -> Figure:
    """One of `imbcore_explain.effects`."""
    if effect.content == "categories":
        figure, axes = canvas(
            effect.column, "mean probability", size=(3.2, 2.3), names=[short(it, 16) for it in effect.names]
        )
        axes.barh(range(len(effect.names)), effect.probabilities)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.locator_params(axis="x", nbins=3)
        return figure
    is_known, x = ~np.isnan(effect.values), "typical texts, by their effect" if effect.content == "text" else ""
    if not is_known.all():
        x = f"where it is missing: {effect.probabilities[-1]:.1%}"
    figure, axes = canvas(effect.column, x, size=(3.2, 2.3))
    axes.plot(effect.values[is_known], effect.probabilities[is_known], marker="o", markersize=3)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_ylim(0, 1.15 * effect.probabilities.max())
    if effect.content != "numbers":
        ends = [] if effect.content == "text" else np.flatnonzero(is_known)[[0, -1]].tolist()
        axes.set_xticks(effect.values[ends], [effect.names[at][:10] for at in ends])
        axes.margins(x=0.15)
    return figure


@styled
def reasons(why: Explanation) -> Figure:
    """For one row, how each column moves its log-odds. For more, the mean size of that."""
    values = why.values[0] if len(why.values) == 1 else np.abs(why.values).mean(axis=0)
    top = np.argsort(-np.abs(values), kind="stable")[:MOST_BARS]
    x = "change in log-odds" if len(why.values) == 1 else "mean size of the change in log-odds"
    figure, axes = rows_canvas("Shapley values", x, [why.columns[at] for at in top])
    is_raising = (values[top] > 0) & (len(why.values) == 1)
    axes.barh(range(len(top)), values[top], color=np.where(is_raising, COLOURS[1], COLOURS[0]))
    return figure
