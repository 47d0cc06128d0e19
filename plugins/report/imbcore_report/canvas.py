"""What the plots have in common."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from imbcore.cli import terminal

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#8c564b", "#7f7f7f", "#9467bd")
STYLE: Any = {
    "text.parse_math": False,  # A label with dollar signs is text.
    "svg.fonttype": "none",
    "svg.hashsalt": "imbcore",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "legend.frameon": False,
}
GUIDE: Any = {"color": "#999999", "linestyle": ":", "linewidth": 1}
Arguments = ParamSpec("Arguments")


def styled(plot: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    @functools.wraps(plot)
    def draw(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Figure:
        with matplotlib.rc_context(STYLE):
            return plot(*args, **kwargs)

    return draw


def canvas(title: str, x: str = "", y: str = "", size: tuple[float, float] = (4.6, 3.6)) -> tuple[Figure, Axes]:
    figure = Figure(size, layout="constrained")
    axes = figure.subplots()
    axes.set(title=short(title, 60), xlabel=x, ylabel=y)
    return figure, axes


def legend(figure: Figure, handles: Sequence[Any], labels: Sequence[object]) -> None:
    """Below the plot, where it hides nothing. A single curve needs none."""
    if len(labels) > 1:
        texts = [short(label) for label in labels]
        n_columns = max(1, int(figure.get_figwidth() * 15) // (6 + max(map(len, texts))))
        figure.set_figheight(figure.get_figheight() + 0.17 * math.ceil(len(texts) / n_columns))
        figure.legend(handles, texts, loc="outside lower center", ncols=n_columns, fontsize=8)


def short(label: object, most: int = 34) -> str:
    text = terminal.printable(label)
    return text if len(text) <= most else text[: most - 1] + "…"
