"""What imbcore needs from a container and from its columns."""

import enum
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from imbcore.arrays import Array, Matrix
from imbcore.errors import ImbcoreError
from imbcore.lazy import lazy

TICKS_PER_DAY = {"Y": 1 / 365.2425, "M": 12 / 365.2425, "W": 1 / 7, "h": 24.0, "m": 1440.0} | {
    unit: 86400.0 * 1000**power for power, unit in enumerate(["s", "ms", "us", "ns", "ps", "fs", "as"])
}


class Kind(enum.IntEnum):
    """What a column holds. It decides how the column is encoded, and what a new row gets in it."""

    FLOAT = 0
    INTEGER = 1
    TIME = 2
    """Dates, instants and durations."""
    FLAG = 3
    """Booleans, and numbers that are all 0 or 1."""
    CATEGORY = 4


KIND_OF_DTYPE = {"f": Kind.FLOAT, "i": Kind.INTEGER, "u": Kind.INTEGER, "b": Kind.FLAG, "m": Kind.TIME, "M": Kind.TIME}


def kind_of_dtype(dtype: Any) -> Kind:
    if dtype.kind == "c":
        raise ImbcoreError("Complex data not supported. Give the real and imaginary parts as two columns.")
    return KIND_OF_DTYPE.get(dtype.kind, Kind.CATEGORY)


def ticks_per_day(dtype: Any) -> float:
    unit, step = np.datetime_data(dtype)
    return TICKS_PER_DAY.get(unit, 1.0) / step


def limits_of_dtype(dtype: Any) -> tuple[Any, Any]:
    if dtype.kind in "mM":
        return -(2**63) + 1, 2**63 - 1  # One less would be the missing time.
    limits = np.finfo(dtype) if dtype.kind == "f" else np.iinfo(dtype)
    return limits.min, limits.max


def limits_of_decimal(precision: int, scale: int) -> tuple[float, float]:
    largest = (10.0 ** (precision - scale) - 10.0**-scale) * (1 - 1e-15)
    return -largest, largest


class Column(ABC):
    """One column of a `Table`."""

    @property
    @abstractmethod
    def kind(self) -> Kind:
        """The kind that the dtype tells."""

    @property
    def is_text(self) -> bool:
        """Whether the dtype holds any text, which may spell numbers or dates, rather than declaring a category."""
        return self.kind == Kind.CATEGORY

    @property
    def zone(self) -> str | None:
        """The time zone of a column of instants, whose stored values are in UTC."""
        return None

    @abstractmethod
    def stored(self) -> tuple[Array, Array]:
        """Any column but a category, as exact numpy numbers or times, and which of them are missing."""

    @abstractmethod
    def factorised(self) -> tuple[Array, Sequence[Any]]:
        """Each row's position in a list of values, where None is the missing value; and that list."""

    @abstractmethod
    def rebuilt(self, rows: Array, positions: Array | None = None, values: Array | None = None) -> Any:
        """These rows in the column's own type, with `values` (as from `stored`) put at `positions`."""

    def limits(self, dtype: Any) -> tuple[Any, Any]:
        """The least and the greatest value that the column can hold, in the `dtype` of `stored`; times in ticks."""
        return limits_of_dtype(dtype)

    def numbers(self) -> Array:
        """Floats, with NaN where a value is missing and times in days."""
        values, missing = self.stored()
        if values.dtype.kind in "mM":
            values = values.astype(np.int64) / ticks_per_day(values.dtype)
        return np.where(missing, np.nan, values) if missing.any() else values


class Table(ABC):
    """One view of whichever container a user holds rows in."""

    native: Any
    shape: tuple[int, int]
    is_column: bool
    """The container has one dimension, as labels usually do."""
    names: list[str] | None = None
    has_text_names = False
    """False where the columns have no names, or are only numbered."""
    library = "numpy"
    """The library whose frames or arrays are most like the container."""
    source: Any = None
    """What a reader knows of the file that the rows come from."""

    @abstractmethod
    def column(self, index: int) -> Column: ...

    @abstractmethod
    def take(self, rows: Array) -> Any:
        """These rows, bit for bit, in the user's container."""

    @abstractmethod
    def assemble(self, columns: list[Any], rows: Array) -> Any:
        """The user's container, around columns that `Column.rebuilt` made of these rows."""

    def around(self, array: Array, rows: Array) -> Any:
        """The user's container, around these rows of `uniform`."""
        raise NotImplementedError

    def finished(self, result: Any, n_kept: int) -> Any:
        """What the last stage made, as the user gets it: new rows get labels, and a list comes back as a list."""
        return result

    @property
    def row_bytes(self) -> int:
        """About the memory that a row takes."""
        return 8 * self.shape[1]

    @lazy
    def uniform(self) -> Array | None:
        """The cells as one dense array, if they are all numbers of one type."""
        return None

    @lazy
    def columns(self) -> list[Column]:
        return [self.column(index) for index in range(self.shape[1])]

    @lazy
    def kinds(self) -> Array:
        if self.uniform is not None:
            return np.full(self.shape[1], kind_of_dtype(self.uniform.dtype), dtype=np.int8)
        return np.array([column.kind for column in self.columns], dtype=np.int8)

    @lazy
    def matrix(self) -> Matrix | None:
        """All cells as one float matrix, if the container can give that faster than column by column."""
        if self.uniform is None:
            return None
        return np.ascontiguousarray(self.uniform, np.float32 if self.uniform.dtype == np.float32 else np.float64)

    def name(self, index: int) -> str:
        return repr(self.names[index]) if self.names else str(index)

    def check_finite(self) -> None:
        self.check_floats(self.kinds)

    def check_floats(self, kinds: Array) -> None:
        if self.uniform is None:
            for index in np.flatnonzero(kinds == Kind.FLOAT):
                if np.isinf(self.columns[index].stored()[0]).any():
                    self.refuse_infinity(int(index))
        elif self.uniform.dtype.kind == "f" and (is_infinite := np.isinf(self.uniform)).any():
            self.refuse_infinity(int(is_infinite.any(axis=0).argmax()))

    def refuse_infinity(self, index: int) -> NoReturn:
        raise ImbcoreError(f"Column {self.name(index)} holds infinity. Put a finite or a missing value in its place.")
