"""`openml:ID`, through scikit-learn's fetcher, which keeps a copy of what it downloads."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl

from imbcore import ImbcoreError
from imbcore_formats.sparse import dense_batches, require_room
from imbcore_tables import Batch, RawTable, ReadOptions


def read(source: Path, options: ReadOptions) -> RawTable:
    from sklearn import datasets

    number = str(source).partition(":")[2]
    if not number.isdecimal():
        raise ImbcoreError(f"Name an OpenML data set by its number, as in openml:310, not {source}.")
    try:
        # The other parser reads no sparse set, and misreads quoted text.
        fetched = datasets.fetch_openml(data_id=int(number), as_frame="auto", parser="liac-arff")
    except ImportError as error:
        raise ImbcoreError("scikit-learn's OpenML fetcher needs pandas. Install it.") from error
    except (OSError, ValueError) as error:
        raise ImbcoreError(f"Cannot fetch {source}: {error}") from error
    target = fetched.target_names[0] if len(fetched.target_names) == 1 else None
    if fetched.frame is None:
        require_room(fetched.data, str(source))
        names, levels = fetched.feature_names, fetched.categories
        labels = fetched.target.reshape(fetched.data.shape[0], -1).T.tolist() if fetched.target_names else []
        targets = pl.DataFrame(dict(zip(fetched.target_names, labels, strict=True)))
        batches: Iterable[Batch] = (_decoded(batch, levels) for batch in dense_batches(fetched.data, names, targets))
        columns = names + targets.columns
    else:
        rows = pl.DataFrame([_series(name, column) for name, column in fetched.frame.items()])
        levels = {name: list(it.cat.categories) for name, it in fetched.frame.items() if it.dtype == "category"}
        columns, batches = rows.columns, [Batch(rows, pl.int_range(1, rows.height + 1, eager=True))]
    return RawTable(
        columns=columns, batches=batches, target=target, categorical=list(levels), levels=levels, line_word="row"
    )


def _series(name: str, column: Any) -> pl.Series:
    if column.dtype.kind in "iuf":
        return pl.Series(name, column.to_numpy(), nan_to_null=True)
    return pl.Series(name, column.astype("string").to_numpy(object, na_value=None).tolist(), pl.String)


def _decoded(batch: Batch, levels: dict[str, list[str]]) -> Batch:
    """A sparse set holds the position of each level."""
    words = (pl.Series(name, levels[name]).gather(batch.rows[name].cast(pl.UInt32)) for name in levels)
    return Batch(batch.rows.with_columns(words), batch.lines)
