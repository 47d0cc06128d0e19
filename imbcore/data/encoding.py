"""What is learnt from the real training cells, and the matrix that it makes of any cells for a learner."""

import attrs
import numpy as np
from scipy import sparse

from imbcore.arrays import Array, Matrix
from imbcore.data.moments import moments_of
from imbcore.data.schema import Schema
from imbcore.data.tables import Kind
from imbcore.errors import ImbcoreError
from imbcore.memory import require_memory

MOST_LEVELS = 100
"""A category gets a one-hot column for at most this many of its levels, the most frequent."""


@attrs.frozen(eq=False)
class Encoding:
    schema: Schema
    kinds: Array
    """The schema's kinds, with FLAG for the numeric columns that hold only 0 and 1."""
    means: Array
    spreads: Array
    """Standard deviations, with 1 for a constant column."""
    incomplete: Array
    """The numeric columns that have missing values."""
    hot_levels: dict[int, Array]
    cycles: list[tuple[int, float]]
    """Each date column, with the length in days of each cycle in which its rows have different places."""
    is_sparse: bool

    @classmethod
    def learn(cls, schema: Schema, cells: Matrix) -> "Encoding":
        moments = moments_of(cells)
        if not np.isfinite(moments.spreads).all():
            index = int(np.argmin(np.isfinite(moments.spreads)))
            name = repr(schema.names[index]) if schema.names else index
            raise ImbcoreError(f"Column {name} holds values too large to standardise, near infinity. Rescale it.")
        return cls(
            schema,
            kinds=np.where(moments.is_flag & (schema.kinds <= Kind.INTEGER), Kind.FLAG, schema.kinds),
            means=moments.means,
            spreads=np.where(moments.spreads > 0, moments.spreads, 1.0),
            incomplete=np.flatnonzero(moments.counts < cells.shape[0]),
            hot_levels={index: _frequent_levels(cells[:, index]) for index in schema.levels},
            cycles=[(index, days) for index in schema.dates for days in _cycles(cells[:, index])],
            is_sparse=sparse.issparse(cells),
        )

    @property
    def numeric(self) -> Array:
        return np.flatnonzero(self.kinds != Kind.CATEGORY)

    @property
    def n_features(self) -> int:
        n_hot = sum(map(len, self.hot_levels.values()))
        return max(1, len(self.numeric) + len(self.incomplete) + 2 * len(self.cycles) + n_hot)

    def features(self, cells: Matrix, scale: bool) -> Matrix:
        """Numeric columns with the mean for a missing value; a flag for each incomplete one; one-hot categories.

        A date also gives its place in the year, the week and the day, each as a point on a circle.
        """
        if self.is_sparse:
            return self._sparse_features(sparse.csr_array(cells, dtype=np.float64, copy=True), scale)
        if sparse.issparse(cells):
            cells = cells.toarray()
        numeric = self.numeric
        start = len(numeric) + len(self.incomplete)
        what = f"Encoding {len(cells):,} rows as {self.n_features:,} features"
        require_memory(8 * len(cells) * self.n_features, what, "Use fewer rows or columns.")
        features = np.zeros((len(cells), self.n_features))
        numbers = cells.take(numeric, axis=1) if self.hot_levels else cells
        if scale:
            numbers = (numbers - self.means[numeric]) / self.spreads[numeric]
        if (missing := np.isnan(numbers)).any():
            numbers = np.where(missing, 0.0 if scale else self.means[numeric], numbers)
        features[:, : len(numeric)] = numbers
        features[:, len(numeric) : start] = np.isnan(cells[:, self.incomplete])
        for index, days in self.cycles:
            angles = 2 * np.pi * (np.floor(cells[:, index]) if days > 1 else cells[:, index]) / days
            features[:, start : start + 2] = np.nan_to_num(np.column_stack([np.cos(angles), np.sin(angles)]))
            start += 2
        for index, levels in self.hot_levels.items():
            slots = np.full(len(self.schema.levels[index]) + 1, -1)  # The last slot is the unseen level's.
            slots[levels] = start + np.arange(len(levels))
            hot = slots[cells[:, index].astype(np.intp)]
            rows = np.flatnonzero(hot >= 0)
            features[rows, hot[rows]] = 1.0
            start += len(levels)
        return features

    def _sparse_features(self, cells: Matrix, scale: bool) -> Matrix:
        """Not centred, which would fill the matrix and changes no distance."""
        cells.data = np.where(np.isnan(cells.data), self.means[cells.indices], cells.data)
        if scale:
            cells.data /= self.spreads[cells.indices]
        # Built anew so that the indices narrow to 32 bits, which most of scikit-learn needs.
        indices, starts = sparse.safely_cast_index_arrays(cells)
        return sparse.csr_array((cells.data, indices, starts), shape=cells.shape)


def _cycles(days: Array) -> list[float]:
    """A year's cycle is used only where the rows go round it: in a shorter span it would just bend the trend."""
    days = days[~np.isnan(days)]
    span = np.ptp(days) if len(days) else 0
    return [365.2425] * bool(span > 365) + [7.0] * bool(span > 7) + [1.0] * bool((days % 1).any())


def _frequent_levels(codes: Array) -> Array:
    counts = np.bincount(codes.astype(np.intp))
    if len(counts) <= MOST_LEVELS:
        return np.arange(len(counts))
    frequent = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
    return np.sort(frequent[counts[frequent] > 1])
