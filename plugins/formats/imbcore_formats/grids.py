"""From blocks of cells to a table's rows: the named columns, without what lies under the last row."""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from imbcore import ImbcoreError, notice
from imbcore_formats.layout import Layout
from imbcore_formats.lines import PHRASE
from imbcore_tables import Batch, RawTable

TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


def raw_table(grids: Iterable[Batch], layout: Layout, source: str, **facts: Any) -> RawTable:
    batches = _table_rows(grids, layout, source)
    return RawTable(columns=list(layout.columns), batches=batches, has_header=layout.has_header, **facts)


def _table_rows(grids: Iterable[Batch], layout: Layout, source: str) -> Iterator[Batch]:
    unnamed = sorted(set(range(layout.width)) - set(layout.columns.values()))
    held: list[Batch] = []  # The last rows with values, which may end in totals, and the empty rows after them.
    for grid, lines in grids:
        for position in unnamed:
            if len(strays := lines.filter(_filled_rows(grid[:, [position]]))):
                raise ImbcoreError(
                    f"Line {strays[0]} of {source} has a value in column {position + 1}, which has no name."
                )
        named = grid[:, list(layout.columns.values())]
        named.columns = list(layout.columns)
        if _filled_rows(named).any():
            yield from held
            held = []
        held.append(Batch(named, lines))
    if held:
        yield _without_footer(held[0], source)


def _filled_rows(grid: pl.DataFrame) -> pl.Series:
    is_filled = pl.repeat(False, grid.height, eager=True)
    for column in grid:
        is_filled |= column.str.contains(r"\S").fill_null(False)
        if is_filled.all():
            break
    return is_filled


def _without_footer(batch: Batch, source: str) -> Batch:
    """Without the final empty rows, totals, and phrases that stand alone under a first column of single words."""
    rows, lines = batch
    has_single_words = functools.cache(lambda: _has_single_words(rows))
    for row in _filled_rows(rows).arg_true().reverse():
        cells = {name: cell.strip() for name, cell in rows.row(row, named=True).items() if cell and cell.strip()}
        name, cell = next(iter(cells.items()))
        if TOTAL.fullmatch(cell) and (rows[name].str.strip_chars() == cell).sum() == 1:
            notice(f"Line {lines[row]} of {source} holds totals, and is left out.")
        elif list(cells) == rows.columns[:1] and re.search(PHRASE, cell) and has_single_words():
            notice(f"Line {lines[row]} of {source} holds a remark, and is left out.")
        else:
            return Batch(rows[: row + 1], lines[: row + 1])
    return Batch(rows.clear(), lines.clear())


def _has_single_words(rows: pl.DataFrame) -> bool:
    first = rows[:, 0].filter(_filled_rows(rows[:, 1:])) if rows.width > 1 else rows[:0, 0]
    return not first.is_empty() and not first.str.contains(PHRASE).any()
