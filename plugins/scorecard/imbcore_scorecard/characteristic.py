"""A column of a scorecard: its bins, their names and their points."""

from typing import Self

import attrs
import numpy as np

from imbcore import Array
from imbcore.data import Content, band_names, round_edges
from imbcore_scorecard.binning import Counts, merged_in_order

N_FINE_BINS = 20


@attrs.frozen(eq=False)
class Characteristic:
    """The last bin is for a missing number, or for any level that is not listed."""

    feature: int
    column: str
    names: list[str]
    edges: Array | None = None
    """Of a number, the least value of each bin but the first."""
    bins_of_levels: Array | None = None
    points: Array = attrs.field(factory=lambda: np.empty(0, np.int64))

    def bins(self, features: Array) -> Array:
        values = features[:, self.feature]
        if self.bins_of_levels is not None:
            return self.bins_of_levels[values.astype(np.intp)]
        assert self.edges is not None
        return np.where(np.isnan(values), len(self.names) - 1, np.searchsorted(self.edges, values, "right"))

    @classmethod
    def of_numbers(
        cls,
        feature: int,
        column: str,
        content: Content,
        rows: tuple[Array, Array, Array],
        direction: int,
        least_weight: float,
    ) -> Self:
        """`rows` are the values, the class codes and the weights."""
        values, y, weights = (part[~np.isnan(rows[0])] for part in rows)
        edges = round_edges(values, N_FINE_BINS, content)
        if len(edges):
            counts = Counts.of(np.searchsorted(edges, values, "right"), y, weights, len(edges) + 1)
            filled = np.flatnonzero(counts.totals)
            groups = merged_in_order(Counts(counts.hits[filled], counts.totals[filled]), direction, least_weight)
            edges = edges[filled[1:][np.diff(groups) > 0] - 1]
        return cls(feature, column, [*band_names(edges, content), "(missing)"], edges=edges)

    @classmethod
    def of_levels(
        cls, feature: int, column: str, levels: list[str], rows: tuple[Array, Array, Array], least_weight: float
    ) -> Self:
        """Levels of about the same rate share a bin. Rare ones go with the unseen, which are the last of `levels`."""
        codes, y, weights = rows
        counts, bins = Counts.of(codes.astype(np.intp), y, weights, len(levels)), np.full(len(levels), -1)
        listed = np.flatnonzero(counts.totals[:-1] >= max(least_weight / 5, 1e-9))
        if len(listed):
            listed = listed[np.argsort(counts.hits[listed] / counts.totals[listed], kind="stable")]
            bins[listed] = merged_in_order(Counts(counts.hits[listed], counts.totals[listed]), 1, least_weight)
        spelt = ["(missing)" if level == "is_empty" else level for level in levels]
        names = [" | ".join(spelt[at] for at in np.flatnonzero(bins == number)) for number in range(bins.max() + 1)]
        return cls(feature, column, [*names, "(other)"], bins_of_levels=np.where(bins < 0, len(names), bins))
