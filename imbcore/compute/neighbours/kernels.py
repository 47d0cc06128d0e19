"""Exact search in dense cells: float32 screens the candidates, and float64 settles the few that it lets through.

With q and r centred and scaled, the screen is |r|^2 - 2 q.r, lowered by a bound on its rounding error.
"""

import functools

import numpy as np

from imbcore.arrays import Array
from imbcore.compute.compiled import inlined, lean
from imbcore.compute.neighbours.layout import BLOCK, Answers, Distance, Points, Scratch, Tree
from imbcore.compute.neighbours.rules import cannot_improve, filled, offer, rounded
from imbcore.compute.neighbours.screen import TOGETHER, best_slot, screen
from imbcore.compute.neighbours.tree import is_leaf, nearer_child, squared_gap

STRIDE = 2**31 - 1
"""A prime by which to hop through a leaf's blocks. In sorted rows, each next block would beat all before it."""

summing = functools.partial(inlined, fastmath={"reassoc"})


@inlined
def _scaled_gap(value: float, other: float, centre: float, factor: float) -> float:
    """Kept apart from the sums, whose terms may be regrouped: a huge offset must cancel first."""
    return (filled(value, centre) - filled(other, centre)) * factor


@summing
def _sum_of_squares(cells: Array, line: int, others: Array, other: int, distance: Distance) -> float:
    total = 0.0
    for column in range(len(distance.factors)):
        gap = _scaled_gap(cells[line, column], others[other, column], distance.centre[column], distance.factors[column])
        total += gap * gap
    return total


@inlined
def _squared_distance(cells: Array, line: int, others: Array, other: int, distance: Distance) -> float:
    total = _sum_of_squares(cells, line, others, other, distance)
    for column in distance.categories:
        total += _scaled_gap(cells[line, column], others[other, column], distance.centre[column], 1.0) != 0
    return rounded(total)


@inlined
def _margin(distance: Distance) -> float:
    """A bound on the screen's rounding error, relative to the two points' squared norms."""
    return (2 * len(distance.factors) + 16) * 2.0**-24


@summing
def _place(cells: Array, line: int, distance: Distance, times: float, placed: Array, slot: int) -> float:
    """Write a point in float32. Returns its signed squared norm less the margin, or NaN if that would overflow."""
    norm = 0.0
    for column in range(len(distance.factors)):
        value = _scaled_gap(
            cells[line, column], distance.centre[column], distance.centre[column], distance.factors[column]
        )
        placed[slot, column] = value * times
        norm += value * value
    for column in distance.categories:
        placed[slot, column] = filled(cells[line, column], distance.centre[column])
    return norm * (distance.sign - _margin(distance)) if norm < 1e37 else np.nan


@lean
def fill_screens(references: Points, order: Array, distance: Distance, placed: Array, screens: Array) -> None:
    """Each block holds its references column by column, and then their norms."""
    width = len(distance.factors)
    for block in range(len(screens)):
        for slot in range(BLOCK):
            line = references.lines[order[min(block * BLOCK + slot, len(order) - 1)]]
            screens[block, width, slot] = _place(references.cells, line, distance, 1.0, placed, slot)
        for column in range(width):
            for slot in range(BLOCK):
                screens[block, column, slot] = placed[slot, column]


@inlined
def _limit(bound: float, shift: float, distance: Distance) -> float:
    return bound + abs(bound) * _margin(distance) - shift + 1e-30


