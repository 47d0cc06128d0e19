"""Growing one boosted tree on binned columns, the best leaf first.

A *tally* is four floats in one vector: the sums of some rows' gradients, curvatures and ones, and a bin. A node's
histogram lists, column by column, only the tallies that hold rows. Nodes come in pairs of siblings, of which the
smaller is summed from its rows and the larger is what that leaves of the parent. The root's sibling is empty.
"""

from typing import NamedTuple

import numpy as np

from imbcore import Array
from imbcore.compute import inlined, lean
from imbcore.compute.lanes import load_four, store
from imbcore_learners.histogram_layout import HistogramLayout
from imbcore_learners.shared_kernels import draw_column, partition

CHILD, COLUMN, LAST_LEFT_BIN, START, STOP, DEPTH, SLOT = NODE_FIELDS = range(7)
GRADIENT, CURVATURE, COUNT, BIN = range(4)
GAIN, SPLIT_COLUMN = 2, 4
"""A *split* is the tally of its left side, with the gain for the count and the last bin for the bin, and its column."""
LEAST_CURVATURE = 1e-3
"""On either side of a split, as in scikit-learn and LightGBM."""
STEPS_PER_TASK = 1 << 18


class Limits(NamedTuple):
    max_depth: int
    min_leaf: int
    n_tried: int
    penalty: float
    learning_rate: float


class Workspace(NamedTuple):
    """The working memory of one tree at a time."""

    terms: Array
    """Each row's tally."""
    rows: Array
    spare: Array
    nodes: Array
    totals: Array
    """Each node's tally."""
    splits: Array
    """Each leaf's best split."""
    histograms: Array
    """By slot and bin. A column's tallies start at its first bin, and `lengths` says how many they are."""
    lengths: Array
    sums: Array
    """For each search that runs at once, a tally for every bin of a band. All are zeros between searches."""
    band_splits: Array
    """By band, the best split for each of the newest pair."""
    is_tried: Array
    """For each of the newest pair, the columns that it may be split in."""
    columns: Array
    directions: Array
    """By column, 1 if the steps must not fall as it rises, -1 if they must not rise, and else 0."""
    bounds: Array
    """Each node's least and greatest step."""
    counter: Array
    n_nodes: Array


@lean
def start_tree(work: Workspace, limits: Limits, probabilities: Array, is_own: Array, weights: Array) -> None:
    """Start a tree on the log loss of one class."""
    terms, gradient, curvature = work.terms, 0.0, 0.0
    for row in range(len(weights)):
        work.rows[row] = row
        terms[row, GRADIENT] = weights[row] * (probabilities[row] - is_own[row])
        terms[row, CURVATURE] = weights[row] * probabilities[row] * (1 - probabilities[row])
        gradient, curvature = gradient + terms[row, GRADIENT], curvature + terms[row, CURVATURE]
    work.n_nodes[0], work.nodes[0, SLOT], work.nodes[1, SLOT] = 0, 0, 1
    _add_leaf(work, limits, 0, len(weights), 0, gradient, curvature)
    _add_leaf(work, limits, 0, 0, 0, 0.0, 0.0)


@lean
def grow(layout: HistogramLayout, work: Workspace, limits: Limits, is_searched: bool) -> int:
    """Split leaves until the tree is done (0), or until a search is worth sharing among cores (its size, in tasks)."""
    while work.n_nodes[0] < len(work.nodes):
        n_nodes, parent = work.n_nodes[0], 0
        if _may_split(work, limits, n_nodes - 2) or _may_split(work, limits, n_nodes - 1):
            if not is_searched:
                steps = work.totals[_smaller_sibling(work), COUNT] * layout.entries_per_row + 4 * layout.first_bins[-1]
                if steps >= STEPS_PER_TASK:
                    return int(steps / STEPS_PER_TASK)
                search_bands(layout, work, limits, 0, len(work.band_splits))
            _keep_best_splits(work)
        for node in range(n_nodes):
            if work.splits[node, GAIN] > work.splits[parent, GAIN]:
                parent = node
        if work.splits[parent, GAIN] <= 0:
            break
        _split_leaf(layout, work, limits, parent)
        is_searched = False
    return 0


