"""The hot loops. Unsigned indices spare numba its test for negative ones."""

from typing import Any

import numpy as np
from numba import uintp

from imbcore import Array, kernel
from imbcore.compute import inlined
from imbcore.compute.lanes import LANES, decay, filled, if_above, larger, load, peak, store, widened

DEPTH = 32
"""The sources in one tile, which stays in the first-level cache."""
STRIP = 64
"""The columns that are transposed together, for the same reason."""
FLAT = 1e-12
"""The curvature assumed between identical rows, as in libsvm."""


def padded(count: int) -> int:
    """Rounded up to whole lanes."""
    return -(-count // LANES) * LANES


padded_inside = inlined(padded)


@kernel()
def lay_out(
    dense: Array, centre: Array, scale: float, values: Array, columns: Array, starts: Array, halves: Array
) -> None:
    """Write `(dense - centre) * scale` to `values`, without its zeros if there are `columns` to fill."""
    end = starts[0] = 0
    for row in range(len(dense)):
        norm = 0.0
        for column in range(len(centre)):
            values[uintp(end)] = (dense[row, column] - centre[column]) * scale
            value = np.float64(values[uintp(end)])
            norm += value * value
            if len(columns):
                columns[uintp(end)] = column
                end += value != 0
            else:
                end += 1
        starts[row + 1], halves[row] = end, norm / 2


@kernel()
def sweep(
    targets: Any,
    target_rows: Array,
    sources: Any,
    source_rows: Array,
    is_rbf: bool,
    by_differences: bool,
    weights: Array,
    sums: Array,
    block: Array,
    stride: int,
    scratch: Array,
    slots: Array,
    owners: Array,
) -> None:
    """Add `weights @ K(sources, targets)` to `sums`, and write K's rows to `block`, `stride` apart, if given.

    Targets are laid side by side in a panel, `LANES` at a time, with a line of lanes for each column. Sparse targets
    take lines only for the columns that they use: `slots` holds each column's line, `owners` each line's column, and
    line 0 is all zeros. It is one function because numba would compile each helper twice, alone and inlined.
    """
    target_values, target_columns, target_starts, target_halves = targets
    values, columns, starts, halves = sources
    spare, tile, panel = scratch, scratch[LANES:], scratch[(1 + DEPTH) * LANES :]
    width, zero = len(slots), filled(scratch, 0)
    for first in range(0, len(target_rows), LANES):
        lanes, lines = min(LANES, len(target_rows) - first), 0
        for lane in range(lanes):
            row = target_rows[first + lane]
            spare[lane] = target_halves[row]
            for entry in range(target_starts[row], target_starts[row + 1] if len(target_columns) else 0):
                slot = target_columns[uintp(entry)]
                if slots[slot] == 0:
                    lines += 1
                    slots[slot], owners[lines] = lines, slot
                    store(panel, lines * LANES, zero)
                panel[uintp(slots[slot] * LANES + lane)] = target_values[uintp(entry)]
        for left in range(0, 0 if len(target_columns) else width, STRIP):
            for lane in range(lanes):
                start = target_rows[first + lane] * width
                for column in range(left, min(left + STRIP, width)):
                    panel[uintp((column + 1) * LANES + lane)] = target_values[uintp(start + column)]
        panel_halves = load(spare, 0)

        for top in range(0, len(source_rows), DEPTH):
            depth = min(DEPTH, len(source_rows) - top)
            rows = source_rows[top:]
            if len(columns):
                for k in range(depth):
                    a = zero
                    for entry in range(starts[rows[k]], starts[rows[k] + 1]):
                        a = a + load(panel, slots[columns[uintp(entry)]] * LANES) * values[uintp(entry)]
                    store(tile, k * LANES, a)
            elif by_differences:
                for k in range(depth):
                    a = zero
                    for column in range(width):
                        b = load(panel, (column + 1) * LANES) - values[starts[rows[k]] + column]
                        a = a - b * b
                    store(tile, k * LANES, decay(a * 0.5))
            else:
                for k in range(0, depth, 4):  # Four sources share each load. The last is repeated to make up four.
                    a = b = c = d = zero
                    at_a, at_b = starts[rows[k]], starts[rows[min(k + 1, depth - 1)]]
                    at_c, at_d = starts[rows[min(k + 2, depth - 1)]], starts[rows[min(k + 3, depth - 1)]]
                    for column in range(width):
                        line = load(panel, (column + 1) * LANES)
                        a = a + line * values[uintp(at_a + column)]
                        b = b + line * values[uintp(at_b + column)]
                        c = c + line * values[uintp(at_c + column)]
                        d = d + line * values[uintp(at_d + column)]
                    store(tile, k * LANES, a)
                    store(tile, (k + 1) * LANES, b)
                    store(tile, (k + 2) * LANES, c)
                    store(tile, (k + 3) * LANES, d)
            if is_rbf and not by_differences:
                for k in range(depth):
                    store(tile, k * LANES, decay(load(tile, k * LANES) - (panel_halves + halves[rows[k]])))
            if len(block):
                for k in range(depth):
                    store(block, (top + k) * stride + first, load(tile, k * LANES))
            for output in range(len(weights)):
                at = output * sums.shape[1] + first
                total = load(sums, at)  # In float64: large sums of opposite signs will cancel.
                for k in range(depth):
                    total = total + widened(load(tile, k * LANES)) * weights[output, uintp(top + k)]
                store(sums, at, total)

        for line in range(lines):
            slots[owners[line + 1]] = 0


@kernel()
def add_rows(block: Array, rows: Array, weights: Array, sums: Array) -> None:
    """Add `weights @ block[rows]` to `sums`."""
    for k in range(len(rows)):
        for at in range(0, len(sums), LANES):
            store(sums, at, load(sums, at) + widened(load(block, rows[k] * len(sums) + at)) * weights[k])


@kernel(fastmath={"reassoc", "contract"})
def project(points: Any, sources: Array, weights: Array, normal: Array, targets: Array, sums: Array) -> None:
    """Add `weights @ points[sources]` to `normal`, then write `points[targets] @ normal` to `sums`."""
    values, columns, starts, _ = points
    for k in range(len(sources)):
        start = starts[sources[k]]
        for entry in range(start, starts[sources[k] + 1]):
            normal[columns[entry] if len(columns) else entry - start] += weights[k] * values[entry]
    for k in range(len(targets)):
        start, total = starts[targets[k]], 0.0
        if len(columns):
            for entry in range(start, starts[targets[k] + 1]):
                total += values[uintp(entry)] * normal[columns[uintp(entry)]]
        else:
            for column in range(len(normal)):
                total += values[uintp(start + column)] * normal[column]
        sums[k] = total


@kernel()
def smo(
    block: Array, state: Array, given: Array, weights: Array, lowest: Array, highest: Array, tol: float, most: int
) -> int:
    """Move pairs of `weights` until no pair's residuals differ by `tol`, and return the number of steps.

    The first of a pair has the largest residual among those that may rise. The second gains the most with it.
    """
    size, stride = block.shape
    residuals, diagonal, no_rise, no_fall = state[0], state[1], state[2], state[3]
    for k in range(stride):  # A barred row is pushed out of the running by an infinite penalty.
        is_row = k < size
        residuals[k], diagonal[k] = (given[k], block[k, k] + 0.0) if is_row else (0.0, 0.0)
        no_rise[k] = 0.0 if is_row and weights[k] < highest[k] else np.inf
        no_fall[k] = 0.0 if is_row and weights[k] > lowest[k] else np.inf
    zero, nothing = filled(block, 0), filled(block, -np.inf)
    i, j, step = 0, 0, 0.0
    for steps in range(most):
        best, best_at = nothing, zero
        for at in range(0, stride, LANES):
            residual = load(residuals, at) - (load(block, i * stride + at) - load(block, j * stride + at)) * step
            store(residuals, at, residual)
            key = residual - load(no_rise, at)
            best, best_at = larger(key, best), if_above(key, best, at, best_at)
        top, i = peak(best, best_at)

        best, best_at, widest = zero, zero, zero
        for at in range(0, stride, LANES):
            gap = larger(top - load(residuals, at) - load(no_fall, at), zero)
            key = gap * gap / larger(load(diagonal, at) + diagonal[i] - load(block, i * stride + at) * 2, FLAT)
            best, best_at, widest = larger(key, best), if_above(key, best, at, best_at), larger(gap, widest)
        gain, j = peak(best, best_at)
        if gain == 0 or peak(widest, zero)[0] < tol:
            return steps

        curvature = max(diagonal[i] + diagonal[j] - 2.0 * block[i, j], FLAT)
        headroom, legroom = highest[i] - weights[i], weights[j] - lowest[j]
        step = min((top - residuals[j]) / curvature, min(headroom, legroom))
        weights[i] = highest[i] if step == headroom else weights[i] + step
        weights[j] = lowest[j] if step == legroom else weights[j] - step
        no_rise[i], no_fall[i] = 0.0 if weights[i] < highest[i] else np.inf, 0.0
        no_fall[j], no_rise[j] = 0.0 if weights[j] > lowest[j] else np.inf, 0.0
    return most


@kernel()
def survey(
    rows: Array, residuals: Array, weights: Array, lowest: Array, highest: Array, rising: Array, falling: Array
) -> tuple[float, float]:
    """Note the residuals of the rows that may rise and of those that may fall. Return the largest and the smallest."""
    top, bottom = -np.inf, np.inf
    for k in range(len(rows)):
        row = uintp(rows[k])
        residual = residuals[row]
        rising[k] = residual if weights[row] < highest[row] else -np.inf
        falling[k] = residual if weights[row] > lowest[row] else np.inf
        top, bottom = max(top, rising[k]), min(bottom, falling[k])
    return top, bottom


@kernel()
def intercept(rising: Array, falling: Array, top: float, bottom: float) -> float:
    """The mean residual on the margin or, with no row there, the middle of the optimal range. From a `survey`."""
    total, count = 0.0, 0
    for k in range(len(rising)):
        if rising[k] == falling[k]:
            total, count = total + rising[k], count + 1
    if not count:
        for end in (top, bottom):
            if abs(end) < np.inf:
                total, count = total + end, count + 1
    return total / max(count, 1)


@kernel()
def solve_pair(
    whole: Array, y: Array, a: int, b: int, costs: Array, tol: float, most: int, memory: Array
) -> tuple[Array, Array, float, int, float]:
    """Solve for two classes, given the `whole` kernel matrix. Returns support, weights, intercept, steps and gap."""
    rows, size = np.empty(len(y), np.intp), 0
    for row in range(len(y)):
        rows[size] = row
        size += (y[row] == a) | (y[row] == b)
    stride = padded_inside(size)
    block = memory[: size * stride].reshape(size, stride)
    state = memory[size * stride : (size + 4) * stride].reshape(4, stride)
    vectors, places = np.empty((6, size), np.float64), np.empty(size, np.intp)
    signs, weights, lowest, highest = vectors[0], vectors[1], vectors[2], vectors[3]
    rising, falling = vectors[4], vectors[5]
    for k in range(size):
        row = rows[k]
        places[k], weights[k], signs[k] = k, 0.0, 1.0 if y[row] == a else -1.0
        lowest[k], highest[k] = min(signs[k] * costs[row], 0.0), max(signs[k] * costs[row], 0.0)
        for other in range(size):
            block[k, other] = whole[row, uintp(rows[other])]
        for other in range(size, stride):
            block[k, other] = 0.0
    steps = smo(block, state, signs, weights, lowest, highest, tol, most)
    top, bottom = survey(places, state[0], weights, lowest, highest, rising, falling)
    count = 0
    for k in range(size):
        rows[count], weights[count] = rows[k], weights[k]
        count += weights[count] != 0
    return rows[:count], weights[:count], intercept(rising, falling, top, bottom), steps, top - bottom
