"""polars frames and series."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from imbcore.arrays import Array
from imbcore.data.tables.base import Column, Kind, Table, limits_of_decimal
from imbcore.data.tables.numpy import ArrayColumn, ObjectColumn
from imbcore.errors import ImbcoreError
from imbcore.lazy import lazy

SHORT_COLUMN = 3000
PLAIN_NUMBERS = (pl.Float64, pl.Float32, pl.Int64, pl.Int32, pl.Int16, pl.Int8, pl.UInt8)
WIDE_INTEGERS = ("Int128", "UInt128")
"""numpy has no such type. They hold identifiers, and count as categories."""


class PolarsColumn(Column):
    """A polars series as a `Column`.

    Most methods of a series start polars' query engine, which costs more than a short column's work in numpy.
    """

    def __init__(self, series: pl.Series) -> None:
        self.series = series

    @lazy
    def kind(self) -> Kind:
        dtype = self.series.dtype
        if dtype.is_nested() or dtype == pl.Object:
            raise ImbcoreError(f"Column {self.series.name!r} holds {dtype}. Unnest it, or leave it out.")
        if dtype.is_numeric() and type(dtype).__name__ not in WIDE_INTEGERS:
            return Kind.INTEGER if dtype.is_integer() else Kind.FLOAT
        if dtype.is_temporal():
            return Kind.TIME
        return Kind.FLAG if dtype == pl.Boolean else Kind.CATEGORY

    @property
    def is_text(self) -> bool:
        return self.series.dtype == pl.String

    @property
    def zone(self) -> str | None:
        return getattr(self.series.dtype, "time_zone", None)

    def stored(self) -> tuple[Array, Array]:
        series = self.series
        if series.dtype.is_decimal():
            series = series.cast(pl.Float64)
        elif series.dtype == pl.Time:
            series = series.to_physical().cast(pl.Duration("ns"))
        if series.has_nulls() and self.kind in (Kind.INTEGER, Kind.FLAG):
            return series.fill_null(strategy="zero").to_numpy(), series.is_null().to_numpy()
        values = series.to_numpy()
        return values, values != values

    def limits(self, dtype: Any) -> tuple[Any, Any]:
        own = self.series.dtype
        if isinstance(own, pl.Decimal):
            return limits_of_decimal(own.precision or 38, own.scale)
        return (0, 86_400 * 10**9 - 1) if own == pl.Time else super().limits(dtype)

    def factorised(self) -> tuple[Array, Sequence[Any]]:
        series = self.series
        if isinstance(series.dtype, pl.Enum) and len(levels := series.dtype.categories) <= len(series):
            codes = series.to_physical()
            codes = codes.cast(pl.Int64).fill_null(len(levels)) if codes.has_nulls() else codes
            return codes.to_numpy().astype(np.intp), [*levels.to_list(), None]
        if self.kind == Kind.CATEGORY and series.dtype != pl.Binary:
            series = series if series.dtype == pl.String else series.cast(pl.String)
            if len(series) <= SHORT_COLUMN:
                return ObjectColumn(series.to_numpy()).factorised()
            levels = series.drop_nulls().unique(maintain_order=True)
            codes = series.cast(pl.Enum(levels)).to_physical().cast(pl.Int64)
        else:
            series = series.fill_nan(None) if series.dtype.is_float() else series
            levels, codes = series.drop_nulls().unique().sort(), series.rank("dense").cast(pl.Int64) - 1
        return codes.fill_null(len(levels)).to_numpy(), [*levels.to_list(), None]

    def rebuilt(self, rows: Array, positions: Array | None = None, values: Array | None = None) -> pl.Series:
        if positions is None or values is None:
            return self.series[rows]
        if self.series.dtype in PLAIN_NUMBERS and not self.series.has_nulls():
            return pl.Series(self.series.name, ArrayColumn(self.series.to_numpy()).rebuilt(rows, positions, values))
        new = pl.Series(values.view(np.int64) if values.dtype.kind in "mM" else values).cast(self.series.dtype)
        order = rows.copy()
        order[positions] = len(self.series) + np.arange(len(positions))
        return pl.concat([self.series, new], rechunk=True)[order]


class PolarsTable(Table):
    """A polars frame or series as a `Table`."""

    has_text_names, library = True, "polars"

    def __init__(self, values: pl.DataFrame | pl.Series | pl.LazyFrame) -> None:
        self.native = values.collect() if isinstance(values, pl.LazyFrame) else values
        self.is_column = isinstance(values, pl.Series)
        self.frame = self.native.to_frame() if self.is_column else self.native
        self.shape, self.names = self.frame.shape, self.frame.columns

    def column(self, index: int) -> Column:
        return PolarsColumn(self.frame.to_series(index))

    @lazy
    def columns(self) -> list[Column]:
        return list(map(PolarsColumn, self.frame.get_columns()))

    @lazy
    def uniform(self) -> Array | None:
        """It is a copy, which only short columns repay. With a null, it would lose an integer's type."""
        if self.frame.height > SHORT_COLUMN:
            return None
        first, *others = self.frame.dtypes
        is_plain = first in PLAIN_NUMBERS and all(dtype == first for dtype in others)
        return self.frame.to_numpy(order="c") if is_plain and not any(self.frame.null_count().row(0)) else None

    def around(self, array: Array, rows: Array) -> pl.DataFrame:
        frame = pl.DataFrame(array, orient="row")
        frame.columns = self.frame.columns  # The constructor would replace an empty name.
        return frame

    def take(self, rows: Array) -> Any:
        return self.native[rows]

    def assemble(self, columns: list[Any], rows: Array) -> pl.DataFrame:
        return pl.DataFrame(dict(zip(self.frame.columns, columns, strict=True)))


class ArrowTable(PolarsTable):
    """A pyarrow table, record batch or array, which polars views without a copy."""

    def __init__(self, values: Any) -> None:
        def stored(series: pl.Series) -> pl.Series:
            return series.ext.storage() if isinstance(series.dtype, pl.BaseExtension) else series

        is_table = hasattr(values, "schema")
        super().__init__(
            pl.DataFrame(list(map(stored, pl.DataFrame(values)))) if is_table else stored(pl.Series(values))
        )
        self.given = values

    def finished(self, result: Any, n_kept: int) -> Any:
        return result.to_arrow().cast(self.given.type if self.is_column else self.given.schema)
