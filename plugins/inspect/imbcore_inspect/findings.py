"""The facts that `imbcore inspect` reports, as its JSON holds them."""

import re
from typing import Any

import numpy as np
import polars as pl

import imbcore
from imbcore import Array, Dataset
from imbcore_tables import Problem, find_giveaways

NEIGHBOURHOODS = {"safe": (4, 5), "borderline": (2, 3), "rare": (1,), "outlier": (0,)}
"""By how many of its five nearest neighbours are of a row's own class (Napierala and Stefanowski, 2016)."""
MOST_ROWS_JUDGED = 2000
SMALL_CLASS = 2 / 3
CODE_NAME = re.compile(r"(?:(?i:code|type|category|status|region|zip|branch|kind|(?:\b|_)id)|[a-z]I[dD])$")
"""`id` counts only as a word of its own, as in `shop_id` and `shopID` but not in `paid`."""


def findings_of(problem: Problem) -> dict[str, Any]:
    X = problem.X
    # Only a column that mixes numbers and words needs a pipeline's reading, which takes a second to import.
    data = imbcore.Pipeline(keep="all").dataset(X, problem.y) if pl.String in X.dtypes else Dataset(X, problem.y)
    missing = {column.name: count for column in X if (count := _missing(column))}
    return {
        "data": problem.summary(),
        "imbalance_ratio": float(data.counts.max() / data.counts.min()),
        "columns": {column.name: _kind(column) for column in X},
        "distinct": {column.name: column.drop_nulls().n_unique() for column in X},
        "missing": missing,
        "identifiers": problem.ids.columns,
        "constants": list(problem.constants),
        "codes": [column.name for column in X if _looks_like_codes(column)],
        **_equal_rows(X, data.y),
        "neighbourhoods": {str(data.label(code)): _neighbourhoods(data, code) for code in _small_classes(data)},
        "giveaways": find_giveaways(data),
    }


def _kind(column: pl.Series) -> str:
    if column.dtype.is_numeric():
        return "numeric"
    if column.dtype == pl.String:
        return "mixed"
    return "date" if column.dtype.is_temporal() else "categorical"


def _missing(column: pl.Series) -> int:
    return (column.fill_nan(None) if column.dtype.is_float() else column).null_count()


def _looks_like_codes(column: pl.Series) -> bool:
    """Whole numbers under a name for codes, or a short run of them that does not thin out as counts do."""
    if not column.dtype.is_integer():
        return False
    values, counts = np.unique(column.drop_nulls().to_numpy(), return_counts=True)
    if not 2 < len(values) <= len(column) / 10:
        return False
    is_run = len(values) <= 10 and values[0] in (0, 1) and values[-1] <= len(values) + 1
    is_count = values[0] == 0 and (np.diff(counts[1:]) <= 0).all() and counts[0] > counts[-1]
    return bool(CODE_NAME.search(column.name) or (is_run and not is_count))


def _equal_rows(X: pl.DataFrame, y: Array) -> dict[str, int]:
    """Duplicates repeat an earlier row's features. Conflicting rows share their features with another class."""
    rows = pl.DataFrame({"features": X.hash_rows(), "label": y})
    groups = rows.group_by("features").agg(size=pl.len(), labels=pl.col("label").n_unique())
    conflicting = groups.filter(pl.col("labels") > 1)["size"].sum()
    return {"duplicate_rows": len(y) - groups.height, "conflicting_rows": int(conflicting)}


def _small_classes(data: Dataset) -> list[int]:
    codes = np.flatnonzero(data.counts <= SMALL_CLASS * data.counts.max()).tolist()
    return codes or [len(data.classes) - 1]


def _neighbourhoods(data: Dataset, code: int) -> dict[str, float]:
    rows = data.rows_of(code)
    if len(rows) > MOST_ROWS_JUDGED:
        rows = np.random.default_rng(0).choice(rows, MOST_ROWS_JUDGED, replace=False)
    alike = (data.y[data.space.nearest(rows, np.arange(len(data)), 5).rows] == code).sum(axis=1)
    return {name: float(np.isin(alike, counts).mean()) for name, counts in NEIGHBOURHOODS.items()}
