"""The facts that `imbcore inspect` reports, as its JSON holds them."""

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
STANDARD_ENCODINGS = {
    "numbers": "number",
    "dates": "date and cycles",
    "durations": "duration",
    "categories": "one-hot",
    "text": "axes of words",
}


def findings_of(problem: Problem, encoder: str | None = None) -> dict[str, Any]:
    X, model = problem.X, imbcore.Pipeline(encoder=encoder, keep="all", text=problem.declared_text)
    model.validate()
    data = model.dataset(X, problem.y)
    schema = data.typed.schema
    texts = {X.columns[schema.used[index]] for index in schema.texts}
    read_twice = [X[:, position] for position in schema.used[X.width :]]
    missing = {column.name: count for column in X if (count := _missing(column))}
    return {
        "data": problem.summary(),
        "imbalance_ratio": float(data.counts.max() / data.counts.min()),
        "columns": {column.name: "text" if column.name in texts else _kind(column) for column in X},
        "encodings": _encodings(model, data),
        "distinct": {column.name: column.drop_nulls().n_unique() for column in X},
        "missing": missing,
        "identifiers": problem.ids.columns,
        "constants": list(problem.constants),
        "codes": [column.name for column in read_twice if column.dtype.is_numeric()],
        **_equal_rows(X, data.y),
        "neighbourhoods": {str(data.label(code)): _neighbourhoods(data, code) for code in _small_classes(data)},
        "giveaways": find_giveaways(data),
    }


def _kind(column: pl.Series) -> str:
    if column.dtype.is_numeric():
        return "numeric"
    if column.dtype == pl.String:
        return "mixed"
    if column.dtype == pl.Duration:
        return "duration"
    return "date" if column.dtype.is_temporal() else "categorical"


def _missing(column: pl.Series) -> int:
    return (column.fill_nan(None) if column.dtype.is_float() else column).null_count()


def _encodings(model: imbcore.Pipeline, data: Dataset) -> dict[str, list[str]]:
    """By column, the ways in which it reaches the learner."""
    schema, encoder = data.typed.schema, model.encoder_choice(data.as_table()).assigned_to(data.typed)
    names = schema.column_names()
    encodings: dict[str, list[str]] = {name: [] for name in names}
    for part, columns in getattr(encoder, "assigned", [(encoder, range(len(names)))]):
        for index in columns:
            encodings[names[index]].append(
                STANDARD_ENCODINGS[schema.content(index)] if part.name == "standard" else str(part)
            )
    return encodings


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