@lean
def search_bands(layout: HistogramLayout, work: Workspace, limits: Limits, first_band: int, stop_band: int) -> None:
    """Within some bands, make the newest pair's histograms and find their best splits."""
    node, nodes, sums = _smaller_sibling(work), work.nodes, work.sums[first_band]
    for band in range(first_band, stop_band):
        left = layout.bands[band]
        starts, entries = layout.starts[band], layout.entries[left * len(work.rows) :]
        for row in work.rows[nodes[node, START] : nodes[node, STOP]]:
            tally = load_four(work.terms, 4 * np.intp(row))
            for entry in range(starts[row], starts[row + np.uint32(1)]):
                place = 4 * np.intp(entries[np.uint64(entry)])
                store(sums, place, load_four(sums, place) + tally)
        work.band_splits[band, 0, GAIN] = work.band_splits[band, 1, GAIN] = 0.0
        for column in range(left, layout.bands[band + 1]):
            _update_histograms(layout, work, node, column, sums[layout.first_bins[column] - layout.first_bins[left] :])
            for side in range(2):
                sibling = work.n_nodes[0] - 2 + side
                if work.is_tried[side, column] and _may_split(work, limits, sibling):
                    slot = nodes[sibling, SLOT]
                    tallies = work.histograms[slot, layout.first_bins[column] :][: work.lengths[slot, column]]
                    split, direction = work.band_splits[band, side], work.directions[column]
                    _improve_split(split, column, direction, tallies, work.totals[sibling], limits)


@lean
def finish_tree(
    layout: HistogramLayout, work: Workspace, limits: Limits, logits: Array, thresholds: Array, steps: Array
) -> None:
    """Write each node's threshold and Newton step, and add the leaves' steps to their rows' logits."""
    work.bounds[0, 0], work.bounds[0, 1], work.bounds[1, 0], work.bounds[1, 1] = -np.inf, np.inf, -np.inf, np.inf
    for node in range(len(steps)):
        fields, step = work.nodes[node], _step(work, limits, node)
        thresholds[node], steps[node, 0] = layout.edges[fields[COLUMN], fields[LAST_LEFT_BIN]], step
        if fields[CHILD]:
            _bound_children(work, limits, node)
        else:
            for row in work.rows[fields[START] : fields[STOP]]:
                logits[row] += step


@inlined
def _step(work: Workspace, limits: Limits, node: int) -> float:
    gradient, curvature = work.totals[node, GRADIENT], work.totals[node, CURVATURE]
    step = -limits.learning_rate * gradient / (curvature + limits.penalty) if curvature >= LEAST_CURVATURE else 0.0
    return float(min(max(step, work.bounds[node, 0]), work.bounds[node, 1]))


@inlined
def _bound_children(work: Workspace, limits: Limits, node: int) -> None:
    """Under a split on a monotone column, all steps on the one side stay below all those on the other."""
    left, direction = work.nodes[node, CHILD], work.directions[work.nodes[node, COLUMN]]
    for child in range(left, left + 2):
        work.bounds[child, 0], work.bounds[child, 1] = work.bounds[node, 0], work.bounds[node, 1]
    if direction:
        middle = (_step(work, limits, left) + _step(work, limits, left + 1)) / 2
        lower, upper = left + (direction < 0), left + (direction > 0)
        work.bounds[lower, 1] = work.bounds[upper, 0] = middle


@inlined
def _add_leaf(
    work: Workspace, limits: Limits, start: int, stop: int, depth: int, gradient: float, curvature: float
) -> None:
    node, width = work.n_nodes[0], len(work.columns)
    fields, total, is_tried = work.nodes[node], work.totals[node], work.is_tried[node % 2]
    work.n_nodes[0], work.splits[node, GAIN] = node + 1, 0.0
    fields[CHILD] = fields[COLUMN] = fields[LAST_LEFT_BIN] = 0
    fields[START], fields[STOP], fields[DEPTH] = start, stop, depth
    total[GRADIENT], total[CURVATURE], total[COUNT], total[BIN] = gradient, curvature, stop - start, 0.0
    if limits.n_tried < width:
        for column in range(width):
            is_tried[column] = False
        for n_drawn in range(limits.n_tried):
            is_tried[draw_column(work.columns, n_drawn, width, work.counter)] = True


@inlined
def _smaller_sibling(work: Workspace) -> int:
    """Which of the newest pair is summed from its rows."""
    first = work.n_nodes[0] - 2
    if first > 0 and work.totals[first + 1, COUNT] < work.totals[first, COUNT]:
        return int(first + 1)
    return int(first)


@inlined
def _may_split(work: Workspace, limits: Limits, node: int) -> bool:
    return bool(work.totals[node, COUNT] >= 2 * limits.min_leaf and work.nodes[node, DEPTH] < limits.max_depth)


