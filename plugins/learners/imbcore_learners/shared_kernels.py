"""What growing a decision tree and growing a boosted one share."""

import numpy as np

from imbcore import Array
from imbcore.compute import inlined


@inlined
def next_state(state: int) -> int:
    """Knuth's linear congruential generator, whose upper bits are the random ones."""
    return state * 6364136223846793005 + 1442695040888963407


@inlined
def fraction(state: int) -> float:
    return ((state >> 33) & 0x7FFFFFFF) * 2.0**-31


@inlined
def draw_column(columns: Array, n_drawn: int, n_columns: int, state: int) -> int:
    """One more step of a shuffle: a column that is not among the first `n_drawn`, and that joins them."""
    pick = n_drawn + int(fraction(state) * (n_columns - n_drawn))
    columns[pick], columns[n_drawn] = columns[n_drawn], columns[pick]
    return int(columns[n_drawn])


@inlined
def partition(rows: Array, levels: Array, cut: int, spare: Array) -> int:
    """Move the rows whose level is at most `cut` to the front, keeping all in order. Returns their number."""
    n_left = n_right = 0
    for row in rows:
        rows[np.uint64(n_left)] = spare[np.uint64(n_right)] = row
        goes_right = levels[np.uint64(row)] > cut
        n_left, n_right = n_left + 1 - goes_right, n_right + goes_right
    for place in range(n_right):
        rows[np.uint64(n_left + place)] = spare[place]
    return n_left
