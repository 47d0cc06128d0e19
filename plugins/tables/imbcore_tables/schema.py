"""All that a model learns of its columns, and the one way in which it reads every later table."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np
from scipy import sparse

from imbcore import Array, ImbcoreError, TypedRows, notice
from imbcore.data import ArrayColumn, Column, Kind, Schema, SparseTable, Table
from imbcore.errors import listing
from imbcore_tables.forks import stand_in
from imbcore_tables.levels import MISSING, PADDING, LevelSpellings, level_reading, missing_numbers
from imbcore_tables.names import match_names
from imbcore_tables.oddities import notice_changed_numbers, notice_unseen_levels
from imbcore_tables.typed_text import Expected, TypedText


@attrs.frozen(kw_only=True)
class Source:
    """The file that a table's rows come from. Its `parser` holds what the file has shown and the user has said."""

    parser: Any
    place: Callable[[int], str] = "row {}".format
    target: str | None = None
    identifiers: list[str] = attrs.field(factory=list)
    headerless_names: list[str] | None = None


@attrs.frozen(eq=False, kw_only=True, slots=False)
class TableSchema(Schema):
    """A schema that finds columns by name, and reads numbers, dates and levels however they are spelt."""

    spellings: dict[int, Any] = attrs.field(factory=dict)
    """How the columns that were given as text spell their numbers or dates."""
    second_readings: dict[int, tuple[int, bool]] = attrs.field(factory=dict)
    """For a column that is also read as a category: its first reading, and whether its numbers are levels too."""
    lenient: list[int] = attrs.field(factory=list)
    """The numbers and dates that a frame held as text, among which a later word is no surprise."""
    typical_sizes: Array | None = None
    missing: list[str] = attrs.field(factory=list)
    """The words and numbers that the user said mean no value."""
    zoned: list[int] | None = None
    """The dates that had a time zone, or None if that is not known."""
    as_written: list[int] = attrs.field(factory=list)
    identifiers: list[str] = attrs.field(factory=list)
    """The columns that go with a row's prediction."""
    target: str | None = None
    headerless_names: list[str] | None = None
    """What the columns of a training file were called, if it had no header."""

    def read(self, table: Table) -> TypedRows:
        if stand_in.is_needed and self._needs_polars(table):
            return TypedRows(self, *stand_in.call(_cells_and_unseen_levels, table, self))
        return super().read(table)

    def _needs_polars(self, table: Table) -> bool:
        others = (at for index, at in enumerate(self.positions_in(table)) if index not in self.levels)
        return hasattr(table, "frame") or any(table.kinds[at] == Kind.CATEGORY for at in others)

    def positions_in(self, table: Table) -> list[int]:
        """By name, in any order and letter case, if both tables have names."""
        names, wanted = table.names, self.names
        if not (wanted and names):
            return super().positions_in(table)
        if names == self.given_names:
            return self.used
        found = match_names(wanted, names)
        # Numbers in place of names say nothing against a table of the right width.
        are_numbered = not (table.has_text_names and self.has_text_names)
        if None in found and are_numbered and table.shape[1] == self.n_given:
            return self.used
        if repeated := [repr(name) for name, count in Counter(names).items() if count > 1 and name in wanted]:
            raise ImbcoreError(f"Columns are matched by name, but several are named {listing(repeated)}.")
        if absent := [repr(name) for name, position in zip(wanted, found, strict=True) if position is None]:
            raise ImbcoreError(f"The model was trained with columns that are missing here: {listing(absent)}.")
        return [position for position in found if position is not None]

    @property
    def has_text_names(self) -> bool:
        return not all(name.isdecimal() for name in self.given_names or ())

    def retyped(self, table: Table, positions: list[int]) -> dict[int, Column]:
        codes, texts = missing_numbers(self._missing_words(table)), dict[int, TypedText]()
        is_plain = not (codes or self.spellings or self.second_readings or Kind.TIME in self.kinds)
        if isinstance(table, SparseTable) or (is_plain and table.matrix is not None):
            return {}
        columns = {index: table.columns[at] for index, at in enumerate(positions) if index not in self.levels}
        if untyped := {index: positions[index] for index, column in columns.items() if column.kind == Kind.CATEGORY}:
            from imbcore_tables import text_columns  # It loads polars, which numeric arrays do without.

            expected = {
                index: Expected(self.content(index), self.spellings.get(index), index in self.lenient)
                for index in untyped
            }
            texts = text_columns.parsed(table, untyped, expected, self.missing)
        retyped = {index: text.values for index, text in texts.items()}
        times = set(np.flatnonzero(self.kinds == Kind.TIME).tolist())
        for index, column in (columns | retyped).items():
            if not (codes or index in times or index in self.spellings or index in texts or column.kind == Kind.TIME):
                continue
            name = table.name(positions[index])
            self._require_same_content(index, column, name)
            if column.kind != Kind.TIME:
                if codes:
                    retyped[index] = column = ArrayColumn(
                        np.where(np.isin(column.numbers(), codes), np.nan, column.numbers())
                    )
                if self._is_share(index, column, texts[index].spelling if index in texts else None, name):
                    retyped[index] = ArrayColumn(column.numbers() / 100)
        other_words = {index: text.other_words for index, text in texts.items() if text.other_words is not None}
        for index, (first, with_numbers) in self.second_readings.items():
            retyped[index] = level_reading(
                retyped.get(first) or columns[first], other_words.pop(first, None), with_numbers
            )
        for index, words in other_words.items():
            strays = listing(map(repr, dict.fromkeys(words[words != ""].tolist())), most=3)
            held = f"Column {table.name(positions[index])} held {self.content(index)} in training"
            if np.mean(words != "") > 0.5:
                raise ImbcoreError(f"{held}, but holds text such as {strays} here.")
            notice(f"{held}, so its words count as missing values: {strays}.")
        return retyped

    def _is_share(self, index: int, column: Column, spelling: Any, name: str) -> bool:
        """Whether later percentages are of a column that held shares. A program may store 95% as 95 or as 0.95."""
        was, now = (getattr(found, "unit", "") == "%" for found in (self.spellings.get(index), spelling))
        if was == now or self.statistics is None:
            return False
        sizes = np.abs(column.numbers())
        in_training = np.hypot(self.statistics.means[index], self.statistics.spreads[index])
        ratio = np.sqrt(np.mean(sizes[sizes > 0] ** 2)) / in_training if (sizes > 0).any() else 1
        if was and ratio < 0.1 and (sizes[sizes > 0] % 1).any():
            raise ImbcoreError(
                f"Column {name} held percentages such as {in_training:.3g}% in training, but holds small numbers "
                f"without the sign here, which may be shares. Write them with a percent sign."
            )
        return bool(now and (in_training <= 1 or ratio > 10))

    def _missing_words(self, table: Table) -> frozenset[str]:
        return frozenset(self.missing).union(table.source.parser.missing if table.source else ())

    def _require_same_content(self, index: int, column: Column, name: str) -> None:
        if column.kind != Kind.TIME and self.kinds[index] != Kind.TIME:
            return
        values, missing = column.stored()
        was, now = self.content(index), {"M": "dates", "m": "durations"}.get(values.dtype.kind, "numbers")
        if missing.all():
            return
        if was != now:
            raise ImbcoreError(f"Column {name} held {was} in training, but holds {now} here.")
        if self.zoned is not None and index in self.zoned and not column.zone:
            raise ImbcoreError(f"Column {name} had a time zone in training, but has none here. Give the times theirs.")
        if self.zoned is not None and index not in self.zoned and column.zone:
            raise ImbcoreError(f"Column {name} had no time zone in training, but has one here. Give local times.")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_level_spellings"}

    def as_levels(self, index: int, names: list[str], table: Table) -> list[str]:
        missing = self._missing_words(table)
        if index in self.texts:
            return [
                "" if (word := name.strip(PADDING).lower()) in MISSING or word in missing else name for name in names
            ]
        spellings = vars(self).setdefault("_level_spellings", {})
        if index not in spellings:
            spellings[index] = LevelSpellings(self.levels[index])
        return [spellings[index].level_for(name, missing) for name in names]

    def report_changes(self, rows: TypedRows) -> None:
        if not sparse.issparse(rows.cells):
            notice_unseen_levels(rows, skipped=[*self.as_written, *self.texts, *self._numbers_as_levels])
            notice_changed_numbers(rows, self.typical_sizes)

    @property
    def _numbers_as_levels(self) -> list[int]:
        """A number that training did not have is no news. These are the second readings that have only numbers."""
        return [index for index, (first, _) in self.second_readings.items() if first not in self.lenient]


def _cells_and_unseen_levels(table: Table, schema: TableSchema) -> tuple[Any, Any]:
    rows = schema.read(table)
    return rows.cells, rows.unseen
