"""numpy arrays of any dtype, lists of rows or of records, and scipy's sparse matrices."""

import datetime
import numbers
from collections.abc import Mapping, Sequence
from decimal import MAX_PREC, Context, Decimal
from typing import Any

import numpy as np
from scipy import sparse

from imbcore.arrays import Array, Matrix
from imbcore.data.tables.base import Column, Kind, Table, kind_of_dtype
from imbcore.errors import ImbcoreError
from imbcore.lazy import lazy

DTYPE_OF_OBJECTS: list[tuple[Any, str]] = [
    (bool | np.bool_, "bool"),
    (numbers.Integral, "int64"),
    (numbers.Real | Decimal, "float64"),
    (datetime.datetime, "M8[us]"),
    (datetime.date, "M8[D]"),
    (datetime.timedelta, "m8[us]"),
]
EXACT = Context(prec=MAX_PREC)


def is_missing(value: object) -> bool:
    # pandas' NA answers neither True nor False.
    same: object = value == value
    return value is None or not (same is True or same is np.True_)


class ArrayColumn(Column):
    """A numpy array as a `Column`."""

    def __init__(self, values: Array) -> None:
        self.values = values

    @lazy
    def kind(self) -> Kind:
        return kind_of_dtype(self.values.dtype)

    def stored(self) -> tuple[Array, Array]:
        return self.values, self.values != self.values

    def factorised(self) -> tuple[Array, Sequence[Any]]:
        levels, codes = np.unique(self.values, return_inverse=True)
        return codes, [None if level != level else level for level in levels.tolist()]

    def rebuilt(self, rows: Array, positions: Array | None = None, values: Array | None = None) -> Array:
        taken = self.values[rows]
        if positions is not None:
            taken[positions] = values
        return taken


class ObjectColumn(ArrayColumn):
    """Python objects, typed by what they all are."""

    @lazy
    def types(self) -> set[type]:
        return set(map(type, self.values.tolist()))

    @lazy
    def typed(self) -> tuple[Array, Array] | None:
        if len(self.values) and isinstance(self.values[0], str):
            return None
        try:
            return self._plain_numbers() if self.types <= {bool, int, float} else self._other_objects()
        except OverflowError:
            return None  # Integers past 64 bits are identifiers.

    def _plain_numbers(self) -> tuple[Array, Array] | None:
        values = self.values.astype(float if float in self.types else int if int in self.types else bool)
        missing = values != values
        return self._other_objects() if missing.any() else (values, missing)

    def _other_objects(self) -> tuple[Array, Array] | None:
        if any(issubclass(found, str | np.ndarray) for found in self.types):
            return None
        missing = np.fromiter(map(is_missing, self.values), bool, len(self.values))
        present = self.values[~missing]
        types = set(map(type, present))
        for python_type, dtype in DTYPE_OF_OBJECTS:
            if all(issubclass(found, python_type) for found in types):
                values = np.zeros(len(missing), dtype)
                values[~missing] = list(map(_in_utc, present)) if values.dtype.kind == "M" else present
                return values, missing
        return None

    @lazy
    def kind(self) -> Kind:
        return Kind.CATEGORY if self.typed is None else kind_of_dtype(self.typed[0].dtype)

    def stored(self) -> tuple[Array, Array]:
        assert self.typed is not None
        return self.typed

    @property
    def zone(self) -> str | None:
        if self.kind != Kind.TIME:
            return None
        return next((str(time.tzinfo) for time in self.values if getattr(time, "tzinfo", None)), None)

    def limits(self, dtype: Any) -> tuple[Any, Any]:
        if dtype.kind != "M":
            return super().limits(dtype)
        first, last = np.array([datetime.datetime.min, datetime.datetime.max], dtype).astype(np.int64)
        return first, last

    def factorised(self) -> tuple[Array, Sequence[Any]]:
        values = self.values.tolist()
        try:
            positions = {level: code for code, level in enumerate(dict.fromkeys(values))}
        except TypeError as error:
            raise TypeError(f"Each cell argument must be a string or a number, not an {error}.") from error
        codes = np.fromiter(map(positions.__getitem__, values), np.intp, len(values))
        return codes, [None if is_missing(level) else level for level in positions]

    def rebuilt(self, rows: Array, positions: Array | None = None, values: Array | None = None) -> Array:
        if positions is None or values is None:
            return super().rebuilt(rows)
        if Decimal in self.types:
            places = (cell.as_tuple().exponent for cell in self.values if type(cell) is Decimal and cell.is_finite())
            step = Decimal(1).scaleb(min(map(int, places), default=0))
            values = np.array([Decimal(value).quantize(step, context=EXACT) for value in values.tolist()], object)
        elif values.dtype.kind in "mM":
            values = np.array(list(map(_time_like, self.values[rows[positions]], values.tolist())), object)
        return super().rebuilt(rows, positions, values)


def _in_utc(time: Any) -> Any:
    return time.astimezone(datetime.UTC).replace(tzinfo=None) if getattr(time, "tzinfo", None) else time


