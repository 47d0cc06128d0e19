"""The rows before and after a sampler."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy import sparse
from sklearn.decomposition import PCA

import imbcore
from imbcore import Array, Dataset
from imbcore_report.canvas import COLOURS, legend, styled

MOST_POINTS = 4000


@styled
def resampling(sampler: Any, X: Any, y: Any, random_state: int = 0) -> Figure:
    """On the first two principal components of the real rows. Of a sampler that yields subsets, it shows the first."""
    before, rng = imbcore.Pipeline(keep="all").dataset(X, y), np.random.default_rng(random_state)
    built = imbcore.sampler(sampler)
    built.validate()
    after = built.subsets(before, rng)[0]
    project = _projection(before)
    shown = min(1.0, MOST_POINTS / max(len(before), len(after)))
    figure = Figure((9.4, 3.6))
    panels = figure.subplots(
        1,
        2,
        sharex=True,
        sharey=True,
        gridspec_kw={"left": 0.01, "right": 0.99, "bottom": 0.03, "top": 0.92, "wspace": 0.05},
    )
    for axes, data, title in zip(panels, (before, after), ("Before sampling", "After sampling"), strict=True):
        rows = np.flatnonzero(rng.random(len(data)) < shown)
        rows = rows[np.lexsort((~data.is_new[rows], data.y[rows]))]  # The rare classes' real rows go on top.
        colours = np.array(COLOURS)[data.y[rows] % len(COLOURS)]
        sizes, opacity = np.where(data.is_new[rows], 4, 9), np.where(data.is_new[rows], 0.35, 0.7)
        axes.scatter(*project(data.features[rows]).T, sizes, colours, alpha=opacity, linewidths=0, rasterized=True)
        axes.set(title=f"{title}: {len(data):,} rows", xticks=[], yticks=[])
    codes = range(min(len(before.classes), len(COLOURS)))
    marks = [Line2D([], [], marker="o", linestyle="", color=COLOURS[code]) for code in codes]
    legend(figure, marks, [before.label(code) for code in codes])
    return figure


def _projection(data: Dataset) -> Any:
    def plane(features: Any) -> Array:
        dense = features.toarray() if sparse.issparse(features) else features
        return np.pad(dense, ((0, 0), (0, 2 - dense.shape[1])))

    if data.features.shape[1] <= 2:
        return plane
    return PCA(2, random_state=0).fit(data.features[:: 1 + len(data) // MOST_POINTS]).transform
