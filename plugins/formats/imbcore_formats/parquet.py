"""Parquet."""

import contextlib
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import polars as pl

from imbcore import ImbcoreError
from imbcore_tables import Batch, RawTable, ReadOptions

CELLS_PER_BATCH = 1 << 23


@contextlib.contextmanager
def _damage_named(path: Path) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise ImbcoreError(f"{path.name} is cut short, damaged or not Parquet: {str(error).splitlines()[0]}") from error


def read(path: Path, options: ReadOptions) -> RawTable:
    with _damage_named(path):
        scan = pl.scan_parquet(path.resolve(), glob=False, hive_partitioning=False)
        columns, height = scan.collect_schema().names(), scan.select(pl.len()).collect().item()

    def batches() -> Iterator[Batch]:
        size = max(1, CELLS_PER_BATCH // len(columns))
        for start in range(0, height, size):
            with _damage_named(path):
                rows = scan.slice(start, size).collect()
            yield Batch(rows, pl.int_range(start + 1, start + 1 + rows.height, eager=True))

    return RawTable(columns=columns, batches=batches(), line_word="row")


def write(batches: Iterable[pl.DataFrame], file: BinaryIO, separator: str | None) -> None:
    """The batches wait on disk, since a later one may need a wider type than the first."""
    with tempfile.TemporaryDirectory() as folder:
        parts = []
        for index, batch in enumerate(batches):
            batch.write_ipc(part := Path(folder, f"{index}.arrow"))
            parts.append(pl.scan_ipc(part))
        pl.concat(parts, how="vertical_relaxed").sink_parquet(file)