@inlined
def _update_histograms(layout: HistogramLayout, work: Workspace, node: int, column: int, sums: Array) -> None:
    """List a column's sums as the node's histogram, and take them from the parent's, which its sibling inherits."""
    first, implied = layout.first_bins[column], layout.implied[column]
    slot, other = work.nodes[node, SLOT], work.nodes[node ^ 1, SLOT]
    own, inherited = work.histograms[slot, first:], work.histograms[other, first:]
    length = work.lengths[other, column]
    if node == 0:  # The root's parent has every bin, and no rows.
        length = layout.first_bins[column + 1] - first
        for place in range(length):
            inherited[place, GRADIENT] = inherited[place, CURVATURE] = inherited[place, COUNT] = 0.0
            inherited[place, BIN] = place
    rest = load_four(work.totals[node], 0)
    if implied >= 0:
        for place in range(length):
            rest = rest - load_four(sums, 4 * np.intp(inherited[place, BIN]))
        store(sums, 4 * implied, rest)
    zeros, n_own, n_inherited = rest - rest, 0, 0
    for place in range(length):
        number, n_parents = inherited[place, BIN], inherited[place, COUNT]
        at = np.intp(number)
        tally, count = load_four(sums, 4 * at), sums[np.uint64(at), COUNT]
        store(sums, 4 * at, zeros)
        store(inherited, 4 * n_inherited, load_four(inherited, 4 * place) - tally)
        store(own, 4 * n_own, tally)
        own[np.uint64(n_own), BIN] = number
        n_own, n_inherited = n_own + (count > 0), n_inherited + (n_parents > count)
    store(sums, 4 * max(implied, 0), zeros)
    work.lengths[slot, column], work.lengths[other, column] = n_own, n_inherited


@inlined
def _improve_split(split: Array, column: int, direction: int, tallies: Array, total: Array, limits: Limits) -> None:
    """Replace a split by any better one in this column. The gain is twice the loss saved, to second order."""
    gradients, curvatures, most_rows = total[GRADIENT], total[CURVATURE], total[COUNT] - limits.min_leaf
    unsplit = gradients**2 / (curvatures + limits.penalty)
    best, gradient, curvature, count = unsplit + split[GAIN], 0.0, 0.0, 0.0
    for place in range(len(tallies)):
        gradient += tallies[place, GRADIENT]
        curvature += tallies[place, CURVATURE]
        count += tallies[place, COUNT]
        if count > most_rows:
            break
        left, right = curvature + limits.penalty, curvatures - curvature + limits.penalty
        saved = gradient**2 * right + (gradients - gradient) ** 2 * left  # Over left * right. Dividing is slow.
        if count < limits.min_leaf or saved <= best * (left * right):
            continue
        rises = gradient * right - (gradients - gradient) * left  # The right side's step less the left's, scaled.
        if min(curvature, curvatures - curvature) >= LEAST_CURVATURE and direction * rises >= 0:
            best = saved / (left * right)
            split[GRADIENT], split[CURVATURE], split[BIN] = gradient, curvature, tallies[place, BIN]
            split[GAIN], split[SPLIT_COLUMN] = best - unsplit, column


@inlined
def _keep_best_splits(work: Workspace) -> None:
    for band in range(len(work.band_splits)):
        for side in range(2):
            split, candidate = work.splits[work.n_nodes[0] - 2 + side], work.band_splits[band, side]
            if candidate[GAIN] > split[GAIN]:
                for field in range(len(split)):
                    split[field] = candidate[field]


@inlined
def _split_leaf(layout: HistogramLayout, work: Workspace, limits: Limits, parent: int) -> None:
    fields, total, split, child = work.nodes[parent], work.totals[parent], work.splits[parent], work.n_nodes[0]
    column, start, stop, depth = int(split[SPLIT_COLUMN]), fields[START], fields[STOP], fields[DEPTH] + 1
    fields[CHILD], fields[COLUMN], fields[LAST_LEFT_BIN], split[GAIN] = child, column, split[BIN], 0.0
    middle = start + partition(work.rows[start:stop], layout.bins[column], fields[LAST_LEFT_BIN], work.spare)
    _add_leaf(work, limits, start, middle, depth, split[GRADIENT], split[CURVATURE])
    _add_leaf(work, limits, middle, stop, depth, total[GRADIENT] - split[GRADIENT], total[CURVATURE] - split[CURVATURE])
    summed = _smaller_sibling(work)
    work.nodes[summed, SLOT], work.nodes[summed ^ 1, SLOT] = child // 2, fields[SLOT]
