from collections.abc import Mapping
from typing import Any, ClassVar

import attrs
import numpy as np
from scipy import sparse

import imbcore
from imbcore import Array, Feature, Matrix, TypedRows, component, param
from imbcore.compute import require_memory
from imbcore.constraints import flag, real, whole
from imbcore.data import ColumnStatistics, Kind, narrow_indices

CYCLES = {365.2425: "year", 7.0: "week", 1.0: "day"}
"""By length in days."""
FARTHEST = 1e6
"""In spreads. A later row may be wilder than any in training, and must still get a finite score."""


@component("standard")
class Standard(imbcore.Encoder):
    """Standardised numbers with flags for missing ones, dates with their cycles, and one-hot categories.

    A missing number gets the column's mean. A date also gives its place in the year, the week and the day, each as a
    point on a circle. A missing category is a level, and an unseen level counts as none of them. Free
    text is a point in 32 dimensions, near to the texts that share its words.
    """

    stored_records: ClassVar[Mapping[str, str]] = {
        "terms": "imbcore_encoders.terms:Terms",
        "text-axes": "imbcore_encoders.text_axes:TextAxes",
    }
    state_version: ClassVar[int] = 2

    scale: bool = param(True, flag, "Standardise numbers, dates and durations.")
    spare_rare_values: bool = param(
        True, flag, "In a wide table that is mostly zeros, scale by the usual nonzero value, not by each spread."
    )
    max_levels: int = param(100, whole(), "The most levels of a category that get a feature: the commonest.")
    cycles: bool = param(True, flag, "Give dates and clock times their places in the year, the week and the day.")
    min_share: float = param(0.0, real(at_least=0, at_most=1), "The share of the rows that such a level needs.")

    @property
    def standardises(self) -> bool:
        return self.scale

    def learn(self, rows: TypedRows, y: Array, weights: Array | None) -> None:
        cells, schema, self.statistics_ = rows.cells, rows.schema, rows.statistics
        self.levels_ = {index: levels for index, levels in schema.levels.items() if index not in schema.texts}
        self.text_axes_ = _text_axes(rows)
        self.hot_levels_ = {index: self._frequent_levels(cells[:, index]) for index in self.levels_}
        cycles = [(index, days) for index in schema.dates for days in _cycles(cells[:, index])]
        self.cycles_ = [*cycles, *((index, 1.0) for index in _clock_times(rows))] if self.cycles else []
        self.is_sparse_ = sparse.issparse(cells)
        if self.spare_rare_values and self.statistics_.is_mostly_zero:
            self.statistics_ = _scaled_by_nonzero_values(self.statistics_)

    @classmethod
    def upgrade_state(cls, state: dict[str, Any], version: int) -> dict[str, Any]:
        """Version 1 knew no text."""
        return state | {"text_axes_": {}}

    def _frequent_levels(self, codes: Array) -> Array:
        counts = np.bincount(codes.astype(np.intp))
        if len(counts) <= self.max_levels:
            return np.flatnonzero(counts >= self.min_share * len(codes))
        frequent = np.argsort(-counts, kind="stable")[: self.max_levels]
        return np.sort(frequent[counts[frequent] >= max(2, self.min_share * len(codes))])

    def features(self, columns: list[str]) -> list[Feature]:
        parts = [(index, "") for index in self.statistics_.numeric]
        if not self.is_sparse_:
            parts += [(index, "_is_missing") for index in self.statistics_.incomplete]
        for index, days in self.cycles_:
            parts += [(index, f"_{CYCLES[days]}_cos"), (index, f"_{CYCLES[days]}_sin")]
        for index, codes in self.hot_levels_.items():
            parts += [(index, f"_{self.levels_[index][code] or 'is_empty'}") for code in codes]
        for index, text in self.text_axes_.items():
            parts += [(index, f"_axis_{axis}") for axis in range(len(text.centre))]
        features = [Feature(columns[index] + suffix, columns[index]) for index, suffix in parts]
        return features or [Feature("constant", None)]

    def encode(self, rows: TypedRows) -> Matrix:
        if self.is_sparse_:
            return self._encode_sparse(sparse.csr_array(rows.cells, dtype=np.float64, copy=True))
        cells = rows.cells.toarray() if sparse.issparse(rows.cells) else rows.cells
        cells = self.statistics_.tamed(cells) if self.scale else cells
        numeric, incomplete = self.statistics_.numeric, self.statistics_.incomplete
        start = len(numeric) + len(incomplete)
        n_axes = sum(len(text.centre) for text in self.text_axes_.values())
        width = max(1, start + 2 * len(self.cycles_) + sum(map(len, self.hot_levels_.values())) + n_axes)
        what = f"Encoding {len(cells):,} rows as {width:,} features"
        require_memory(8 * len(cells) * width, what, "Use fewer rows or columns.")
        if self.scale and width == len(numeric) == cells.shape[1]:
            return np.ascontiguousarray(self._numbers(cells, numeric))
        features = np.zeros((len(cells), width))
        features[:, : len(numeric)] = self._numbers(
            cells.take(numeric, axis=1) if len(numeric) < cells.shape[1] else cells, numeric
        )
        features[:, len(numeric) : start] = np.isnan(cells[:, incomplete])
        for index, days in self.cycles_:
            angles = 2 * np.pi * (np.floor(cells[:, index]) if days > 1 else cells[:, index]) / days
            features[:, start : start + 2] = np.nan_to_num(np.column_stack([np.cos(angles), np.sin(angles)]))
            start += 2
        for index, codes in self.hot_levels_.items():
            slots = np.full(len(self.levels_[index]) + 1, -1)  # The last slot is that of every unseen level.
            slots[codes] = start + np.arange(len(codes))
            hot = slots.take(cells[:, index].astype(np.intp), mode="clip")
            lines = np.flatnonzero(hot >= 0)
            features[lines, hot[lines]] = 1.0
            start += len(codes)
        if n_axes:
            features[:, start:] = np.hstack([text.encode(rows, index) for index, text in self.text_axes_.items()])
        return features

    def _numbers(self, numbers: Array, columns: Array) -> Array:
        means = self.statistics_.means[columns]
        if self.scale:
            numbers = numbers - means
            numbers /= self.statistics_.spreads[columns]
        if numbers.min(initial=0) > -FARTHEST and numbers.max(initial=0) < FARTHEST:  # Then none is missing either.
            return numbers
        if self.scale:
            numbers.clip(-FARTHEST, FARTHEST, out=numbers)
        if (missing := np.isnan(numbers)).any():
            numbers = np.where(missing, 0.0 if self.scale else means, numbers)
        return numbers

    def _encode_sparse(self, cells: Matrix) -> Matrix:
        """Not centred, which would fill the matrix and changes no distance."""
        cells.data = np.where(np.isnan(cells.data), self.statistics_.means[cells.indices], cells.data)
        if self.scale:
            cells = self.statistics_.tamed(cells)
            cells.data = (cells.data / self.statistics_.spreads[cells.indices]).clip(-(FARTHEST**2), FARTHEST**2)
        return narrow_indices(cells)


