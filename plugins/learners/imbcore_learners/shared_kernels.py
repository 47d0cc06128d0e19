"""What the kernels that grow trees share. A `counter` is an array of one unsigned number, which each draw advances."""

import numpy as np

from imbcore import Array
from imbcore.compute import inlined
from imbcore.compute.random import STRIDE, below, random_bits, uniform


@inlined
def draw_uniform(counter: Array) -> float:
    counter[0] += STRIDE
    return uniform(counter[0])


@inlined
def draw_below(counter: Array, bound: int) -> int:
    """A whole number under `bound`, or 0 if that is 0."""
    counter[0] += STRIDE
    return int(np.intp(below(random_bits(counter[0]), bound)))


@inlined
def draw_column(columns: Array, n_drawn: int, n_columns: int, counter: Array) -> int:
    """One more step of a shuffle: a column that is not among the first `n_drawn`, and that joins them."""
    pick = n_drawn + draw_below(counter, n_columns - n_drawn)
    columns[pick], columns[n_drawn] = columns[n_drawn], columns[pick]
    return int(columns[n_drawn])


@inlined
def partition(rows: Array, bins: Array, last_left: int, spare: Array) -> int:
    """Move the rows whose bin is at most `last_left` to the front, keeping all in order. Returns their number."""
    n_left = n_right = 0
    for row in rows:
        rows[np.uint64(n_left)] = spare[np.uint64(n_right)] = row
        goes_right = bins[np.uint64(row)] > last_left
        n_left, n_right = n_left + 1 - goes_right, n_right + goes_right
    for place in range(n_right):
        rows[np.uint64(n_left + place)] = spare[place]
    return n_left
