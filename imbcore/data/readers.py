"""What the core asks of the plugins that know how people write tables."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from imbcore.arrays import Array
from imbcore.data.schema import Schema, TypedRows
from imbcore.data.tables import Table
from imbcore.errors import ImbcoreError
from imbcore.registry import registry


def infer_schema(
    table: Table, y: Array, keep: Collection[str] | str, as_written: Collection[int], text: Collection[int]
) -> TypedRows:
    """A table's rows as a learner should have them. With no reader installed, the dtypes alone tell."""
    rows: TypedRows | None = registry.readers.imbcore_infer_schema(
        table=table, y=y, keep=keep, as_written=as_written, text=text
    )
    return Schema.infer(table, text=text) if rows is None else rows


def read_table(source: str | Path, options: Any = None) -> Any:
    """A file in any installed format as a polars frame, typed as the command line types it.

    Parameters
    ----------
    source
        A path, or a source such as "openml:61".
    options
        An `imbcore_tables.ReadOptions`, for what the file itself leaves open.

    Examples
    --------
    >>> _ = pathlib.Path("prices.csv").write_text("item;price\\ntea;1,50\\nrice;12,25\\n")
    >>> imbcore.read_table("prices.csv")["price"].to_list()
    [1.5, 12.25]
    """
    frame = registry.readers.imbcore_read_table(source=source, options=options)
    if frame is None:
        raise ImbcoreError("No installed plugin reads files. Install imbcore again.")
    return frame