def _scaled_by_nonzero_values(statistics: ColumnStatistics) -> ColumnStatistics:
    """A word's spread is the smaller the rarer it is, so standardising would make the rarest words count most."""
    assert statistics.zero_shares is not None
    filled = 1 - statistics.zero_shares - statistics.missing_shares
    typical = np.hypot(statistics.means, statistics.spreads) / np.sqrt(np.where(filled > 1e-12, filled, np.nan))
    usual = 1.0 if np.isnan(typical).all() else np.nanmedian(typical)
    # Columns of about the usual size are taken to share a unit, as words do, and keep their proportions.
    is_alike = np.isnan(typical) | ((usual / 10 < typical) & (typical < usual * 10))
    own = np.where(filled < 0.5, typical, statistics.spreads)
    return attrs.evolve(statistics, spreads=np.where(is_alike, usual, own))


def _text_axes(rows: TypedRows) -> dict[int, Any]:
    if not rows.schema.texts:
        return {}
    from imbcore_encoders.text_axes import TextAxes  # Tables without text need not load the vectorisers.

    return {index: TextAxes.learn(rows, index) for index in rows.schema.texts}


def _clock_times(rows: TypedRows) -> list[int]:
    """The durations that lie within one day and span most of it, so that 23:59 is next to 00:01."""
    durations = (it for it in np.flatnonzero(rows.schema.kinds == Kind.TIME).tolist() if it not in rows.schema.dates)
    extremes = {it: (np.fmin.reduce(rows.cells[:, it]), np.fmax.reduce(rows.cells[:, it])) for it in durations}
    return [index for index, (low, high) in extremes.items() if 0 <= low < high - 0.5 and high <= 1]


def _cycles(days: Array) -> list[float]:
    """The cycles in which dates have different places. In a span of less than one, it would just bend the trend."""
    days = days[~np.isnan(days)]
    span = np.ptp(days) if len(days) else 0
    is_used = {"year": span > 365, "week": span > 7, "day": (days % 1).any()}
    return [length for length, cycle in CYCLES.items() if is_used[cycle]]
