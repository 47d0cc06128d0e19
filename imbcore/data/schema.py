"""From a user's table to typed rows: one float matrix, in which a category is the number of its level."""

import zlib
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, Self

import attrs
import numpy as np
from scipy import sparse

from imbcore.arrays import Array, Matrix
from imbcore.compute.parallel import parallel_map, spans
from imbcore.data.copies import row_hashes
from imbcore.data.levels import MISSING_LEVEL, named_levels
from imbcore.data.statistics import ColumnStatistics
from imbcore.data.tables import Column, Kind, Table
from imbcore.data.text import is_free_text
from imbcore.data.wild_cells import Fences
from imbcore.errors import ImbcoreError
from imbcore.lazy import lazy

CELLS_PER_CACHE_LINE, ROWS_IN_CACHE = 8, 8192
Content = Literal["numbers", "dates", "durations", "categories", "text"]


@attrs.frozen(eq=False, kw_only=True, slots=False)
class Schema:
    """The columns of the training rows, by which every later table is read.

    This class goes by dtypes and positions alone. A reader plugin extends it with names and spellings.
    """

    given_names: list[str] | None
    n_given: int
    used: list[int]
    """For each column of the cells, the given column that it reads. Second readings of a column come last."""
    kinds: Array
    levels: dict[int, list[str]]
    """The sorted levels of each category."""
    dates: list[int] = attrs.field(factory=list)
    """The times that lie on a calendar, unlike durations."""
    texts: list[int] = attrs.field(factory=list)
    """The categories that are free text. Each text is a level, but a fitted model keeps none of them."""
    statistics: ColumnStatistics | None = None
    """Those of the training rows, once a model has been fitted to them."""

    @classmethod
    def infer(
        cls,
        table: Table,
        used: list[int] | None = None,
        retyped: Mapping[int, Column] | None = None,
        text: Collection[int] = (),
        **fields: Any,
    ) -> "TypedRows":
        """A table's rows under a schema of their own.

        `retyped` has what to read in place of some `used` columns. `text` has the given columns that are text,
        however they look.
        """
        used, retyped = list(range(table.shape[1])) if used is None else used, retyped or {}
        kinds = table.kinds[used]
        kinds[list(retyped)] = [column.kind for column in retyped.values()]

        def column(index: int) -> Column:
            return retyped.get(index) or table.columns[used[index]]

        levels, codes, texts = {}, {}, []
        for index in np.flatnonzero(kinds == Kind.CATEGORY).tolist():
            positions, names = named_levels(column(index))
            counts = np.bincount(positions)
            if used[index] in text or is_free_text(names, counts):
                texts.append(index)
            levels[index] = sorted({names[position] for position in np.flatnonzero(counts)})
            numbers = {level: number for number, level in enumerate(levels[index])}
            codes[index] = np.array([numbers.get(name, 0) for name in names], float).take(positions)
        times = np.flatnonzero(kinds == Kind.TIME).tolist()
        dates = [index for index in times if column(index).stored()[0].dtype.kind == "M"]
        schema = cls(
            given_names=table.names,
            n_given=table.shape[1],
            used=used,
            kinds=kinds,
            levels=levels,
            dates=dates,
            texts=texts,
            **fields,
        )
        return TypedRows(schema, _cells(table, used, retyped, codes), origin=table)

    @property
    def names(self) -> list[str] | None:
        """The given name of each column of the cells."""
        return [self.given_names[position] for position in self.used] if self.given_names else None

    def column_names(self) -> list[str]:
        """The user's name for each column or, as scikit-learn calls those that have none, x0, x1 and on."""
        return self.names or [f"x{position}" for position in self.used]

    def content(self, index: int) -> Content:
        """What a column holds."""
        if self.kinds[index] == Kind.TIME:
            return "dates" if index in self.dates else "durations"
        if index in self.levels:
            return "text" if index in self.texts else "categories"
        return "numbers"

    def for_model(self, statistics: ColumnStatistics) -> Self:
        """What a fitted model keeps: the training rows' statistics, and none of their texts."""
        levels = {index: [] if index in self.texts else own for index, own in self.levels.items()}
        return attrs.evolve(self, statistics=statistics, levels=levels)

    def read(self, table: Table) -> "TypedRows":
        """The rows of a later table."""
        positions = self.positions_in(table)
        retyped, codes, unseen = self.retyped(table, positions), {}, {}
        for index, levels in self.levels.items():
            places, names = named_levels(retyped.get(index) or table.columns[positions[index]])
            numbers = {level: number for number, level in enumerate(levels)}
            respelt = self.as_levels(index, names, table)
            codes[index] = np.array([numbers.setdefault(name, len(numbers)) for name in respelt], float).take(places)
            unseen[index] = list(numbers)[len(levels) :]
        cells = _cells(table, positions, retyped, codes)
        if np.isinf(cells.data if sparse.issparse(cells) else cells).any():
            table.refuse_infinity(positions[(abs(cells) == np.inf).nonzero()[1][0]])
        return TypedRows(self, cells, unseen)

    def positions_in(self, table: Table) -> list[int]:
        """Where a later table has each of our columns."""
        if table.shape[1] != self.n_given:
            raise ImbcoreError(
                f"X has {table.shape[1]} features, but Pipeline is expecting {self.n_given} features as input."
            )
        return self.used

    def retyped(self, table: Table, positions: list[int]) -> dict[int, Column]:
        """What to read in place of those columns of a later table that are not as they were in training."""
        return {}

    def as_levels(self, index: int, names: list[str], table: Table) -> list[str]:
        """The values of a later table's category, spelt as in training."""
        return names

    def report_changes(self, rows: "TypedRows") -> None:
        """Give a notice of whatever in later rows is plainly unlike the training rows."""


