"""Applying a plan: the one place where new rows get their values."""

from typing import Any

import numpy as np
from scipy import sparse

from imbcore.arrays import LARGEST_EXACT, Array, Matrix
from imbcore.compute.moments import CELLS_PER_TASK
from imbcore.compute.parallel import over_spans
from imbcore.data import kernels
from imbcore.data.matrices import stacked
from imbcore.data.plan import Plan
from imbcore.data.tables import SparseTable, Table
from imbcore.data.tables.base import limits_of_dtype, ticks_per_day
from imbcore.errors import ImbcoreError

RULE_OF_KIND = np.array([kernels.MIX, kernels.ROUND, kernels.MIX, kernels.COPY, kernels.COPY], np.int8)


def mix_table(table: Table, plan: Plan, kinds: Array, seed: int) -> Any:
    """The plan's rows in the user's own container and dtypes."""
    if isinstance(table, SparseTable):
        return _mix_sparse_table(table, plan, kinds, seed)
    if table.uniform is not None and _fits_floats(table.uniform):
        mixed, dtype = mix_cells(table.matrix, plan, kinds, seed), table.uniform.dtype
        if plan.extrapolates and dtype.kind != "b" and dtype != np.float64:
            new = mixed[len(plan.kept) :]
            new.clip(*_within_floats(*limits_of_dtype(dtype)), out=new)
        return table.around(mixed.astype(dtype, copy=False), plan.sources)
    _check_width(plan, len(kinds))
    rows = plan.sources
    new_rows = np.arange(len(plan.kept), len(rows))

    def rebuild(index: int) -> Any:
        column = table.columns[index]
        if index in plan.column_donors:
            return column.rebuilt(np.concatenate([plan.kept, plan.column_donors[index]]))
        if RULE_OF_KIND[kinds[index]] == kernels.COPY:
            return column.rebuilt(rows)
        stored, missing = column.stored()
        if missing.all() or stored.dtype == bool:
            return column.rebuilt(rows)
        values = _new_values(stored, missing, column.limits(stored.dtype), index, plan, seed)
        if not missing.any():
            return column.rebuilt(rows, new_rows, values)
        is_present = ~missing[plan.donors]
        return column.rebuilt(rows, new_rows[is_present], values[is_present])

    width, batch_size = table.shape[1], CELLS_PER_TASK // len(rows)
    rebuilt = over_spans(lambda batch: list(map(rebuild, range(width)[batch])), width, batch_size)
    return table.assemble([column for batch in rebuilt for column in batch], rows)


