"""From blocks of cells to a table's rows: the named columns, without empty rows or a final row of totals."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from imbcore import ImbcoreError, notice
from imbcore_formats.layout import Layout
from imbcore_tables import Batch, RawTable

TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


def raw_table(grids: Iterable[Batch], layout: Layout, source: str, **facts: Any) -> RawTable:
    batches = _table_rows(grids, layout, source)
    return RawTable(columns=list(layout.columns), batches=batches, has_header=layout.has_header, **facts)


def _table_rows(grids: Iterable[Batch], layout: Layout, source: str) -> Iterator[Batch]:
    unnamed = sorted(set(range(layout.width)) - set(layout.columns.values()))
    previous = None  # Held back, since the last one may end in totals.
    for grid, lines in grids:
        is_filled = _filled_rows(grid)
        grid, lines = grid.filter(is_filled), lines.filter(is_filled)
        for position in unnamed:
            if len(strays := lines.filter(_filled_rows(grid[:, [position]]))):
                raise ImbcoreError(
                    f"Line {strays[0]} of {source} has a value in column {position + 1}, which has no name."
                )
        if not grid.is_empty():
            if previous:
                yield previous
            named = grid[:, list(layout.columns.values())]
            named.columns = list(layout.columns)
            previous = Batch(named, lines)
    if previous:
        yield _without_totals(previous, source)


def _filled_rows(grid: pl.DataFrame) -> pl.Series:
    is_filled = pl.repeat(False, grid.height, eager=True)
    for column in grid:
        is_filled |= column.str.contains(r"\S").fill_null(False)
        if is_filled.all():
            break
    return is_filled


def _without_totals(batch: Batch, source: str) -> Batch:
    name, cell = next(
        (name, cell.strip()) for name, cell in batch.rows.row(-1, named=True).items() if cell and cell.strip()
    )
    if not TOTAL.fullmatch(cell) or (batch.rows[name].str.strip_chars() == cell).sum() > 1:
        return batch
    notice(f"Line {batch.lines[-1]} of {source} holds totals, and is left out.")
    return Batch(batch.rows[:-1], batch.lines[:-1])
