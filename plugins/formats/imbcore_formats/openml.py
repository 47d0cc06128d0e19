"""`openml:ID`, through scikit-learn's fetcher, which keeps a copy of what it downloads."""

from pathlib import Path

import polars as pl

from imbcore import ImbcoreError
from imbcore_tables import Batch, RawTable, ReadOptions


def read(source: Path, options: ReadOptions) -> RawTable:
    from sklearn import datasets

    number = str(source).partition(":")[2]
    if not number.isdecimal():
        raise ImbcoreError(f"Name an OpenML data set by its number, as in openml:310, not {source}.")
    try:
        fetched = datasets.fetch_openml(data_id=int(number), as_frame=True)
    except ImportError as error:
        raise ImbcoreError("scikit-learn's OpenML fetcher needs pandas. Install it.") from error
    except (OSError, ValueError) as error:
        raise ImbcoreError(f"Cannot fetch {source}: {error}") from error
    frame = fetched.frame
    rows = pl.DataFrame(
        [
            pl.Series(name, column.to_numpy(), nan_to_null=True)
            if column.dtype.kind in "iuf"
            else pl.Series(name, column.astype("string").to_numpy(object, na_value=None).tolist(), pl.String)
            for name, column in frame.items()
        ]
    )
    return RawTable(
        columns=rows.columns,
        batches=[Batch(rows, pl.int_range(1, rows.height + 1, eager=True))],
        target=fetched.target_names[0] if len(fetched.target_names) == 1 else None,
        categorical=[name for name, column in frame.items() if column.dtype == "category"],
        line_word="row",
    )
