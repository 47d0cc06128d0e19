"""Binned columns, laid out for quick histograms."""

import math
from typing import NamedTuple

import numpy as np

from imbcore import Array
from imbcore.compute import lean
from imbcore_learners.binning import Binned

BINS_PER_BAND = 8192
"""A band's histogram stays in the second-level cache."""


class HistogramLayout(NamedTuple):
    """All columns' bins are numbered on, and neighbouring columns form bands.

    A row's entries in a band are its bins there, counted from the band's first. A bin that holds most of the rows is
    left out, as it is what the others leave of a total: so one-hot columns cost next to nothing.
    """

    bins: Array
    edges: Array
    first_bins: Array
    """Each column's first bin, and then the number of bins."""
    implied: Array
    """The bin of each column that is left out, or -1."""
    bands: Array
    """Each band's first column, and then the number of columns."""
    starts: Array
    """By band and row, where its entries start in the band's share of `entries`, which has room for every cell."""
    entries: Array
    entries_per_row: float


def lay_out(binned: Binned) -> HistogramLayout:
    bins, edges, counts = binned
    width, n_rows = bins.shape
    first_bins = np.cumsum([0, *binned.n_bins], dtype=np.intp)
    n_bands = 2 * math.ceil(first_bins[-1] / (2 * BINS_PER_BAND))  # An even number, of equal size, suits several cores.
    bands = np.unique(np.searchsorted(first_bins, np.linspace(0, first_bins[-1], n_bands + 1)))
    starts, entries = np.empty((len(bands) - 1, n_rows + 1), np.intp), np.empty(n_rows * width + 1, np.uint16)
    implied = np.where(counts.max(axis=1) > n_rows / 2, counts.argmax(axis=1), -1)
    layout = HistogramLayout(bins, edges, first_bins, implied, bands, starts, entries, 0.0)
    _list_entries(layout)
    return layout._replace(entries_per_row=float(starts[:, -1].sum() / n_rows))


@lean
def _list_entries(layout: HistogramLayout) -> None:
    n_rows = layout.bins.shape[1]
    for band in range(len(layout.starts)):
        left, right = layout.bands[band], layout.bands[band + 1]
        entries, count = layout.entries[left * n_rows :], 0
        for row in range(n_rows):
            layout.starts[band, row] = count
            for column in range(left, right):
                own = layout.bins[np.uint64(column), row]
                entries[np.uint64(count)] = layout.first_bins[np.uint64(column)] - layout.first_bins[left] + own
                count += own != layout.implied[np.uint64(column)]
        layout.starts[band, n_rows] = count
