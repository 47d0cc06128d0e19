"""Rows of text cells, as a file has them before it is known where its table is."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from imbcore_tables import Batch

PHRASE = r"\S\s+\S"


class Line(NamedTuple):
    number: int
    cells: Sequence[str]

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())


def grid_of(lines: Sequence[Line], width: int) -> Batch:
    """Rows of at least `width` cells, as columns of text."""
    columns = zip(*(line.cells[:width] for line in lines), strict=True) if lines else [()] * width
    grid = pl.DataFrame([pl.Series(str(position), cells, pl.String) for position, cells in enumerate(columns)])
    return Batch(grid, pl.Series([line.number for line in lines], dtype=pl.Int64))
