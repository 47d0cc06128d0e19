"""What the real training rows show of each column. Distances, new rows and the standard encoder go by it."""

import attrs
import numpy as np

from imbcore.arrays import Array, Matrix
from imbcore.compute.moments import moments_of
from imbcore.data.tables import Kind
from imbcore.data.wild_cells import Fences, fences_of, tamed
from imbcore.errors import ImbcoreError

WIDE, MOSTLY = 50, 0.85


@attrs.frozen(eq=False)
class ColumnStatistics:
    """By column: its kind, its mean, its spread and the share of its values that are missing."""

    kinds: Array
    """The schema's kinds, with FLAG for the numeric columns that hold only 0 and 1."""
    means: Array
    spreads: Array
    """Standard deviations, with 1 for a constant column."""
    missing_shares: Array
    zero_shares: Array | None = None
    fences: Fences = attrs.field(factory=dict)
    """Of the columns that have wild cells. Their means and spreads are those of the tamed cells."""

    @classmethod
    def of(
        cls, cells: Matrix, kinds: Array, names: list[str] | None, fences: Fences | None = None
    ) -> "ColumnStatistics":
        """Some of a table's rows are given the `fences` of all, since the wild cells may be among the others."""
        moments = moments_of(tamed(cells, fences or {}))
        if fences is None and (fences := fences_of(cells, moments, kinds != Kind.CATEGORY)):
            moments = moments_of(tamed(cells, fences))
        if not np.isfinite(moments.spreads).all():
            index = int(np.argmin(np.isfinite(moments.spreads)))
            name = repr(names[index]) if names else index
            raise ImbcoreError(f"Column {name} holds values too large to standardise, near infinity. Rescale it.")
        return cls(
            kinds=np.where(moments.is_flag & (kinds <= Kind.INTEGER), Kind.FLAG, kinds),
            means=moments.means,
            spreads=np.where(moments.spreads > 0, moments.spreads, 1.0),
            missing_shares=1 - moments.counts / cells.shape[0],
            zero_shares=moments.n_zeros / cells.shape[0],
            fences=fences or {},
        )

    def tamed(self, cells: Matrix) -> Matrix:
        """Any rows' cells, with the wild ones drawn in."""
        return tamed(cells, self.fences)

    @property
    def is_mostly_zero(self) -> bool:
        """Whether the table is like a bag of words."""
        return self.zero_shares is not None and len(self.kinds) >= WIDE and self.zero_shares.mean() > MOSTLY

    @property
    def numeric(self) -> Array:
        """The columns that are no categories."""
        return np.flatnonzero(self.kinds != Kind.CATEGORY)

    @property
    def incomplete(self) -> Array:
        """The numeric columns that have missing values."""
        return np.flatnonzero(self.missing_shares)
