"""What the real training rows show of each column. Distances, new rows and the standard encoder go by it."""

import attrs
import numpy as np

from imbcore.arrays import Array, Matrix
from imbcore.compute.moments import moments_of
from imbcore.data.tables import Kind
from imbcore.errors import ImbcoreError


@attrs.frozen(eq=False)
class ColumnStatistics:
    """By column: its kind, its mean, its spread and the share of its values that are missing."""

    kinds: Array
    """The schema's kinds, with FLAG for the numeric columns that hold only 0 and 1."""
    means: Array
    spreads: Array
    """Standard deviations, with 1 for a constant column."""
    missing_shares: Array

    @classmethod
    def of(cls, cells: Matrix, kinds: Array, names: list[str] | None) -> "ColumnStatistics":
        moments = moments_of(cells)
        if not np.isfinite(moments.spreads).all():
            index = int(np.argmin(np.isfinite(moments.spreads)))
            name = repr(names[index]) if names else index
            raise ImbcoreError(f"Column {name} holds values too large to standardise, near infinity. Rescale it.")
        return cls(
            kinds=np.where(moments.is_flag & (kinds <= Kind.INTEGER), Kind.FLAG, kinds),
            means=moments.means,
            spreads=np.where(moments.spreads > 0, moments.spreads, 1.0),
            missing_shares=1 - moments.counts / cells.shape[0],
        )

    @property
    def numeric(self) -> Array:
        """The columns that are no categories."""
        return np.flatnonzero(self.kinds != Kind.CATEGORY)

    @property
    def incomplete(self) -> Array:
        """The numeric columns that have missing values."""
        return np.flatnonzero(self.missing_shares)
