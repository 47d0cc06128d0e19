"""Growing one boosted tree on binned columns, the best leaf first.

A *cell* is four floats in one vector: the sums of some rows' gradients, curvatures and ones, and a bin. A node's
histogram lists, column by column, only the cells that hold rows. Nodes come in pairs of siblings, of which the
smaller is summed from its rows and the larger is what that leaves of the parent. The root's sibling is empty.
"""

from typing import NamedTuple

import numpy as np

from imbcore import Array
from imbcore.compute import inlined, lean
from imbcore.compute.lanes import load_four, store
from imbcore_learners.bins import Binned
from imbcore_learners.shared_kernels import draw_column, next_state, partition

CHILD, COLUMN, LEVEL, START, STOP, DEPTH, SLOT = NODE_FIELDS = range(7)
GRADIENT, CURVATURE, COUNT, BIN = range(4)
GAIN, CUT_COLUMN = 2, 4
"""A *cut* is the cell of its left side, with the gain for the count and the last bin for the bin, and its column."""
LEAST_CURVATURE = 1e-3
"""On either side of a cut, as in scikit-learn and LightGBM."""
STEPS_PER_TASK = 1 << 18


class Limits(NamedTuple):
    max_depth: int
    min_leaf: int
    n_tried: int
    penalty: float
    learning_rate: float


class Growth(NamedTuple):
    """The working memory of one tree at a time."""

    terms: Array
    """Each row's cell."""
    rows: Array
    spare: Array
    nodes: Array
    totals: Array
    """Each node's cell."""
    cuts: Array
    """Each leaf's best cut."""
    histograms: Array
    """By slot and bin. A column's cells start at its first bin, and `lengths` says how many they are."""
    lengths: Array
    sums: Array
    """For each survey that runs at once, a cell for every bin of a band. All are zeros between surveys."""
    offers: Array
    """By band, the best cut for each of the newest pair."""
    is_tried: Array
    """For each of the newest pair, the columns that it may be cut in."""
    columns: Array
    random_state: Array
    n_nodes: Array


@lean
def plant(growth: Growth, limits: Limits, probabilities: Array, is_own: Array, weights: Array) -> None:
    """Start a tree on the log loss of one class."""
    terms, gradient, curvature = growth.terms, 0.0, 0.0
    for row in range(len(weights)):
        growth.rows[row] = row
        terms[row, GRADIENT] = weights[row] * (probabilities[row] - is_own[row])
        terms[row, CURVATURE] = weights[row] * probabilities[row] * (1 - probabilities[row])
        gradient, curvature = gradient + terms[row, GRADIENT], curvature + terms[row, CURVATURE]
    growth.n_nodes[0], growth.nodes[0, SLOT], growth.nodes[1, SLOT] = 0, 0, 1
    _add_leaf(growth, limits, 0, len(weights), 0, gradient, curvature)
    _add_leaf(growth, limits, 0, 0, 0, 0.0, 0.0)


@lean
def grow(table: Binned, growth: Growth, limits: Limits, is_surveyed: bool) -> int:
    """Split leaves until the tree is done (0), or until a survey is worth sharing among cores (its size, in tasks)."""
    while growth.n_nodes[0] < len(growth.nodes):
        n_nodes, parent = growth.n_nodes[0], 0
        if _may_split(growth, limits, n_nodes - 2) or _may_split(growth, limits, n_nodes - 1):
            if not is_surveyed:
                steps = growth.totals[_summed(growth), COUNT] * table.entries_per_row + 4 * table.firsts[-1]
                if steps >= STEPS_PER_TASK:
                    return int(steps / STEPS_PER_TASK)
                survey(table, growth, limits, 0, len(growth.offers))
            _take_offers(growth)
        for node in range(n_nodes):
            parent = node if growth.cuts[node, GAIN] > growth.cuts[parent, GAIN] else parent
        if growth.cuts[parent, GAIN] <= 0:
            break
        _split(table, growth, limits, parent)
        is_surveyed = False
    return 0