def mix_cells(cells: Matrix, plan: Plan, kinds: Array, seed: int) -> Matrix:
    """The plan's rows of a float matrix."""
    _check_width(plan, len(kinds))
    if sparse.issparse(cells):
        return _stacked(cells, plan, _new_sparse_rows(cells, plan, kinds, seed))
    n_kept, width = len(plan.kept), cells.shape[1]
    out = np.empty((n_kept + len(plan.donors), width), cells.dtype)
    offsets: Matrix = np.empty((0, width)) if plan.offsets is None else plan.offsets
    offsets = np.ascontiguousarray(offsets.toarray() if sparse.issparse(offsets) else offsets, np.float64)
    recipe = RULE_OF_KIND[kinds], plan.donors, plan.starts, plan.parents, plan.shares, offsets

    def write(rows: slice) -> None:
        if rows.start < n_kept:
            kept = plan.kept[rows]
            cells.take(kept, axis=0, out=out[rows.start : rows.start + len(kept)], mode="clip")
        kernels.mix_rows(cells, *recipe, seed, max(0, rows.start - n_kept), rows.stop - n_kept, out[n_kept:])

    over_spans(write, len(out), CELLS_PER_TASK // 2 // width)
    for index, donors in plan.column_donors.items():
        out[n_kept:, index] = cells[donors, index]
    return out


def _check_width(plan: Plan, width: int) -> None:
    offsets_fit = plan.offsets is None or plan.offsets.shape[1:] == (width,)
    if not (offsets_fit and all(0 <= index < width for index in plan.column_donors)):
        raise ImbcoreError(f"A sampler's plan has offsets or donors for other columns than the table's {width}.")


def _fits_floats(values: Array) -> bool:
    """Whether float64 holds these values exactly."""
    if values.dtype.kind == "f":
        return values.itemsize <= 8
    return (
        values.itemsize < 8
        or -LARGEST_EXACT <= int(values.min(initial=0)) <= int(values.max(initial=0)) <= LARGEST_EXACT
    )


def _within_floats(low: Any, high: Any) -> tuple[Any, Any]:
    """As floats, the limits of a 64-bit integer would round to values beyond themselves."""
    return (max(low, -(2**63) + 1024), min(high, 2**63 - 1024)) if isinstance(high, int) else (low, high)


def _steps(values: Array, missing: Array, index: int, plan: Plan, seed: int, unit: float = 1.0) -> Array:
    """For each new row, the way from its donor's value in this column to its own: a whole one, for integers."""
    cells, count = values.astype(np.float64), len(plan.donors)
    np.copyto(cells, np.nan, where=missing)
    steps = np.zeros(count)
    if plan.offsets is not None:
        steps += (
            plan.offsets[:, [index]].toarray()[:, 0] if sparse.issparse(plan.offsets) else plan.offsets[:, index]
        ) * unit
    kernels.mix_column(cells, plan.donors, plan.starts, plan.parents, plan.shares, steps)
    if values.dtype.kind != "f":
        kernels.round_at_random(steps, np.arange(count), np.full(count, index), seed)
    return steps


def _new_values(stored: Array, missing: Array, limits: tuple[Any, Any], index: int, plan: Plan, seed: int) -> Array:
    """One column's value in each new row. It means nothing where the donor's is missing."""
    is_time = stored.dtype.kind in "mM"
    if stored.dtype.kind == "f" or (not is_time and _fits_floats(stored)):
        values: Array = stored[plan.donors] + _steps(stored, missing, index, plan, seed)
        return np.asarray(values.clip(*_within_floats(*limits)) if plan.extrapolates else values, stored.dtype)
    integers = stored.astype(np.int64) if is_time else stored
    # Mixed as heights above the least value, which floats hold exactly even where the values need 64 bits.
    heights = integers.astype(np.uint64) - integers[~missing].min().astype(np.uint64)
    heights[missing] = 0
    steps = _steps(heights, missing, index, plan, seed, ticks_per_day(stored.dtype) if is_time else 1.0)
    values = _moved(integers[plan.donors], steps, limits)
    if heights.max() > LARGEST_EXACT and not plan.extrapolates:
        values = _between_parents(values, integers, missing, plan)
    return values.astype(stored.dtype, copy=False)


def _moved(integers: Array, steps: Array, limits: tuple[int, int]) -> Array:
    """`integers + steps`, clipped to the limits. Unsigned arithmetic wraps, so it is exact for every integer type."""
    start = integers.astype(np.uint64)
    low, high = np.array(limits, integers.dtype).astype(np.uint64)
    distance = np.minimum(np.abs(steps), np.nextafter(2.0**64, 0)).astype(np.uint64)
    moved = np.where(steps < 0, start - np.minimum(distance, start - low), start + np.minimum(distance, high - start))
    return np.asarray(moved, integers.dtype)


def _between_parents(values: Array, integers: Array, missing: Array, plan: Plan) -> Array:
    owners, is_known = plan.owners, ~missing[plan.parents]
    low, high = integers[plan.donors], integers[plan.donors]
    np.minimum.at(low, owners[is_known], integers[plan.parents[is_known]])
    np.maximum.at(high, owners[is_known], integers[plan.parents[is_known]])
    clipped: Array = values.clip(low, high)
    return clipped


def _mix_sparse_table(table: SparseTable, plan: Plan, kinds: Array, seed: int) -> Any:
    _check_width(plan, len(kinds))
    stored, new = table.by_row, _new_sparse_rows(table.matrix, plan, kinds, seed)
    if plan.extrapolates and stored.dtype.kind != "b":
        new.data.clip(*_within_floats(*limits_of_dtype(stored.dtype)), out=new.data)
    exact = {}
    if stored.dtype.kind in "iu" and not _fits_floats(stored.data):
        for index in np.unique(stored.indices[np.abs(table.matrix.data) >= LARGEST_EXACT]).tolist():
            exact[index] = _new_values(*table.column(index).stored(), limits_of_dtype(stored.dtype), index, plan, seed)
            new.data[new.indices == index] = 0
    return type(table.native)(_stacked(stored, plan, _with_columns(new.astype(stored.dtype, copy=False), exact)))


def _new_sparse_rows(cells: Matrix, plan: Plan, kinds: Array, seed: int) -> Matrix:
    n_new, owners = len(plan.donors), plan.owners
    donors = plan.donors[owners]
    moves = np.flatnonzero(plan.parents != donors)
    totals = sparse.csr_array((plan.shares[moves], (owners[moves], np.arange(len(moves)))), shape=(n_new, len(moves)))
    steps = totals @ (cells[plan.parents[moves]] - cells[donors[moves]])
    if plan.offsets is not None:
        steps = steps + sparse.csr_array(plan.offsets)
    rules = RULE_OF_KIND[kinds][steps.indices]
    steps.data[np.isnan(steps.data) | (rules == kernels.COPY)] = 0.0
    if (is_whole := rules == kernels.ROUND).any():
        whole, rows = steps.data[is_whole], np.repeat(np.arange(n_new), np.diff(steps.indptr))[is_whole]
        kernels.round_at_random(whole, rows, steps.indices[is_whole].astype(np.intp), seed)
        steps.data[is_whole] = whole
    given = {index: cells[:, [index]].toarray()[rows, 0] for index, rows in plan.column_donors.items()}
    return _with_columns(cells[plan.donors] + steps, given)


def _with_columns(rows: Matrix, columns: dict[int, Array]) -> Matrix:
    if not columns:
        return rows
    indices, given = np.array(list(columns)), sparse.coo_array(np.column_stack(list(columns.values())))
    rows.data[np.isin(rows.indices, indices)] = 0
    return rows + sparse.csr_array((given.data, (given.row, indices[given.col])), shape=rows.shape)


def _stacked(cells: Matrix, plan: Plan, new: Matrix) -> Matrix:
    """The kept rows and the new ones, with sorted indices."""
    new.sort_indices()
    return stacked([cells if len(plan.kept) == cells.shape[0] else cells[plan.kept], new], axis=0)
