"""Single columns that nearly give the target away, as one recorded after the outcome does."""

import numpy as np
from scipy import sparse

from imbcore import Array, Dataset

TELLING = 0.95
"""The balanced accuracy, on held-out rows, from which a column is reported."""
BINS, MOST_ROWS_PER_CLASS = 32, 5000
FEWEST_ROWS = 10
"""A class with fewer rows is told apart by chance too often to judge by."""


def find_giveaways(data: Dataset) -> dict[str, float]:
    """By column, the balanced accuracy with which it alone tells some class from the rest."""
    if sparse.issparse(data.typed.cells):
        return {}
    if len(data) > MOST_ROWS_PER_CLASS:
        parts = (data.rows_of(code) for code in range(len(data.classes)))
        data = data.take(np.concatenate([rows[:: 1 + len(rows) // MOST_ROWS_PER_CLASS] for rows in parts]))
    # Alternate rows of each class learn and are tested, so that a column of many levels cannot score by memory.
    halves = np.empty(len(data), np.intp)
    halves[np.argsort(data.y, kind="stable")] = np.arange(len(data)) % 2
    classes = np.flatnonzero(np.minimum(data.counts, len(data) - data.counts) >= FEWEST_ROWS).tolist()
    found = {}
    for index, name in enumerate(data.typed.column_names()):
        values = data.typed.cells[:, index]
        bins = values.astype(np.intp) if index in data.typed.schema.levels else _bins(values, _edges(values, data))
        counts = np.zeros((2, bins.max() + 1, len(data.classes)))
        np.add.at(counts, (halves, bins, data.y), 1)
        if (best := max((_balanced_accuracy(counts, code) for code in classes), default=0.0)) >= TELLING:
            found[name] = best
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def _edges(values: Array, data: Dataset) -> Array:
    """Quantiles with the classes weighted alike, so that a rare class gets bins of its own."""
    present = np.flatnonzero(~np.isnan(values))
    if not len(present):
        return np.empty(0)
    order = present[np.argsort(values[present])]
    mass = np.cumsum(1 / data.counts[data.y[order]])
    n_bins = min(BINS, max(4, int(np.sort(data.counts)[-2]) // 4))
    return np.unique(values[order[np.searchsorted(mass, mass[-1] * np.arange(1, n_bins) / n_bins)]])


def _bins(values: Array, edges: Array) -> Array:
    """A bin between each two edges, one for each edge that is a repeated value such as 0, and one for no value."""
    # Odd numbers are the edges themselves. One that is not repeated then joins the bin below it.
    bins = np.searchsorted(edges, values, "left") + np.searchsorted(edges, values, "right")
    is_repeated = np.bincount(bins, minlength=2 * len(edges) + 1)[1::2] > 2
    merged = np.cumsum(np.append(0, np.column_stack([is_repeated, np.ones(len(edges))]).ravel())).astype(np.intp)
    numbered: Array = np.where(np.isnan(values), merged[-1] + 1, merged[bins])
    return numbered


def _balanced_accuracy(counts: Array, code: int) -> float:
    own = counts[:, :, code]
    rest = counts.sum(axis=2) - own
    own, rest = own / own.sum(axis=1, keepdims=True), rest / rest.sum(axis=1, keepdims=True)
    says_own = (own > rest)[::-1]  # Each half is judged by what the other learnt.
    return float(np.where(says_own, own, rest).sum() / 4)