@lean
def survey(table: Binned, growth: Growth, limits: Limits, first_band: int, stop_band: int) -> None:
    """Within some bands, make the newest pair's histograms and find their best cuts."""
    node, nodes, sums = _summed(growth), growth.nodes, growth.sums[first_band]
    for band in range(first_band, stop_band):
        left = table.bands[band]
        starts, entries = table.starts[band], table.entries[left * len(growth.rows) :]
        for row in growth.rows[nodes[node, START] : nodes[node, STOP]]:
            cell = load_four(growth.terms, 4 * np.intp(row))
            for entry in range(starts[row], starts[row + np.uint32(1)]):
                place = 4 * np.intp(entries[np.uint64(entry)])
                store(sums, place, load_four(sums, place) + cell)
        growth.offers[band, 0, GAIN] = growth.offers[band, 1, GAIN] = 0.0
        for column in range(left, table.bands[band + 1]):
            _share_out(table, growth, node, column, sums[table.firsts[column] - table.firsts[left] :])
            for side in range(2):
                sibling = growth.n_nodes[0] - 2 + side
                if growth.is_tried[side, column] and _may_split(growth, limits, sibling):
                    slot = nodes[sibling, SLOT]
                    cells = growth.histograms[slot, table.firsts[column] :][: growth.lengths[slot, column]]
                    _improve(growth.offers[band, side], column, cells, growth.totals[sibling], limits)


@lean
def harvest(table: Binned, growth: Growth, limits: Limits, logits: Array, thresholds: Array, steps: Array) -> None:
    """Write each node's threshold and Newton step, and add the leaves' steps to their rows' logits."""
    for node in range(len(steps)):
        fields, gradient, curvature = growth.nodes[node], growth.totals[node, GRADIENT], growth.totals[node, CURVATURE]
        step = -limits.learning_rate * gradient / (curvature + limits.penalty) if curvature >= LEAST_CURVATURE else 0.0
        thresholds[node], steps[node, 0] = table.edges[fields[COLUMN], fields[LEVEL]], step
        if not fields[CHILD]:
            for row in growth.rows[fields[START] : fields[STOP]]:
                logits[row] += step


@inlined
def _add_leaf(
    growth: Growth, limits: Limits, start: int, stop: int, depth: int, gradient: float, curvature: float
) -> None:
    node, width = growth.n_nodes[0], len(growth.columns)
    fields, total, is_tried = growth.nodes[node], growth.totals[node], growth.is_tried[node % 2]
    growth.n_nodes[0], growth.cuts[node, GAIN] = node + 1, 0.0
    fields[CHILD] = fields[COLUMN] = fields[LEVEL] = 0
    fields[START], fields[STOP], fields[DEPTH] = start, stop, depth
    total[GRADIENT], total[CURVATURE], total[COUNT], total[BIN] = gradient, curvature, stop - start, 0.0
    if limits.n_tried < width:
        for column in range(width):
            is_tried[column] = False
        for n_drawn in range(limits.n_tried):
            growth.random_state[0] = next_state(growth.random_state[0])
            is_tried[draw_column(growth.columns, n_drawn, width, growth.random_state[0])] = True


@inlined
def _summed(growth: Growth) -> int:
    """Which of the newest pair is summed from its rows."""
    first = growth.n_nodes[0] - 2
    return int(first + (first > 0 and growth.totals[first + 1, COUNT] < growth.totals[first, COUNT]))


@inlined
def _may_split(growth: Growth, limits: Limits, node: int) -> bool:
    return bool(growth.totals[node, COUNT] >= 2 * limits.min_leaf and growth.nodes[node, DEPTH] < limits.max_depth)


