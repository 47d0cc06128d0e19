"""A sparse matrix as a table, a few rows at a time."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from imbcore import ImbcoreError
from imbcore.compute import require_memory, spans
from imbcore_formats.layout import MOST_COLUMNS
from imbcore_tables import Batch

CELLS_PER_BATCH = 1 << 23


def require_room(matrix: Any, source: str) -> None:
    height, width = matrix.shape
    remedy = "Give it to imbcore.Pipeline in Python as a sparse matrix."
    if width > MOST_COLUMNS:
        raise ImbcoreError(f"{source} has {width:,} columns. The limit is {MOST_COLUMNS:,}. {remedy}")
    require_memory(8 * height * width, f"A table of the {height:,} rows and {width:,} columns of {source}", remedy)


def dense_batches(matrix: Any, names: list[str], others: pl.DataFrame) -> Iterator[Batch]:
    for span in spans(matrix.shape[0], CELLS_PER_BATCH // (len(names) + 1)):
        rows = pl.from_numpy(matrix[span].toarray(order="F"), names, orient="row").fill_nan(None)
        yield Batch(rows.hstack(others[span]), pl.int_range(span.start + 1, span.start + 1 + rows.height, eager=True))
