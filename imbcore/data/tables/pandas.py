"""pandas frames and series."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from imbcore.arrays import Array
from imbcore.data.tables.base import Column, Kind, Table, kind_of_dtype, limits_of_decimal
from imbcore.data.tables.numpy import array_column
from imbcore.errors import ImbcoreError
from imbcore.lazy import lazy


class ExtensionColumn(Column):
    """A column of one of pandas' own dtypes: nullable, Arrow-backed, categorical or with a time zone."""

    def __init__(self, series: Any) -> None:
        self.series = series

    @property
    def kind(self) -> Kind:
        return kind_of_dtype(self.series.dtype)

    @property
    def is_text(self) -> bool:
        return super().is_text and not str(self.series.dtype).startswith(("category", "dictionary"))

    @property
    def zone(self) -> str | None:
        zone = getattr(getattr(self.series.dtype, "pyarrow_dtype", self.series.dtype), "tz", None)
        return None if zone is None else str(zone)

    def stored(self) -> tuple[Array, Array]:
        dtype, missing = self.series.dtype, self.series.isna().to_numpy(dtype=bool)
        if isinstance(dtype, pd.DatetimeTZDtype):
            return self.series.dt.tz_convert(None).to_numpy(), missing
        plain = dtype.subtype if isinstance(dtype, pd.SparseDtype) else dtype.numpy_dtype
        values = np.zeros(len(missing), plain)
        values[~missing] = self.series[~missing].to_numpy(dtype=plain)
        return values, missing | (values != values)

    def factorised(self) -> tuple[Array, Sequence[Any]]:
        codes, levels = self.series.factorize()
        return codes + 1, [None, *levels.tolist()]

    def rebuilt(self, rows: Array, positions: Array | None = None, values: Array | None = None) -> Any:
        taken = self.series.array.take(rows)
        if positions is None or values is None:
            return taken
        new = pd.Series(values)
        if values.dtype.kind == "M" and self.zone:
            new = new.dt.tz_localize("UTC")
        # Some of pandas' arrays cannot be assigned to, but all can be joined and reordered.
        joined = pd.concat([pd.Series(taken), new.astype(taken.dtype)]).array
        order = np.arange(len(rows))
        order[positions] = len(rows) + np.arange(len(positions))
        return joined.take(order)


class ArrowDecimalColumn(ExtensionColumn):
    @property
    def kind(self) -> Kind:
        return Kind.FLOAT

    def stored(self) -> tuple[Array, Array]:
        values = self.series.to_numpy(dtype=np.float64, na_value=np.nan)
        return values, np.isnan(values)

    def limits(self, dtype: Any) -> tuple[Any, Any]:
        decimal = self.series.dtype.pyarrow_dtype
        return limits_of_decimal(decimal.precision, decimal.scale)


class ArrowDateColumn(ExtensionColumn):
    """In days, where pandas gives milliseconds, so that a new date is rounded and not cut."""

    def stored(self) -> tuple[Array, Array]:
        values, missing = super().stored()
        return values.astype("M8[D]"), missing


def _column_of(series: Any) -> Column:
    if isinstance(series.dtype, np.dtype):
        return array_column(series.to_numpy())
    arrow_type = str(getattr(series.dtype, "pyarrow_dtype", ""))
    if arrow_type and series.dtype.pyarrow_dtype.num_fields:
        raise ImbcoreError(f"Column {series.name!r} holds {arrow_type}. Unnest it, or leave it out.")
    if arrow_type.startswith("decimal"):
        return ArrowDecimalColumn(series)
    return ArrowDateColumn(series) if arrow_type.startswith("date") else ExtensionColumn(series)


class PandasTable(Table):
    library = "pandas"

    def __init__(self, values: Any) -> None:
        self.native, self.is_column = values, values.ndim == 1
        self.shape = (len(values), 1) if self.is_column else values.shape
        if not self.is_column:
            labels = values.columns.tolist()
            self.has_text_names = all(isinstance(label, str) for label in labels)
            self.names = labels if self.has_text_names else list(map(str, labels))

    def column(self, index: int) -> Column:
        return _column_of(self.native if self.is_column else self.native.iloc[:, index])

    @lazy
    def columns(self) -> list[Column]:
        return [self.column(0)] if self.is_column else [_column_of(series) for _, series in self.native.items()]

    def take(self, rows: Array) -> Any:
        return self.native.take(rows)

    def assemble(self, columns: list[Any], rows: Array) -> Any:
        # An explicit dtype, or pandas would infer a new one for a column of objects.
        typed = [pd.Series(values, dtype=object) if values.dtype == object else values for values in columns]
        return self.around(dict(enumerate(typed)), rows)

    def around(self, array: Any, rows: Array) -> Any:
        frame = pd.DataFrame(array, copy=False)
        frame.columns, frame.index, frame.attrs = self.native.columns, self.native.index.take(rows), self.native.attrs
        return frame

    def finished(self, result: Any, n_kept: int) -> Any:
        """New rows are numbered on from an integer index. Under any other they bear their donor's label."""
        index, n_new = self.native.index, len(result) - n_kept
        if n_new and index.dtype.kind in "iu" and not index.hasnans and (last := int(index.max())) + n_new < 2**63:
            labels = [result.index[:n_kept].to_numpy(np.int64), last + np.arange(1, n_new + 1)]
            result.index = pd.Index(np.concatenate(labels), name=index.name, copy=False)
        return result

    @lazy
    def uniform(self) -> Array | None:
        first, *others = {self.native.dtype} if self.is_column else set(self.native.dtypes.tolist())
        is_uniform = not others and isinstance(first, np.dtype) and first.kind in "biuf"
        return np.asarray(self.native).reshape(self.shape) if is_uniform else None
