"""The compiled loops that give new rows their values."""

import numpy as np

from imbcore.arrays import Array
from imbcore.compute.compiled import kernel
from imbcore.compute.random import STRIDE, uniform

MIX, ROUND, COPY = 0, 1, 2


@kernel(inline="always")
def _uniform(seed: int, row: int, column: int) -> float:
    """A function of the cell's position, so that a cell is rounded alike in every container and on any core."""
    return uniform(np.uint64(seed) + np.uint64(row) * STRIDE + (np.uint64(column) << np.uint64(32)))


@kernel()
def round_at_random(values: Array, rows: Array, columns: Array, seed: int) -> None:
    for entry in range(len(values)):
        values[entry] = np.floor(values[entry] + _uniform(seed, rows[entry], columns[entry]))


@kernel()
def mix_rows(
    cells: Array,
    rules: Array,
    donors: Array,
    starts: Array,
    parents: Array,
    shares: Array,
    offsets: Array,
    seed: int,
    first: int,
    last: int,
    out: Array,
) -> None:
    """Write new rows `first` to `last`: each is its donor, plus a share of the way to each parent, plus an offset."""
    width = cells.shape[1]
    step = np.empty(width)
    rounded = np.flatnonzero(rules == ROUND)
    for row in range(first, last):
        donor = donors[row]
        for column in range(width):
            step[column] = offsets[row, column] if len(offsets) else 0.0
        for entry in range(starts[row], starts[row + 1]):
            parent, share = parents[entry], shares[entry]
            if parent != donor:
                for column in range(width):
                    step[column] += share * (np.float64(cells[parent, column]) - cells[donor, column])
        for whole in rounded:
            step[whole] = np.floor(step[whole] + _uniform(seed, row, int(whole)))
        for column in range(width):
            moves = (step[column] == step[column]) & (rules[column] != COPY)
            out[row, column] = cells[donor, column] + step[column] if moves else cells[donor, column]


@kernel()
def mix_column(cells: Array, donors: Array, starts: Array, parents: Array, shares: Array, steps: Array) -> None:
    """Add to each new row's step the shares of the way to its parents. Quicker than `mix_rows` for one column."""
    for row in range(len(donors)):
        step, start = steps[row], cells[donors[row]]
        for entry in range(starts[row], starts[row + 1]):
            step += shares[entry] * (cells[parents[entry]] - start)
        steps[row] = step if step == step else 0.0