def _time_like(donor: Any, value: Any) -> Any:
    if isinstance(value, datetime.datetime) and donor.tzinfo:
        return value.replace(tzinfo=datetime.UTC).astimezone(donor.tzinfo)
    return value


def array_column(values: Array) -> ArrayColumn:
    return ObjectColumn(values) if values.dtype == object else ArrayColumn(values)


class ArrayTable(Table):
    """A numpy array as a `Table`."""

    def __init__(self, array: Array) -> None:
        self.native, self.is_column = array, array.ndim == 1
        self.grid = array[:, None] if self.is_column else array
        self.shape = (self.grid.shape[0], self.grid.shape[1])

    def column(self, index: int) -> Column:
        return array_column(self.grid[:, index])

    def take(self, rows: Array) -> Array:
        taken: Array = self.native.take(rows, axis=0) if self.native.flags.c_contiguous else self.native[rows]
        return taken

    def assemble(self, columns: list[Any], rows: Array) -> Array:
        return np.stack(columns, axis=1, dtype=self.grid.dtype)

    @property
    def row_bytes(self) -> int:
        return self.grid.itemsize * self.shape[1]

    @lazy
    def uniform(self) -> Array | None:
        if self.grid.dtype == object and all(
            set(map(type, part.flat)) == {float} for part in (self.grid[0], self.grid)
        ):
            return self.grid.astype(np.float64)
        return self.grid if self.grid.dtype.kind in "biuf" else None

    def around(self, array: Array, rows: Array) -> Array:
        return array.astype(self.grid.dtype, copy=False)

    @lazy
    def kinds(self) -> Array:
        kinds = super().kinds
        if self.grid.dtype == object:
            self.check_floats(kinds)
        return kinds

    def check_finite(self) -> None:
        """Objects are checked when they are typed. A pass over them takes longer than a random sampler does."""
        if self.grid.dtype != object:
            super().check_finite()


class ListTable(ArrayTable):
    """A list of rows or of labels."""

    def __init__(self, values: Sequence[Any]) -> None:
        has_rows = len(values) > 0 and isinstance(values[0], list | tuple)
        try:
            # As objects, or one column's text or floats would turn another's integers into text or floats.
            array = np.array(values, object if has_rows else None)
        except ValueError:
            array, has_rows = np.empty(0), True
        if has_rows and array.ndim == 1:
            raise ImbcoreError("The rows differ in length. Put None where a row has no value.")
        if array.ndim > 2:
            raise ImbcoreError(f"Expected a list of rows, not {array.ndim} dimensions.")
        super().__init__(np.array(values, object) if array.dtype.kind in "US" else array)

    def around(self, array: Array, rows: Array) -> Array:
        return array

    def finished(self, result: Any, n_kept: int) -> Any:
        return list(result) if result.dtype.kind in "mM" else result.tolist()


class RecordTable(ArrayTable):
    """A list of dicts from column to value. What a record leaves out is missing."""

    has_text_names, library = True, "polars"

    def __init__(self, records: Sequence[Any]) -> None:
        if not all(isinstance(record, Mapping) for record in records):
            raise ImbcoreError("Some rows are dicts and some are not. Give every row as a dict.")
        self.keys = list(dict.fromkeys(key for record in records for key in record))
        cells = (record.get(key) for record in records for key in self.keys)
        super().__init__(np.fromiter(cells, object).reshape(len(records), len(self.keys)))
        self.native, self.names = records, list(map(str, self.keys))

    def take(self, rows: Array) -> Any:
        return self.around(self.grid[rows], rows)

    def assemble(self, columns: list[Any], rows: Array) -> Any:
        return self.around(super().assemble(columns, rows), rows)

    def around(self, array: Array, rows: Array) -> Any:
        return [dict(zip(self.keys, row, strict=True)) for row in array.tolist()]


class SparseTable(Table):
    """A sparse matrix as a `Table`."""

    is_column = False

    def __init__(self, matrix: Any) -> None:
        self.native, self.shape = matrix, matrix.shape
        if matrix.ndim != 2:
            raise ImbcoreError("A sparse array must have rows and columns. Reshape it, or make it dense.")
        self.by_row = sparse.csr_array(matrix)
        if not self.by_row.has_canonical_format:
            self.by_row = self.by_row.copy()
            self.by_row.sum_duplicates()

    def column(self, index: int) -> Column:
        return ArrayColumn(self.by_row[:, [index]].toarray().ravel())

    def take(self, rows: Array) -> Any:
        return type(self.native)(self.by_row[rows])

    def assemble(self, columns: list[Any], rows: Array) -> Any:
        return type(self.native)(np.stack(columns, axis=1))

    @property
    def row_bytes(self) -> int:
        return int((self.by_row.data.nbytes + self.by_row.indices.nbytes) // self.shape[0])

    @lazy
    def kinds(self) -> Array:
        return np.full(self.shape[1], kind_of_dtype(self.by_row.dtype), dtype=np.int8)

    @lazy
    def matrix(self) -> Matrix:
        return self.by_row.astype(np.float64, copy=False)

    def check_finite(self) -> None:
        for index in self.by_row.indices[np.isinf(self.by_row.data)]:
            self.refuse_infinity(index)
