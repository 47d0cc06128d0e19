"""Writing tables. An input is never overwritten."""

import contextlib
import gzip
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO, cast

import polars as pl

from imbcore import ImbcoreError
from imbcore.compute import prefetched
from imbcore.storage import replacing, require_writable
from imbcore_tables.formats import Format, format_of, suffix_of
from imbcore_tables.spellings.dates import Durations

FORMULA = r"^([\t\r ]*(?:[=@]|[+-].*[(|!\pL]))"


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[str | Path | None]) -> None:
    """Refuse, before any long work, what could not be written or would overwrite an input."""
    sources = [Path(source) for source in inputs if source is not None and Path(source).exists()]
    seen = set()
    for path in filter(None, outputs):
        if path.exists() and any(path.samefile(source) for source in sources):
            raise ImbcoreError(f"{path} is an input, and is never overwritten. Give the output another name.")
        if path.is_dir():
            raise ImbcoreError(f"{path} is a folder. Name a file to write.")
        if not path.resolve().parent.is_dir():
            raise ImbcoreError(f"There is no folder {path.parent} to write {path.name} in. Create it first.")
        if path.resolve() in seen:
            raise ImbcoreError(f"Two outputs are both named {path}. Give each its own name.")
        require_writable(path)
        seen.add(path.resolve())


def writable_format(path: Path) -> Format:
    """The format that a file's suffix names, or an error if that cannot be written."""
    found = format_of(path)
    if found.write is None or suffix_of(path) not in (found.name, "txt", ""):
        raise ImbcoreError(f"imbcore does not write .{suffix_of(path)} files. Name a .csv, .parquet or .xlsx file.")
    return found


def write_table(
    batches: Iterable[pl.DataFrame], path: Path, separator: str | None = None, defuse: bool = False
) -> None:
    """Write in the format that the suffix names, gzipped if it ends in .gz. `defuse` applies `defused` to text."""
    found = writable_format(path)
    write, batches = found.write, map(defused, batches) if defuse and found.is_text else batches
    assert write is not None
    batches = batches if found.is_typed else map(_flat, batches)
    with replacing(path) as file, contextlib.ExitStack() as stack:
        zipped = stack.enter_context(gzip.GzipFile("", "wb", 3, file)) if path.suffix.casefold() == ".gz" else file
        write(prefetched(batches), cast("BinaryIO", zipped), separator)


def _flat(table: pl.DataFrame) -> pl.DataFrame:
    for name, dtype in table.schema.items():
        if dtype.is_nested() or dtype in (pl.Binary, pl.Object):
            raise ImbcoreError(f"Column {name!r} holds {dtype}, which this format cannot store. Name a .parquet file.")
    durations = [Durations().spell(column) for column in table if column.dtype == pl.Duration]
    # A workbook has no type for a time with a zone.
    zoned = [column.dt.to_string("iso:strict") for column in table if getattr(column.dtype, "time_zone", None)]
    return table.with_columns(*durations, *zoned)


def defused(table: pl.DataFrame) -> pl.DataFrame:
    """An apostrophe before the text that a spreadsheet would run as a formula, in cells and in column names."""
    words = pl.col(pl.String, pl.Enum, pl.Categorical).cast(pl.String)
    safe = table.with_columns(words.str.replace(FORMULA, "'$1"))
    safe.columns = pl.Series(table.columns).str.replace(FORMULA, "'$1").to_list()
    return safe


def beside(table: pl.DataFrame, added: Iterable[pl.Series]) -> pl.DataFrame:
    """The table with more columns. One of the user's whose name they need is kept, as `input_NAME`."""
    new = pl.DataFrame(list(added))
    taken, renamed = {*table.columns, *new.columns}, {}
    for name in set(table.columns) & set(new.columns):
        renamed[name] = f"input_{name}"
        while renamed[name] in taken:
            renamed[name] = f"input_{renamed[name]}"
    return pl.DataFrame([*table.rename(renamed), *new])