@inlined
def _share_out(table: Binned, growth: Growth, node: int, column: int, sums: Array) -> None:
    """List a column's sums as the node's histogram, and take them from the parent's, which its sibling inherits."""
    first, implied = table.firsts[column], table.implied[column]
    slot, other = growth.nodes[node, SLOT], growth.nodes[node ^ 1, SLOT]
    own, inherited = growth.histograms[slot, first:], growth.histograms[other, first:]
    length = growth.lengths[other, column]
    if node == 0:  # The root's parent has every bin, and no rows.
        length = table.firsts[column + 1] - first
        for level in range(length):
            inherited[level, GRADIENT] = inherited[level, CURVATURE] = inherited[level, COUNT] = 0.0
            inherited[level, BIN] = level
    rest = load_four(growth.totals[node], 0)
    if implied >= 0:
        for place in range(length):
            rest = rest - load_four(sums, 4 * np.intp(inherited[place, BIN]))
        store(sums, 4 * implied, rest)
    zeros, n_own, n_inherited = rest - rest, 0, 0
    for place in range(length):
        number, n_parents = inherited[place, BIN], inherited[place, COUNT]
        at = np.intp(number)
        cell, count = load_four(sums, 4 * at), sums[np.uint64(at), COUNT]
        store(sums, 4 * at, zeros)
        store(inherited, 4 * n_inherited, load_four(inherited, 4 * place) - cell)
        store(own, 4 * n_own, cell)
        own[np.uint64(n_own), BIN] = number
        n_own, n_inherited = n_own + (count > 0), n_inherited + (n_parents > count)
    store(sums, 4 * max(implied, 0), zeros)
    growth.lengths[slot, column], growth.lengths[other, column] = n_own, n_inherited


@inlined
def _improve(cut: Array, column: int, cells: Array, total: Array, limits: Limits) -> None:
    """Replace a cut by any better one in this column. The gain is twice the loss saved, to second order."""
    gradients, curvatures, most_rows = total[GRADIENT], total[CURVATURE], total[COUNT] - limits.min_leaf
    unsplit = gradients**2 / (curvatures + limits.penalty)
    best, gradient, curvature, count = unsplit + cut[GAIN], 0.0, 0.0, 0.0
    for place in range(len(cells)):
        gradient += cells[place, GRADIENT]
        curvature += cells[place, CURVATURE]
        count += cells[place, COUNT]
        if count > most_rows:
            break
        left, right = curvature + limits.penalty, curvatures - curvature + limits.penalty
        saved = gradient**2 * right + (gradients - gradient) ** 2 * left  # Over left * right. Dividing is slow.
        if count < limits.min_leaf or saved <= best * (left * right):
            continue
        if min(curvature, curvatures - curvature) >= LEAST_CURVATURE:
            best = saved / (left * right)
            cut[GRADIENT], cut[CURVATURE], cut[BIN] = gradient, curvature, cells[place, BIN]
            cut[GAIN], cut[CUT_COLUMN] = best - unsplit, column


@inlined
def _take_offers(growth: Growth) -> None:
    for band in range(len(growth.offers)):
        for side in range(2):
            cut, offer = growth.cuts[growth.n_nodes[0] - 2 + side], growth.offers[band, side]
            if offer[GAIN] > cut[GAIN]:
                for field in range(len(cut)):
                    cut[field] = offer[field]


@inlined
def _split(table: Binned, growth: Growth, limits: Limits, parent: int) -> None:
    fields, total, cut, child = growth.nodes[parent], growth.totals[parent], growth.cuts[parent], growth.n_nodes[0]
    column, start, stop, depth = int(cut[CUT_COLUMN]), fields[START], fields[STOP], fields[DEPTH] + 1
    fields[CHILD], fields[COLUMN], fields[LEVEL], cut[GAIN] = child, column, cut[BIN], 0.0
    middle = start + partition(growth.rows[start:stop], table.levels[column], fields[LEVEL], growth.spare)
    _add_leaf(growth, limits, start, middle, depth, cut[GRADIENT], cut[CURVATURE])
    _add_leaf(growth, limits, middle, stop, depth, total[GRADIENT] - cut[GRADIENT], total[CURVATURE] - cut[CURVATURE])
    summed = _summed(growth)
    growth.nodes[summed, SLOT], growth.nodes[summed ^ 1, SLOT] = child // 2, fields[SLOT]
