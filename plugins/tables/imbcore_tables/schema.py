"""All that a model learns of its columns, and the one way in which it reads every later table."""

from collections import Counter
from collections.abc import Callable, Collection
from typing import Any

import attrs
import numpy as np
from scipy import sparse

from imbcore import ImbcoreError, TypedRows, notice
from imbcore.data import ArrayColumn, ArrayTable, Column, Kind, Schema, SparseTable, Table
from imbcore.errors import listing
from imbcore_tables.identifiers import useless_columns
from imbcore_tables.levels import LevelSpellings, missing_numbers
from imbcore_tables.names import match_names

FEW_UNSEEN = 0.02
ROWS_TO_JUDGE_BY = 2000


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

    @classmethod
    def of_features(cls, table: Table, keep: Collection[str] | str, as_written: Collection[int]) -> TypedRows:
        """Text is typed, and a data frame's identifiers and constant columns are left out."""
        categories = np.flatnonzero(table.kinds == Kind.CATEGORY).tolist()
        retyped, spellings = dict[int, Column](), dict[int, Any]()
        if texts := [at for at in categories if table.columns[at].is_text and at not in as_written]:
            from imbcore_tables import text_columns  # It loads polars, which numeric arrays do without.

            retyped, spellings = text_columns.inferred(table, texts)
        identifiers, constants = list[int](), list[int]()
        if keep != "all" and (table.names or not isinstance(table, ArrayTable | SparseTable)):
            columns = [retyped.get(position, column) for position, column in enumerate(table.columns)]
            kept = [*keep, *(table.names[position] for position in as_written)] if table.names else keep
            identifiers, constants = useless_columns(columns, table.names, kept, option="Pipeline's `keep`")
        used = sorted(set(range(table.shape[1])) - {*identifiers, *constants})
        indices = {position: index for index, position in enumerate(used)}
        facts: dict[str, Any] = {"identifiers": [table.names[at] for at in identifiers] if table.names else []}
        if source := table.source:
            spellings |= {at: source.parser.spellings.get(name, "words") for at, name in enumerate(table.names or ())}
            facts = {name: getattr(source, name) for name in ("target", "identifiers", "headerless_names")}
            facts["missing"] = sorted(source.parser.missing)
        times = {*np.flatnonzero(table.kinds == Kind.TIME).tolist(), *retyped}
        return cls.infer(
            table,
            used,
            {indices[at]: column for at, column in retyped.items() if at in indices},
            spellings={indices[at]: found for at, found in spellings.items() if at in indices and found != "words"},
            zoned=[
                indices[at] for at in sorted(times) if at in indices and (retyped.get(at) or table.columns[at]).zone
            ],
            as_written=[indices[at] for at in as_written if at in categories],
            **facts,
        )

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
        codes = missing_numbers(self._missing_words(table))
        if table.matrix is not None and Kind.TIME not in self.kinds and (not codes or isinstance(table, SparseTable)):
            return {}
        columns = {index: table.columns[at] for index, at in enumerate(positions) if index not in self.levels}
        retyped: dict[int, Column] = {}
        if texts := {index: positions[index] for index, column in columns.items() if column.kind == Kind.CATEGORY}:
            from imbcore_tables import text_columns  # It loads polars, which numeric arrays do without.

            contents = {index: self.content(index) for index in texts}
            retyped = text_columns.parsed(table, texts, contents, self.spellings, self.missing)
        for index, column in (columns | retyped).items():
            self._require_same_content(index, column, table.name(positions[index]))
            if codes and column.kind != Kind.TIME:
                numbers = column.numbers()
                retyped[index] = ArrayColumn(np.where(np.isin(numbers, codes), np.nan, numbers))
        return retyped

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

    def as_levels(self, index: int, names: list[str], table: Table) -> list[str]:
        spellings = vars(self).setdefault("_level_spellings", {})
        if index not in spellings:
            spellings[index] = LevelSpellings(self.levels[index])
        missing = self._missing_words(table)
        return [spellings[index].level_for(name, missing) for name in names]

    def report_changes(self, rows: TypedRows) -> None:
        if sparse.issparse(rows.cells) or self.statistics is None:
            return
        cells = rows.cells[:: 1 + len(rows) // ROWS_TO_JUDGE_BY]
        for index, unseen in rows.unseen.items():
            share = np.mean(cells[:, index] >= len(self.levels[index])) if unseen else 0
            if share > FEW_UNSEEN and index not in self.as_written:
                values = listing((repr(level) if level else "no value" for level in unseen), most=3)
                notice(
                    f"In {share:.0%} of the rows, {self.column_names()[index]!r} has a value that the model has "
                    f"not seen: {values}."
                )
        gaps = np.flatnonzero(np.isnan(cells[0]) & (self.statistics.missing_shares == 0))
        if blank := [repr(self.column_names()[index]) for index in gaps if np.isnan(cells[:, index]).all()]:
            notice(f"These columns have no values: {listing(blank)}.")
