import numpy as np

from imbcore.arrays import Array
from imbcore.compute.compiled import kernel

GAP, FAR = 4.0, 25.0
"""Wild cells lie this many times as far out as any other, and this many of the others' standard deviations."""
FEWEST_TAME, MOST_CUTS = 10, 20


@kernel()
def add_moments(cells: Array, origin: Array, totals: Array, reaches: Array) -> None:
    """Per column, add up: values present, their gaps to `origin`, the squared gaps, zeros, and ones."""
    present, gaps, squares, zeros, ones = totals[0], totals[1], totals[2], totals[3], totals[4]
    for row in range(cells.shape[0]):
        for column in range(cells.shape[1]):
            value = cells[row, column]
            is_present = value == value
            gap = value - origin[column] if is_present else 0.0
            present[column] += is_present
            gaps[column] += gap
            squares[column] += gap * gap
            zeros[column] += value == 0
            ones[column] += value == 1
            reaches[column] = abs(gap) if abs(gap) > reaches[column] else reaches[column]


@kernel()
def find_fences(values: Array, starts: Array, n_zeros: Array, fences: Array) -> None:
    """For each column that has wild cells, write the least and the greatest of the others, and their spread.

    A column is `values[starts[i]:starts[i + 1]]` and `n_zeros[i]` more zeros. Its tails are cut shorter and shorter,
    while no more than a tenth of the nonzero cells are gone, and the last cut that fell into a wide gap counts.
    """
    for column in range(len(n_zeros)):
        own, zeros = values[starts[column] : starts[column + 1]], n_zeros[column]
        n_nonzero, mean, spread, low, high = _within(own, zeros, -np.inf, np.inf)
        fewest = max(FEWEST_TAME, n_nonzero - max(2, n_nonzero // 10))
        for _ in range(MOST_CUTS):
            reach = max(high - mean, mean - low) / GAP
            n_kept, mean, spread, low, high = _within(own, zeros, mean - reach, mean + reach)
            if n_kept < fewest or not low < high:
                break
            clear = max(FAR * spread, GAP * (high - mean), GAP * (mean - low))
            if n_kept < n_nonzero and _count_nonzero_within(own, mean - clear, mean + clear) == n_kept:
                fences[column, 0], fences[column, 1], fences[column, 2] = low, high, spread


@kernel(fastmath={"reassoc"})
def _within(values: Array, n_zeros: int, least: float, most: float) -> tuple[int, float, float, float, float]:
    """Of the values within bounds: how many are not zero, and the mean, the spread, the least and the greatest."""
    count = n_zeros if least <= 0 <= most else 0
    low, high = (0.0, 0.0) if count else (np.inf, -np.inf)
    n_implied, total, share = count, 0.0, 1.0 / (len(values) + n_zeros)  # In shares, the sum cannot overflow.
    for value in values:
        if least <= value <= most:
            count += 1
            total += value * share
            low, high = min(low, value), max(high, value)
    mean = total / (share * count)
    squares = n_implied * mean * mean if n_implied else 0.0
    for value in values:
        squares += (value - mean) ** 2 if least <= value <= most else 0.0
    return _count_nonzero_within(values, least, most), mean, np.sqrt(squares / count), low, high


@kernel()
def _count_nonzero_within(values: Array, least: float, most: float) -> int:
    count = 0
    for value in values:
        count += (least <= value) & (value <= most) & (value != 0)
    return count