@inlined
def _scan(
    node: int,
    count: int,
    batch: Array,
    queries: Points,
    references: Points,
    tree: Tree,
    screens: Array,
    distance: Distance,
    answers: Answers,
    scratch: Scratch,
) -> None:
    """Offer a leaf's references to the first `count` chosen queries."""
    chosen, limits, screened, masks = scratch.chosen, scratch.limits, scratch.screened, scratch.masks
    sign, n_blocks = distance.sign, tree.blocks[node, 1] - tree.blocks[node, 0]
    for turn in range(n_blocks):
        block, some_are_done = tree.blocks[node, 0] + turn * STRIDE % n_blocks, False
        filled_slots = ~(-2 << min(len(tree.order) - 1 - block * BLOCK, BLOCK - 1))
        for spare in range(count, count + TOGETHER):
            chosen[spare] = chosen[0]
        for first in range(0, count, TOGETHER):
            if not screen(screens, block, distance, scratch, first):
                continue
            for member in range(min(TOGETHER, count - first)):
                probe, mask = chosen[first + member], masks[member] & filled_slots
                query = batch[probe]
                while mask:
                    # Best first, so that the limit soon rules out the others.
                    slot = best_slot(screened, member, mask)
                    mask ^= 1 << slot
                    if screened[member, slot] > limits[probe]:
                        break
                    position = tree.order[block * BLOCK + slot]
                    if references.rows[position] == queries.rows[query] or cannot_improve(
                        answers, query, position, sign
                    ):
                        continue
                    line, other = queries.lines[query], references.lines[position]
                    square = sign * _squared_distance(queries.cells, line, references.cells, other, distance)
                    if square <= answers.bounds[query]:
                        offer(answers, query, position, square)
                        limits[probe] = _limit(answers.bounds[query], scratch.shifts[probe], distance)
                        some_are_done |= sign > 0 > answers.bounds[query]
                        if len(answers.reaches) and answers.reaches[position] < 0:
                            screens[block, len(distance.factors), slot] = np.inf  # No query need see it again.
        if some_are_done:
            before, count = count, 0
            for slot in range(before):
                chosen[count] = chosen[slot]
                count += answers.bounds[batch[chosen[slot]]] >= 0
            if not count:
                break


@inlined
def _narrow(
    node: int,
    depth: int,
    batch: Array,
    queries: Points,
    tree: Tree,
    distance: Distance,
    answers: Answers,
    scratch: Scratch,
) -> int:
    """Of the queries that are alive in a node's parent, keep those that may find something in the node."""
    column, ranges, count = tree.columns[node], tree.ranges, 0
    low, high, outer_low, outer_high = ranges[node, 0], ranges[node, 1], ranges[node, 2], ranges[node, 3]
    centre, factor, is_ranking = distance.centre[column], distance.factors[column], answers.found.shape[1] > 0
    for slot in range(scratch.n_alive[depth - 1]):
        probe = scratch.alive[depth - 1, slot]
        query = batch[probe]
        value = filled(queries.cells[queries.lines[query], column], centre)
        rise = squared_gap(value, low, high, factor) - squared_gap(value, outer_low, outer_high, factor)
        floor = scratch.floors[depth - 1, slot] + rise
        scratch.alive[depth, count], scratch.floors[depth, count] = probe, floor
        if not (is_ranking and cannot_improve(answers, query, tree.earliest[node], 1.0)):
            count += floor * (1 - 1e-9) <= answers.bounds[query]
    scratch.n_alive[depth] = count
    return count


@lean
def search(
    batch: Array,
    homes: Array,
    queries: Points,
    references: Points,
    tree: Tree,
    screens: Array,
    distance: Distance,
    answers: Answers,
    scratch: Scratch,
) -> None:
    """Answer a batch of nearby queries: each in its home leaf first, then all together down the tree."""
    for probe in range(len(batch)):
        shift = _place(
            queries.cells, queries.lines[batch[probe]], distance, -2.0 * distance.sign, scratch.probes, probe
        )
        scratch.shifts[probe], scratch.limits[probe] = shift, _limit(answers.bounds[batch[probe]], shift, distance)
        scratch.alive[0, probe], scratch.floors[0, probe] = probe, 0.0
    stack, guide = scratch.stack, queries.lines[batch[len(batch) // 2]]
    scratch.n_alive[0], stack[0, 0], stack[0, 1] = len(batch), 1, 0
    housed, height = 0, 1
    while height:
        count = 0
        if housed < len(batch):
            node = homes[housed]
            while housed < len(batch) and homes[housed] == node:
                scratch.chosen[count] = housed
                count, housed = count + 1, housed + 1
        else:
            height -= 1
            node, depth = stack[height, 0], stack[height, 1]
            if depth and not _narrow(node, depth, batch, queries, tree, distance, answers, scratch):
                continue
            if is_leaf(tree, node):
                for slot in range(scratch.n_alive[depth]):
                    scratch.chosen[count] = scratch.alive[depth, slot]
                    count += homes[scratch.alive[depth, slot]] != node
            else:
                nearer = nearer_child(tree, node, queries.cells, guide, distance.centre)
                stack[height, 0], stack[height + 1, 0] = nearer ^ 1, nearer
                stack[height, 1] = stack[height + 1, 1] = depth + 1
                height += 2
        if count:
            _scan(node, count, batch, queries, references, tree, screens, distance, answers, scratch)
