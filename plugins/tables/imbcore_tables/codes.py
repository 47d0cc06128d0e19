"""Whole numbers that act as codes: the next shop has other customers, where the next age has much the same."""

from collections.abc import Mapping

import numpy as np

from imbcore import Array
from imbcore.data import Column, Kind, SparseTable, Table
from imbcore_tables.identifiers import is_named_as_identifier, is_whole
from imbcore_tables.names import name_words

FEWEST_VALUES, MOST_ROWS, HEAD_ROWS = 5, 50_000, 16
MANY_VALUES, ROWS_BESIDE, SURE_OF_PEAKS = 32, 100, 3.5
CODE_WORDS = {"code", "type", "category", "status", "region", "zip", "zipcode", "postcode", "branch", "kind"}
MOST_TIMES_OF_DAY = 12
CELLS_PER_BLOCK = 1 << 21
SURE = 5.0
"""In standard errors."""
MOST_EVIDENCE = 9.0
"""From any two neighbours, as chi-squared. One step, such as that from no debt to some, makes no code."""
LEAST_VARIANCE = 0.5
"""Of the hits of two neighbours. Below it, a single rare row would pass for evidence."""
ROUGH = 0.5
"""Neighbouring codes differ about as much as distant ones. Under this share, the values have an order."""


def may_be_codes(column: Column, name: str) -> bool:
    """Whole numbers under the name of an identifier, a few under a name for codes, or a few times of day."""
    if column.kind == Kind.TIME:
        values, missing = column.stored()
        return values.dtype.kind == "m" and len(np.unique(values[~missing])) <= MOST_TIMES_OF_DAY
    if is_named_as_identifier(name):
        return is_whole(column)
    if CODE_WORDS.isdisjoint(name_words(name)[-1:]) or not is_whole(column):
        return False
    counts = np.unique(column.numbers(), return_counts=True)[1]
    return 2 < len(counts) <= MANY_VALUES and bool(np.quantile(counts, 0.25) > 2)  # "Lines of code" thin out.


