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
    "axes.titlesize": 10,
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "legend.frameon": False,
}
GUIDE: Any = {"color": "#999999", "linestyle": ":", "linewidth": 1}
THIRD_OF_A_PAGE = (3.2, 2.9)
BOTTOM, TOP, INCHES_PER_LETTER = 0.5, 0.32, 0.075
Arguments = ParamSpec("Arguments")


def styled(plot: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    @functools.wraps(plot)
    def draw(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Figure:
        with matplotlib.rc_context(STYLE):
            return plot(*args, **kwargs)

    return draw


def canvas(
    title: str, x: str = "", y: str = "", size: tuple[float, float] = (4.6, 3.4), names: Sequence[str] = ()
) -> tuple[Figure, Axes]:
    """`names` label a plot's rows, from the top. Margins are fixed, since measuring them doubles the time to draw."""
    figure, (width, height) = Figure(size), size
    left = 0.2 + INCHES_PER_LETTER * max(map(len, names)) if names else 0.62
    axes = figure.add_axes(
        (left / width, BOTTOM / height, (width - left - 0.15) / width, (height - BOTTOM - TOP) / height)
    )
    axes.set(xlabel=x, ylabel=y)
    axes.set_title(short(title, int(12.5 * width)), x=(0.08 - left) / (width - left - 0.15), y=1.0)
    axes.xaxis.set_label_coords(0.5, -0.27 / (height - BOTTOM - TOP))
    axes.yaxis.set_label_coords(-0.44 / (width - left - 0.15), 0.5)
    axes.locator_params(nbins=5)
    if names:
        axes.set_yticks(range(len(names)), names)
        axes.set_ylim(len(names) - 0.4, -0.6)
    return figure, axes


def rows_canvas(title: str, x: str, names: Sequence[object], width: float = 4.6) -> tuple[Figure, Axes]:
    """For a bar or an interval in each row."""
    return canvas(
        title,
        x,
        size=(width, BOTTOM + TOP + 0.15 + 0.22 * len(names)),
        names=[short(it, int(5 * width)) for it in names],
    )


def legend(figure: Figure, handles: Sequence[Any], labels: Sequence[object]) -> None:
    """Below the plot, where it hides nothing. A single curve needs none."""
    if len(labels) > 1:
        texts, height = [short(label) for label in labels], figure.get_figheight()
        n_columns = max(1, int(figure.get_figwidth() * 15) // (6 + max(map(len, texts))))
        added = 0.05 + 0.17 * math.ceil(len(texts) / n_columns)
        figure.set_figheight(height + added)
        for axes in figure.axes:
            left, bottom, width, tall = axes.get_position().bounds
            axes.set_position(
                (left, (bottom * height + added) / (height + added), width, tall * height / (height + added))
            )
        figure.legend(handles, texts, loc="lower center", ncols=n_columns, fontsize=8)


def short(label: object, most: int = 34) -> str:
    text = terminal.printable(label)
    return text if len(text) <= most else text[: most - 1] + "…"
