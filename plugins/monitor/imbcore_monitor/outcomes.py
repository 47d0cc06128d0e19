"""Where a file's outcomes come from: a column of its own, or another file that shares an identifier."""

import polars as pl

from imbcore import ImbcoreError
from imbcore.errors import listing
from imbcore_tables import Batch, TableFile, plain_text, stacked

NO_OUTCOME = ["", "?", "n/a", "#n/a", "nan", "null", "na"]


def labels_in(column: pl.Series, classes: list[str], missing: frozenset[str]) -> pl.Series:
    """Null where there is none."""
    words = column.cast(pl.String).str.strip_chars()
    is_none = words.str.to_lowercase().is_in([*NO_OUTCOME, *missing]) & ~words.is_in(classes)
    return words.set(is_none.fill_null(True), None)


class OutcomeFile:
    """It is held in memory, while the rows stream by."""

    def __init__(self, file: TableFile, ids: list[str], target: str | None, classes: list[str]) -> None:
        self.keys = file.match(ids)
        """By the name in the rows' file, each identifier's name in this one."""
        if not self.keys:
            known = f" It has none of {listing(map(repr, ids))}." if ids else ""
            raise ImbcoreError(f"{file.path.name} must share an identifier with the rows.{known} Name one with --id.")
        others = [name for name in file.columns if name not in self.keys.values()]
        found = next(iter(file.match([target] if target else []).values()), others[0] if len(others) == 1 else None)
        if found is None:
            raise ImbcoreError(f"Which column of {file.path.name} holds the outcome? Name it with --target.")
        rows = stacked([batch.rows for batch in file.batches()])
        table = _keys_of(rows, list(self.keys.values())).with_columns(
            outcome=labels_in(rows[found], classes, file.parser.missing)
        )
        self.table = table.drop_nulls().unique(maintain_order=True)
        if (repeated := self.table.filter(self.table.drop("outcome").is_duplicated())).height:
            raise ImbcoreError(
                f"{file.path.name} gives {repeated.row(0)[0]!r} more than one outcome. Keep one for each."
            )

    def of(self, batch: Batch) -> pl.Series:
        keys = _keys_of(batch.rows, list(self.keys))
        return keys.join(self.table, on=keys.columns, how="left", maintain_order="left")["outcome"]


def _keys_of(rows: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """A spreadsheet makes 501 of 00501, and a data frame makes 501.0 of it."""
    columns = [plain_text(rows[name]).str.strip_chars().str.replace(r"^0*(\d+)(\.0+)?$", "${1}") for name in names]
    return pl.DataFrame({f"key {place}": column for place, column in enumerate(columns)})