def coded_columns(table: Table, retyped: Mapping[int, Column], positions: list[int], y: Array) -> list[int]:
    """Those columns of whole numbers in which the class rates jump from each value to the next."""
    if isinstance(table, SparseTable):
        return []
    rows = slice(None, None, 1 + len(y) // MOST_ROWS)
    is_largest, matrix = y[rows] == np.bincount(y).argmax(), table.uniform
    if matrix is None:
        columns = {at: retyped.get(at) or table.columns[at] for at in positions}
        positions = [at for at, column in columns.items() if column.kind <= Kind.INTEGER]
    else:
        positions = np.array(positions, np.intp)[_are_whole(matrix[:HEAD_ROWS, positions].T)].tolist()
    found, size = [], max(1, CELLS_PER_BLOCK // len(is_largest))
    for start in range(0, len(positions), size):
        block = np.array(positions[start : start + size])
        values = np.array([columns[at].numbers()[rows] for at in block]) if matrix is None else matrix[rows, block].T
        if (are_whole := _are_whole(values)).any():
            lines, sizes, hits, n_lines = _tallies(values[are_whole], is_largest)
            are_codes = _are_rough(lines, sizes, hits, n_lines)
            for line in np.flatnonzero(~are_codes & (np.bincount(lines, minlength=n_lines) > MANY_VALUES)):
                are_codes[line] = _has_peaks(sizes[lines == line], hits[lines == line])
            found += block[are_whole][are_codes].tolist()
    return found


def _are_whole(lines: Array) -> Array:
    if lines.dtype.kind != "f":
        return np.ones(len(lines), bool)
    return np.asarray(~(np.floor(lines) < lines).any(axis=1))


def _tallies(lines: Array, is_hit: Array) -> tuple[Array, Array, Array, int]:
    """For each value of each line, in order: its line, its rows and its hits. Then the number of lines."""
    n_lines, n_rows = lines.shape
    lines = lines.astype(np.float64)
    places = lines - np.fmin.reduce(lines, axis=1, keepdims=True)
    for line in np.flatnonzero(np.fmax.reduce(places, axis=1) >= n_rows):  # Counting is quicker than sorting.
        places[line] = np.where(np.isnan(lines[line]), np.nan, np.unique(lines[line], return_inverse=True)[1])
    width = int(np.fmax.reduce(places, axis=None, initial=0)) + 2
    slots = np.fmin(places, width - 1).astype(np.intp) + width * np.arange(n_lines)[:, None]
    sizes = np.bincount(slots.ravel(), minlength=width * n_lines)
    misses = np.bincount(slots[:, ~is_hit].ravel(), minlength=len(sizes))
    sizes[width - 1 :: width] = 0  # The missing values.
    filled = np.flatnonzero(sizes)
    return filled // width, sizes[filled], (sizes - misses)[filled], n_lines


def _are_rough(lines: Array, sizes: Array, hits: Array, n_lines: int) -> Array:
    def by_line(first: Array, values: Array) -> Array:
        return np.bincount(lines[first], values, n_lines)

    def compared(steps: Array | int) -> tuple[Array, Array]:
        """Between values so many steps apart: the squared gap in rates beyond chance, and the evidence for it."""
        later = np.arange(len(lines)) + steps
        first = np.flatnonzero(later < stops[lines])
        second = later[first]
        total = sizes[first] + sizes[second]
        rate, weight = (hits[first] + hits[second]) / total, sizes[first] * sizes[second] / total
        squares = weight * (hits[first] / sizes[first] - hits[second] / sizes[second]) ** 2
        chance = rate * (1 - rate) * total / (total - 1)
        can_differ = weight * chance >= LEAST_VARIANCE
        surplus = np.minimum(squares / np.where(can_differ, chance, 1), MOST_EVIDENCE) - 1
        evidence = by_line(first, surplus * can_differ) / np.sqrt(3 * by_line(first, can_differ) + 1)
        return by_line(first, squares - chance) / (by_line(first, weight) + 1), evidence

    n_values = np.bincount(lines, minlength=n_lines)
    stops = np.cumsum(n_values)
    near, evidence = compared(1)
    are_rough: Array = (n_values >= FEWEST_VALUES) & (evidence > SURE)
    if are_rough.any():
        far = np.mean([compared(n_values[lines] // parts + 1)[0] for parts in (2, 4)], axis=0)
        are_rough &= near > ROUGH * far
    return are_rough


def _has_peaks(sizes: Array, hits: Array) -> bool:
    """Where most values have few rows, two neighbours show little. So each is set against many rows on either side.

    Under any trend, a value's rate lies between theirs. A code's lies above both or below both.
    """
    rows_before, hits_before = np.append(0, np.cumsum(sizes)), np.append(0, np.cumsum(hits))
    values = 1 + np.flatnonzero(sizes[1:-1] > 1)
    first = np.maximum(np.searchsorted(rows_before, rows_before[values] - ROWS_BESIDE, "right") - 1, 0)
    stop = np.minimum(np.searchsorted(rows_before, rows_before[values + 1] + ROWS_BESIDE), len(sizes))
    left = (hits_before[values] - hits_before[first]) / (rows_before[values] - rows_before[first])
    right = (hits_before[stop] - hits_before[values + 1]) / (rows_before[stop] - rows_before[values + 1])
    sizes, hits = sizes[values], hits[values]
    # Over all pairs of a value's rows: the one's gap from the left rate, times the other's from the right rate.
    products = hits * (hits - 1) - (sizes - 1) * hits * (left + right) + sizes * (sizes - 1) * left * right
    scales, rate = 1 / (sizes * (1 + sizes / 50)), hits_before[-1] / rows_before[-1]
    terms = np.clip(products * scales, -1, 1)
    by_chance = rate * (1 - rate) * np.sqrt(2 * sizes * (sizes - 1) @ scales**2)
    return bool(terms.sum() > SURE_OF_PEAKS * max(np.linalg.norm(terms), by_chance))
