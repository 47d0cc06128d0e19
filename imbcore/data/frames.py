"""From typed rows back to a table like the user's, with its names and dtypes."""

from typing import Any, Self

import attrs
import numpy as np

from imbcore.arrays import Array
from imbcore.data.levels import level_name
from imbcore.data.schema import TypedRows
from imbcore.data.tables import Column, Kind, Table

MICROSECONDS_PER_DAY = 86_400e6


@attrs.frozen(eq=False)
class ColumnLayout:
    dtype: str
    """The name of the dtype, in the table's own library."""
    zone: str | None
    levels: list[Any]
    """A category's values as they were given, which need not be text."""

    @classmethod
    def of(cls, table: Table, position: int) -> Self:
        column: Column = table.columns[position]
        dtype = table.native.dtypes.iloc[position] if table.library == "pandas" else None
        if str(dtype) == "category":
            return cls("category", None, dtype.categories.tolist())  # type: ignore[union-attr]
        levels = (
            [level for level in column.factorised()[1] if level is not None] if column.kind == Kind.CATEGORY else []
        )
        name = str(dtype) if table.library == "pandas" else "String" if column.is_text else "Categorical"
        return cls(name, column.zone, [level for level in levels if not isinstance(level, str)])

    def values(self, rows: TypedRows, index: int) -> Array:
        """With NaN or NaT for a missing value."""
        values, content = rows.values(index), rows.schema.content(index)
        if index in rows.schema.levels:
            given = {None: np.nan} | {level_name(level): level for level in self.levels}
            return np.array([given.get(level, level) for level in values.tolist()], object)
        if content == "numbers":
            return values
        durations = np.round(values * MICROSECONDS_PER_DAY).astype("m8[us]")
        return np.datetime64(0, "us") + durations if content == "dates" else durations


@attrs.frozen(eq=False)
class FrameLayout:
    """What it takes to give any rows the container, the names and the dtypes of the training rows."""

    library: str
    labels: list[Any] | None
    columns: list[ColumnLayout]

    @classmethod
    def of(cls, rows: TypedRows) -> Self:
        table, used = rows.origin, rows.schema.used
        assert table is not None
        if table.library == "numpy" and (rows.schema.kinds < Kind.TIME).all():
            return cls("numpy", None, [])
        labels = table.native.columns[used].tolist() if table.library == "pandas" else rows.schema.names
        return cls(table.library, labels, [ColumnLayout.of(table, position) for position in used])

    def frame(self, rows: TypedRows) -> Any:
        """The rows as a pandas or polars frame, or as an array."""
        if not self.columns:
            return rows.cells
        values = [layout.values(rows, index) for index, layout in enumerate(self.columns)]
        if self.labels is None:
            return np.column_stack([column.astype(object) for column in values])
        # Each library is imported only for those who use it.
        if self.library == "pandas":
            import pandas as pd

            frame = pd.DataFrame(dict(enumerate(map(_pandas_series, values, self.columns))))
            return frame.set_axis(self.labels, axis=1)
        import polars as pl

        series = map(_polars_series, values, self.columns, rows.schema.kinds)
        return pl.DataFrame(dict(zip(self.labels, series, strict=True)))


def _pandas_series(values: Array, layout: ColumnLayout) -> Any:
    import pandas as pd

    series = pd.Series(values, dtype=values.dtype)
    if layout.dtype == "category":
        return series.astype(pd.CategoricalDtype(list(dict.fromkeys([*layout.levels, *series.dropna()]))))
    if values.dtype.kind in "mM":
        return series.dt.tz_localize("UTC").dt.tz_convert(layout.zone) if layout.zone else series
    if layout.dtype.lower().startswith(("int", "uint", "bool")):
        # Later rows may have gaps, fractions or larger values than the training rows' dtype can hold.
        if not (series % 1 == 0).all():
            return series
        return series.astype(bool if layout.dtype.startswith("bool") else np.int64)
    return series.astype(layout.dtype) if layout.dtype in ("str", "string", "float32") else series


def _polars_series(values: Array, layout: ColumnLayout, kind: Kind) -> Any:
    import polars as pl

    if kind == Kind.CATEGORY:
        words = pl.Series([level_name(level) if level == level else None for level in values], dtype=pl.String)
        return words if layout.dtype == "String" else words.cast(pl.Categorical)
    series = pl.Series(values, nan_to_null=True)
    if layout.zone:
        return series.dt.replace_time_zone("UTC").dt.convert_time_zone(layout.zone)
    if kind in (Kind.INTEGER, Kind.FLAG) and (series % 1 == 0).all():
        return series.cast(pl.Int64 if kind == Kind.INTEGER else pl.Boolean, strict=False)
    return series
