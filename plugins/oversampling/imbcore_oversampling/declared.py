"""Numeric columns that a user declares to be categories."""

import numbers
from typing import Any

import attrs
import numpy as np
from scipy import sparse

from imbcore import Dataset, ImbcoreError
from imbcore.data import Kind, Schema
from imbcore.errors import suggestion


def _positions(schema: Schema, columns: Any) -> list[int]:
    """The given columns that "all", a mask, or a list of positions or of names stands for."""
    width, names = schema.n_given, schema.given_names or []
    listed = list(range(width) if isinstance(columns, str) else columns)
    if listed and all(isinstance(entry, bool | np.bool_) for entry in listed):
        if len(listed) != width:
            raise ImbcoreError(f"A mask of columns needs {width} entries, one for each, but it has {len(listed)}.")
        return np.flatnonzero(listed).tolist()

    def position(entry: Any) -> int:
        if isinstance(entry, numbers.Integral) and -width <= int(entry) < width:
            return int(entry) % width
        if entry in names:
            return names.index(entry)
        hint = suggestion(entry, names) if names and isinstance(entry, str) else f"Give positions below {width}."
        raise ImbcoreError(f"There is no column {entry!r}. {hint}")

    return sorted(set(map(position, listed)))


def with_categories(data: Dataset, columns: Any) -> Dataset:
    """The same rows for neighbour queries: in their `kinds`, `cells` and `space`, these columns are categories."""
    schema = data.typed.schema  # A pipeline may have left some of the given columns out.
    positions = np.flatnonzero(np.isin(schema.used, _positions(schema, columns)) & (data.kinds != Kind.CATEGORY))
    if not len(positions):
        return data
    if sparse.issparse(data.cells):
        raise ImbcoreError("Columns of a sparse matrix cannot be declared categories. One-hot encode them instead.")
    cells, kinds = data.cells.copy(), data.kinds.copy()
    for position in positions:
        cells[:, position] = np.unique(cells[:, position], return_inverse=True)[1]
    kinds[positions] = Kind.CATEGORY
    return data.with_typed(attrs.evolve(data.typed, cells=cells), attrs.evolve(data.statistics, kinds=kinds))
