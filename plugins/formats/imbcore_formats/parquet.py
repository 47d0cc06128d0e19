"""Parquet."""

import base64
import contextlib
import json
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import polars as pl

from imbcore import ImbcoreError
from imbcore_formats.streams import whole
from imbcore_tables import Batch, RawTable, ReadOptions

CELLS_PER_BATCH = 1 << 23
ZONES = {"+04:30": "Asia/Kabul", "+05:30": "Asia/Kolkata", "+05:45": "Asia/Kathmandu", "+06:30": "Asia/Yangon"}
ZONES |= {"+09:30": "Australia/Darwin"}
"""polars has no zone for an offset that is not whole hours. These places keep theirs all year."""
PERIODS = {"Y": "y", "A": "y", "Q": "q", "M": "mo", "W": "w", "D": "d", "H": "h", "min": "m", "T": "m", "S": "s"}
PERIODS |= {unit: unit for unit in ("h", "s", "ms", "us", "ns")}
MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"]
DAYS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"]


@contextlib.contextmanager
def _damage_named(path: Path) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, ValueError) as error:
        raise ImbcoreError(f"{path.name} is cut short, damaged or not Parquet: {str(error).splitlines()[0]}") from error


def read(path: Path, options: ReadOptions) -> RawTable:
    with path.open("rb") as file:
        source = path.resolve() if file.read(4) == b"PAR1" else whole(path).getvalue()
    with _damage_named(path):
        metadata = pl.read_parquet_metadata(source)
        if re.search(rb"[+-]\d\d:(?!00)\d\d\0", base64.b64decode(metadata.get("ARROW:schema", ""))):
            os.environ["POLARS_IGNORE_TIMEZONE_PARSE_ERROR"] = "1"  # Without it, polars does not open the file.
        scan = pl.scan_parquet(source, glob=False, hive_partitioning=False)
        columns, height = scan.collect_schema().names(), scan.select(pl.len()).collect().item()
        index = json.loads(metadata.get("pandas", "{}")).get("index_columns", [])

    def batches() -> Iterator[Batch]:
        size = max(1, CELLS_PER_BATCH // len(columns))
        for start in range(0, height, size):
            with _damage_named(path):
                rows = pl.DataFrame([_ordinary(column) for column in scan.slice(start, size).collect()])
            yield Batch(rows, pl.int_range(start + 1, start + 1 + rows.height, eager=True))

    return RawTable(columns=columns, batches=batches(), index=[it for it in index if it in columns], line_word="row")


def _ordinary(column: pl.Series) -> pl.Series:
    """The column in a type that polars can work on."""
    dtype = column.dtype
    if isinstance(dtype, pl.Datetime) and dtype.time_zone and dtype.time_zone[0] in "+-":
        return column.to_physical().cast(pl.Datetime(dtype.time_unit, ZONES.get(dtype.time_zone, "UTC")))
    if not isinstance(dtype, pl.BaseExtension):
        return column
    stored = column.ext.storage()
    if dtype.ext_name() == "pandas.period":
        return _period_starts(stored, json.loads(dtype.ext_metadata() or "")["freq"])
    if dtype.ext_name() == "pandas.interval":
        left, right = stored.struct.unnest().cast(pl.String)
        return (left + " to " + right).rename(column.name)
    return stored.cast(pl.Boolean) if dtype.ext_name() == "arrow.bool8" else stored


def _period_starts(counts: pl.Series, frequency: str) -> pl.Series:
    """pandas counts periods from 1970. Years, quarters and weeks say when they end, as in Q-MAR."""
    unit, _, end = frequency.lstrip("0123456789").partition("-")
    if unit not in PERIODS:
        return counts
    shift = f"{MONTHS.index(end) - 11}mo" if end in MONTHS else f"{DAYS.index(end) - 10}d" if end else "0d"
    starts = pl.datetime(1970, 1, 1).dt.offset_by(shift).dt.offset_by(pl.lit(counts).cast(pl.String) + PERIODS[unit])
    return pl.select(starts.dt.date() if unit in "YAQMWD" else starts).to_series().rename(counts.name)


def write(batches: Iterable[pl.DataFrame], file: BinaryIO, separator: str | None) -> None:
    """The batches wait on disk, since a later one may need a wider type than the first."""
    with tempfile.TemporaryDirectory() as folder:
        parts = []
        for index, batch in enumerate(batches):
            batch.write_ipc(part := Path(folder, f"{index}.arrow"))
            parts.append(pl.scan_ipc(part))
        pl.concat(parts, how="vertical_relaxed").sink_parquet(file)
