"""DEA from Python, on numpy arrays and on pandas and polars frames."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from imbcore import Array, ImbcoreError, Rng
from imbcore_dea.efficiency import Efficiency
from imbcore_dea.monte_carlo import efficiency_of
from imbcore_dea.settings import DEFAULT, Settings, Spread
from imbcore_dea.units import Units


def dea(
    inputs: Any,
    outputs: Any,
    by: Any = None,
    *,
    returns: str = DEFAULT.returns,
    orientation: str = DEFAULT.orientation,
    draws: int = DEFAULT.draws,
    distribution: str = DEFAULT.distribution,
    spread: Spread = DEFAULT.spread,
    interval: float = DEFAULT.interval,
    cutoffs: Sequence[float] = DEFAULT.cutoffs,
    random_state: int | Rng | None = None,
) -> Efficiency:
    """Each unit's technical efficiency, relative to the best of its group.

    Parameters
    ----------
    inputs
        What the units use, a row for each: an array, a frame or a single column.
    outputs
        What they produce. Rows are matched by position.
    by
        One or more columns. Rows that agree in them share a frontier.
    returns
        `"variable"` or `"constant"` returns to scale.
    orientation
        Whether the `"input"` shrinks or the `"output"` grows to reach the frontier.
    draws
        How often to perturb the data and score it. 0 is plain DEA.
    distribution
        Of the perturbation: `"triangular"`, `"uniform"` or `"normal"`.
    spread
        Its half-width (the normal's standard deviation) as a share of each value. A mapping gives one by column, with
        `"*"` for the rest. Unnamed columns are `"input 0"`, `"output 0"` and so on.
    interval
        The share of the draws that lie between `low` and `high`.
    cutoffs
        The lowest scores of an intermediate and of an efficient unit.
    random_state
        The seed.

    Returns
    -------
    Efficiency
        A score, an interval and a class for each unit.

    Examples
    --------
    >>> from imbcore_dea import dea
    >>> feed, milk = [2, 4, 5, 8, 10, 6], [4, 6, 5, 4, 2, 12]
    >>> found = dea(feed, milk, returns="constant", draws=0)
    >>> found.score.round(2).tolist()
    [1.0, 0.75, 0.5, 0.25, 0.1, 1.0]
    >>> found.label[:3].tolist()
    ['efficient', 'intermediate', 'inefficient']
    """
    settings = Settings(
        returns=returns,
        orientation=orientation,
        draws=draws,
        distribution=distribution,
        spread=spread,
        interval=interval,
        cutoffs=cutoffs,
    )
    input_columns, output_columns = _columns(inputs, "input"), _columns(outputs, "output")
    keys = [] if by is None else _columns(by, "group")
    first, n_rows = input_columns[0][0], len(input_columns[0][1])
    for name, column in output_columns + keys:
        if len(column) != n_rows:
            raise ImbcoreError(f"{first!r} has {n_rows:,} rows but {name!r} has {len(column):,}. Give one per unit.")
    units = Units(
        values=np.column_stack([_numbers(name, column) for name, column in input_columns + output_columns]),
        names=[name for name, _ in input_columns + output_columns],
        n_inputs=len(input_columns),
        keys=[(name, _values(column)) for name, column in keys],
        place="row {}".format,
    )
    return efficiency_of(units, settings, random_state)


def _columns(table: Any, role: str) -> list[tuple[object, Array]]:
    if hasattr(table, "to_frame") and table.name not in (None, ""):
        table = table.to_frame()
    if hasattr(table, "collect"):
        table = table.collect()
    cells = np.ma.filled(table.astype(object), np.nan) if np.ma.isMaskedArray(table) else table
    cells = np.asarray(cells, dtype=object if isinstance(table, list | tuple) else None)
    if cells.ndim not in (1, 2) or not cells.size:
        raise ImbcoreError(f"The {role}s must be a dense table or a column of values, with a row per unit.")
    cells = cells.reshape(len(cells), -1)
    names = getattr(table, "columns", [f"{role} {at}" for at in range(cells.shape[1])])
    # pandas numbers unnamed columns, and the inputs' 0 is not the outputs'.
    return [(name if isinstance(name, str) else f"{role} {name}", cells[:, at]) for at, name in enumerate(names)]


def _values(column: Array) -> list[Any]:
    """With None for every library's missing value."""
    return [None if _is_missing(value) else value for value in column.tolist()]


def _is_missing(value: Any) -> bool:
    """NaN and NaT do not equal themselves, and pandas' NA gives no truth value at all."""
    equals_itself = value == value
    return not (isinstance(equals_itself, bool | np.bool_) and equals_itself)


def _numbers(name: object, column: Array) -> Array:
    if column.dtype.kind in "mMc":
        raise ImbcoreError(f"Column {name!r} must hold real numbers, not {column.dtype}. Convert it first.")
    if column.dtype.kind in "biuf":
        return column.astype(float)
    values = np.empty(len(column))
    for row, cell in enumerate(_values(column)):
        try:
            values[row] = np.nan if cell is None else float(cell)
        except (TypeError, ValueError):
            raise ImbcoreError(f"Column {name!r} must hold numbers, but row {row} has {cell!r}. Mend it.") from None
    return values
