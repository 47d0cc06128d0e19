"""The critical-difference diagram of a comparison (Demšar, 2006)."""

from collections.abc import Mapping
from typing import Any

from matplotlib.figure import Figure

from imbcore_report.canvas import COLOURS, short, styled


def cliques(document: Mapping[str, Any]) -> list[tuple[int, int]]:
    """The longest runs of methods, by place in the ranking, whose every pair was tested and does not really differ."""
    names = list(document["ranks"])
    alike = {frozenset((pair["better"], pair["worse"])) for pair in document["pairs"] if not pair["significant"]}
    runs: list[tuple[int, int]] = []
    for first in range(len(names)):
        last = first
        while last + 1 < len(names) and all({names[last + 1], name} in alike for name in names[first : last + 1]):
            last += 1
        if last > first and (not runs or last > runs[-1][1]):
            runs.append((first, last))
    return runs


@styled
def critical_difference(document: Mapping[str, Any]) -> Figure:
    """From `Comparison.as_document()`. A bar joins the methods that the tests cannot tell apart."""
    names, ranks, bars = list(document["ranks"]), list(document["ranks"].values()), cliques(document)
    n_left = (len(names) + 1) // 2
    figure = Figure((9.4, 1.1 + 0.22 * n_left + 0.12 * len(bars)), layout="constrained")
    axes = figure.subplots()
    axes.set_title(short(f"Mean rank by {document['metric']}", 60))
    top = 0.6 + 0.5 * len(bars)
    for place, (name, rank) in enumerate(zip(names, ranks, strict=True)):
        is_left = place < n_left
        depth, edge = top + (place if is_left else len(names) - 1 - place), 0.8 if is_left else len(names) + 0.2
        axes.plot([rank, rank, edge], [0, depth, depth], color="#555555", linewidth=1)
        axes.text(edge, depth, f" {short(name, 40)} ({rank:.2f}) ", ha="right" if is_left else "left", va="center")
    for level, (first, last) in enumerate(bars):
        axes.plot([ranks[first] - 0.04, ranks[last] + 0.04], [0.4 + 0.5 * level] * 2, color=COLOURS[1], linewidth=3)
    axes.set(xlim=(0.8, len(names) + 0.2), ylim=(top + n_left - 0.5, 0), yticks=[])
    axes.locator_params(axis="x", integer=True)
    axes.xaxis.tick_top()
    axes.spines["top"].set_visible(True)
    axes.spines[["left", "bottom"]].set_visible(False)
    return figure
