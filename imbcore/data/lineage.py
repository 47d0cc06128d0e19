"""Which real rows the rows of a data set come from, through every stage of a chain."""

import attrs
import numpy as np
from scipy import sparse

from imbcore.arrays import Array, Matrix
from imbcore.data.dataset import Dataset
from imbcore.data.levels import named_levels
from imbcore.data.plan import Plan
from imbcore.data.rows import PlannedRows, Rows
from imbcore.data.tables import Table, as_table
from imbcore.errors import notice

SYNTHETIC_MARK = "is_synthetic"
"""The column in which `imbcore resample --provenance` marks the rows that it made."""


def donors_of(data: Dataset) -> Array:
    """For each row, the real row that it is or takes after."""
    rows, donors = data.rows, np.arange(len(data))
    while isinstance(rows, PlannedRows):
        donors, rows = rows.parent_rows[donors], rows.parent
    return donors


def parents_of(data: Dataset) -> Matrix:
    """A row per row and a column per real row, with an entry where the one has a part of the other."""
    return _parents(data.rows)


def _parents(rows: Rows) -> Matrix:
    if not isinstance(rows, PlannedRows):
        return sparse.eye_array(rows.table.shape[0], format="csr")
    plan, n_rows, before = rows.plan, len(rows.parent_rows), _parents(rows.parent)
    mixed = len(plan.kept) + plan.owners
    places = np.concatenate([np.arange(n_rows), mixed]), np.concatenate([rows.parent_rows, plan.parents])
    links = sparse.csr_array((np.ones(len(places[0])), places), shape=(n_rows, before.shape[0]))
    return (links @ before).sorted_indices()


def without_copies(data: Dataset) -> Dataset:
    """Each distinct row once, with the weight of all its copies."""
    source, donors = data.rows, np.arange(len(data))
    # Going back to the first matrix that exists also spares gathering those in between.
    while isinstance(source, PlannedRows) and source.plan.only_copies and data.encoder not in source.cache:
        donors, source = source.parent_rows[donors], source.parent
    if source is data.rows:
        return data
    distinct, firsts, lines = np.unique(donors, return_index=True, return_inverse=True)
    if len(distinct) == len(donors) and source is getattr(data.rows, "parent", None):
        return data
    return data.replace(
        rows=PlannedRows(source, Plan(kept=distinct), seed=0),
        y=data.y[firsts],
        weights=np.bincount(lines, data.weights).astype(np.float64),
        groups=None if data.groups is None else data.groups[firsts],
        times=None if data.times is None else data.times[firsts],
    )


def new_rows_of(data: Dataset) -> Table:
    """The rows that samplers added, in the user's container."""
    rows, n_kept = data.rows, len(data) - int(data.is_new.sum())
    if isinstance(rows, PlannedRows) and len(rows.plan.kept) == n_kept:
        # The last stage made them all, so the kept rows need not be gathered.
        return PlannedRows(rows.parent, attrs.evolve(rows.plan, kept=rows.plan.kept[:0]), rows.seed).as_table()
    return as_table(data.as_table().take(np.arange(n_kept, len(data))))


def present_rows(data: Dataset) -> Array | None:
    """The rows to learn from and to test: those of some weight that are not marked as synthetic. None if all are."""
    is_present = data.row_weights > 0
    if data.settings.heeds_synthetic_mark:
        is_present[synthetic_rows(data.as_table())] = False
    return None if is_present.all() else np.flatnonzero(is_present)


def synthetic_rows(table: Table) -> Array:
    """The rows that are marked as made by a sampler, with a notice. Beside their parents they flatter a test."""
    if not (table.names and SYNTHETIC_MARK in table.names):
        return np.empty(0, np.intp)
    codes, names = named_levels(table.columns[table.names.index(SYNTHETIC_MARK)])
    if len(rows := np.flatnonzero(np.array([name.lower() in ("true", "1") for name in names])[codes])):
        notice(f"The {len(rows):,} rows marked {SYNTHETIC_MARK} are left out. Name a sampler to make such rows safely.")
    return rows
