"""One view of the containers that users hold their rows in."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from imbcore.data.tables.base import Column, Kind, Table
from imbcore.data.tables.numpy import ArrayTable, ListTable, RecordTable, SparseTable
from imbcore.errors import ImbcoreError, suggestion

__all__ = ["ArrayTable", "Column", "Kind", "SparseTable", "Table", "as_table", "as_table_or_column", "position_of"]

FRAMES = ("DataFrame", "Series", "LazyFrame")


def as_table(X: Any) -> Table:
    """View an array, a sparse matrix, a pandas, polars or Arrow table, a list of rows or of dicts, or one dict."""
    table = as_table_or_column(_as_records(X) if isinstance(X, Mapping) and not sparse.issparse(X) else X)
    if table.is_column:
        raise ImbcoreError(
            "X must have rows and columns, but it has one dimension. "
            "Reshape your data with reshape(-1, 1) if it is one column, or reshape(1, -1) if it is one row."
        )
    rows, columns = table.shape
    if not rows or not columns:
        raise ImbcoreError(
            f"X has {rows} row(s) and {columns} feature(s) (shape={table.shape}) while a minimum of 1 is required."
        )
    return table


def _as_records(record: Mapping[Any, Any]) -> list[Mapping[Any, Any]]:
    for name, value in record.items():
        if np.ndim(value):
            raise ImbcoreError(f"A dict is one row, but {name!r} has several values. Give a list of dicts, or a frame.")
    return [record]


def as_table_or_column(values: Any) -> Table:
    """Like `as_table`, but it also takes one dimension, as labels have."""
    if isinstance(values, Table):
        return values
    if sparse.issparse(values):
        return SparseTable(values)
    # By name, since importing a library that the user has not would take longer than most jobs.
    frames = {kind.__module__.partition(".")[0] for kind in type(values).__mro__ if kind.__name__ in FRAMES}
    if "pandas" in frames:
        from imbcore.data.tables.pandas import PandasTable

        return PandasTable(values)
    if "polars" in frames:
        from imbcore.data.tables.polars import PolarsTable

        return PolarsTable(values)
    if type(values).__module__.startswith("pyarrow"):
        from imbcore.data.tables.polars import ArrowTable

        return ArrowTable(values)
    if isinstance(values, list | tuple):
        return RecordTable(values) if len(values) and isinstance(values[0], Mapping) else ListTable(values)
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        raise ImbcoreError("A masked array hides values that would be read as real. Pass its filled(np.nan).")
    array = np.asarray(values)
    if array.dtype.names:
        raise ImbcoreError("A structured array has no columns to resample. Make a pandas or polars frame of it.")
    if array.ndim not in (1, 2):
        raise ImbcoreError(
            f"Expected an array or a data frame with rows, not {array.ndim} dimensions of {type(values)}."
        )
    return ArrayTable(array)


def position_of(column: Any, table: Table, parameter: str) -> int:
    """The column that a parameter names."""
    if table.names and str(column) in table.names:
        return table.names.index(str(column))
    if isinstance(column, int) and 0 <= column < table.shape[1]:
        return column
    hint = suggestion(column, table.names) if table.names else f"The columns are numbered 0 to {table.shape[1] - 1}."
    raise ImbcoreError(f"The {parameter} names a column {column!r}, which there is not. {hint}")