@attrs.frozen(eq=False, slots=False)
class TypedRows:
    """Rows under a schema. This is what an encoder is given."""

    schema: Schema
    cells: Matrix
    """One float per cell, in its own units: NaN where missing, days for a time, a level's number for a category."""
    unseen: Mapping[int, list[str]] = attrs.field(factory=dict)
    """By column, the levels that training did not have. Their numbers go on from the schema's."""
    origin: Table | None = None
    """For training rows, the table from which the schema was inferred."""
    entities: Array | None = None
    """For training rows, the number of the person or thing that each is of, if an identifier shows that."""
    fences: Fences | None = None
    """For part of the training rows, what counts as wild in all of them."""

    def __len__(self) -> int:
        return int(self.cells.shape[0])

    @lazy
    def statistics(self) -> ColumnStatistics:
        """Of these rows."""
        return ColumnStatistics.of(self.cells, self.schema.kinds, self.schema.names, self.fences)

    def column_names(self) -> list[str]:
        """The schema's names for the columns."""
        return self.schema.column_names()

    def values(self, index: int) -> Array:
        """One column: floats as in `cells` or, for a category or text, each row's string, or None where missing."""
        cells = self.cells[:, [index]].toarray()[:, 0] if sparse.issparse(self.cells) else self.cells[:, index]
        if index not in self.schema.levels:
            return np.asarray(cells, np.float64)
        levels = np.array([*self.schema.levels[index], *self.unseen.get(index, ())], object)
        levels[levels == MISSING_LEVEL] = None
        return np.asarray(levels.take(cells.astype(np.intp)))

    def distinct_values(self, index: int) -> tuple[Array, Array]:
        """A dense column's `values`, each once, and each row's position among them."""
        _, firsts, places = np.unique(self.cells[:, index], return_index=True, return_inverse=True)
        return self.take(firsts).values(index), places

    def comparable_cells(self) -> Matrix:
        """The cells with a checksum for each text, since the number of a text differs from table to table."""
        cells = self.cells.copy() if self.schema.texts else self.cells
        for index in self.schema.texts:
            texts, places = self.distinct_values(index)
            cells[:, index] = np.array([zlib.crc32((text or "").encode(errors="replace")) for text in texts])[places]
        return cells

    def one_per_column(self) -> Matrix:
        """The cells, in which a column that has two readings is one number that tells its values apart."""
        used = self.schema.used
        if (width := len(set(used))) == len(used):
            return self.cells
        cells = self.cells[:, :width].copy()
        for index in range(width, len(used)):
            first = used.index(used[index])
            cells[:, first] = np.unique(row_hashes(self.cells[:, [first, index]]), return_inverse=True)[1]
        return cells

    def take(self, rows: Array | slice) -> Self:
        """Some of the rows."""
        return type(self)(self.schema, self.cells[rows], self.unseen, self.origin, fences=self.fences)

    def select(self, columns: Sequence[int]) -> "TypedRows":
        """Some of the columns."""
        columns, schema = list(columns), self.schema

        def renumbered(by_column: Mapping[int, Any]) -> dict[int, Any]:
            return {new: by_column[old] for new, old in enumerate(columns) if old in by_column}

        narrowed = Schema(
            given_names=schema.given_names,
            n_given=schema.n_given,
            used=[schema.used[index] for index in columns],
            kinds=schema.kinds[columns],
            levels=renumbered(schema.levels),
            dates=[new for new, old in enumerate(columns) if old in schema.dates],
            texts=[new for new, old in enumerate(columns) if old in schema.texts],
        )
        fences = None if self.fences is None else renumbered(self.fences)
        return TypedRows(narrowed, self.cells[:, columns], renumbered(self.unseen), self.origin, fences=fences)


def _cells(table: Table, positions: list[int], retyped: Mapping[int, Column], codes: Mapping[int, Array]) -> Matrix:
    if not (codes or retyped) and table.matrix is not None:
        return table.matrix if positions == list(range(table.shape[1])) else table.matrix.take(positions, axis=1)

    def numbers(index: int) -> Array:
        if index in codes:
            return codes[index]
        return (retyped.get(index) or table.columns[positions[index]]).numbers()

    def fill(band: slice) -> None:
        columns = [numbers(index) for index in range(band.start, band.stop)]
        for rows in spans(len(cells), ROWS_IN_CACHE):
            cells[rows, band] = np.array([column[rows] for column in columns], np.float64).T

    cells = np.empty((table.shape[0], len(positions)))
    bands = spans(len(positions), CELLS_PER_CACHE_LINE)
    if len(cells) > ROWS_IN_CACHE:
        parallel_map(fill, bands)
    else:
        for band in bands:
            fill(band)
    return cells
