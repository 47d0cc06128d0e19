"""What a user gives for each row beside its label: a weight, a group and a time."""

from typing import Any

import numpy as np

from imbcore.arrays import Array
from imbcore.data.tables import Kind, as_table_or_column
from imbcore.errors import ImbcoreError


def read_weights(sample_weight: Any) -> Array | None:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.ndim != 1 or not np.isfinite(weights).all() or (weights < 0).any():
        raise ImbcoreError("sample_weight must hold one finite number of 0 or more per row.")
    if not weights.any():
        raise ImbcoreError("Every sample weight is zero. At least one must be positive.")
    return weights


def in_rows(weights: Array, y: Array) -> Array:
    """Weights with a mean of 1, or more if a class would then be so light that penalties outweigh its evidence."""
    shares = weights / weights.max()
    means = np.bincount(y, shares) / np.maximum(np.bincount(y), 1)
    scaled: Array = shares / np.clip(2 * means[means > 0].min(), shares.mean() / 10_000, shares.mean())
    return scaled


def read_groups(groups: Any) -> Array | None:
    """Numbered by their first rows, so that neither a group's name nor its container decides its fold."""
    if groups is None:
        return None
    codes, levels = as_table_or_column(groups).column(0).factorised()
    has_none = np.array([level is None or level == "" for level in levels])[codes]
    codes = np.where(has_none, len(levels) + np.arange(len(codes)), codes)  # Such a row is a group of its own.
    _, firsts, codes = np.unique(codes, return_index=True, return_inverse=True)
    numbered: Array = np.argsort(np.argsort(firsts))[codes]
    return numbered


def read_times(times: Any) -> Array | None:
    """Numbered in order from 0, since only their order counts."""
    if times is None:
        return None
    column = as_table_or_column(times).column(0)
    if column.kind == Kind.CATEGORY:
        raise ImbcoreError("The times must be dates or numbers, since text does not sort by time.")
    values, missing = column.stored()
    if missing.any():
        raise ImbcoreError("Every row needs a time.")
    numbered: Array = np.unique(values, return_inverse=True)[1]
    return numbered
