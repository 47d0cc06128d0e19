"""Small awkward data sets."""

import datetime
from typing import Any

import numpy as np
import polars as pl

from imbcore.arrays import Array


def blobs(*counts: int, width: int = 3, gap: float = 1.5, seed: int = 0) -> tuple[Array, Array]:
    """Gaussian classes of these sizes, labelled from 0 and shuffled, whose centres lie `gap` apart on a line."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    X = rng.normal(size=(len(y), width))
    X[:, 0] += gap * y
    return X, y


def awkward_shapes() -> dict[str, tuple[Array, Array]]:
    """Data on which selections come out empty."""
    X, y = blobs(60, 12)
    scattered = np.where(y[:, None] == 1, X[np.flatnonzero(y == 0)[np.cumsum(y)]] + 1e-3, X)
    return {
        "well-separated classes": blobs(60, 12, gap=50),
        "a class that is all noise": (scattered, y),
        "identical rows": (np.full_like(X, 2.5), y),
    }


def mixed_frame() -> tuple[pl.DataFrame, Array]:
    """Every kind of column, with missing values. Only the majority has the colour red."""
    X, y = blobs(90, 20)
    rng, n_rows = np.random.default_rng(1), len(y)
    start = datetime.date(2020, 1, 1)
    frame = pl.DataFrame(
        {
            "size": X[:, 0],
            "single": X[:, 1].astype(np.float32),
            "visits": rng.integers(0, 9, n_rows).astype(np.int16),
            "serial": 2**62 + rng.permutation(n_rows) * 1001,
            "colour": np.where(y == 1, rng.choice(["green", "blue"], n_rows), rng.choice(["red", "blue"], n_rows)),
            "grade": pl.Series(rng.choice(["a", "b", "c"], n_rows), dtype=pl.Enum(["a", "b", "c"])),
            "member": rng.random(n_rows) < 0.5,
            "born": [start + datetime.timedelta(days=int(days)) for days in rng.integers(0, 900, n_rows)],
            "seen": pl.Series(1_700_000_000_000_000_001 + rng.integers(0, 10**17, n_rows)).cast(
                pl.Datetime("ns", "UTC")
            ),
            "waited": pl.Series(rng.integers(0, 10**9, n_rows)).cast(pl.Duration("us")),
        }
    )
    holes = [
        pl.when(pl.Series(rng.random(n_rows) < 0.9)).then(name)
        for name in ("size", "visits", "grade", "member", "born")
    ]
    return frame.with_columns(holes), y


def frame_with_text() -> tuple[pl.DataFrame, Array]:
    """The same table, with remarks and a category of many levels. Both tell of the class."""
    frame, y = mixed_frame()
    rng, words = np.random.default_rng(2), ["late", "again", "parcel", "fine", "thanks", "box", "call", "me", "soon"]
    remarks = [" ".join([*rng.choice(words, 4), "refund" if label else "order"]) for label in y]
    shops = [f"shop {number}" for number in np.where(y == 1, rng.integers(0, 6, len(y)), rng.integers(4, 50, len(y)))]
    return frame.with_columns(remark=pl.Series(remarks).scatter(7, None), shop=pl.Series(shops)), y


def mixed_pandas_frame() -> tuple[Any, Array]:
    """The same table in pandas' own dtypes, under an index of text."""
    import pandas as pd

    frame, y = mixed_frame()
    dtypes = {"visits": "Int16", "grade": "category", "member": "boolean", "born": "datetime64[s]", "colour": object}
    columns = {name: pd.Series(frame[name].to_list(), dtype=dtype) for name, dtype in dtypes.items()}
    columns |= {name: pd.Series(frame[name].to_numpy()) for name in frame.columns if name not in dtypes}
    columns["seen"] = (
        columns["seen"].dt.tz_localize("UTC").dt.tz_convert(datetime.timezone(datetime.timedelta(hours=2)))
    )
    return pd.DataFrame(columns).set_axis([f"row {row}" for row in range(len(y))]), y
