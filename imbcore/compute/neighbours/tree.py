"""A k-d tree whose leaves are whole blocks: it puts nearby references first, and rules out distant ones."""

import numpy as np

from imbcore.arrays import Array
from imbcore.compute.compiled import inlined, lean
from imbcore.compute.neighbours.layout import BLOCK, Distance, Points, Tree
from imbcore.compute.neighbours.rules import filled

SAMPLE = 24
"""The rows by which a node's widest column is judged."""


def build_tree(references: Points, distance: Distance, leaf_blocks: int) -> Tree:
    count = len(references.lines)
    n_blocks = -(-count // BLOCK)
    n_nodes = 2 << ((n_blocks - 1) // leaf_blocks).bit_length()
    blocks, columns = np.zeros((n_nodes, 2), np.intp), np.zeros(n_nodes, np.intp)
    tree = Tree(np.arange(count), blocks, leaf_blocks, columns, np.empty((n_nodes, 4)), np.zeros(n_nodes, np.intp))
    blocks[1, 1] = n_blocks
    if n_blocks > leaf_blocks:
        _split_nodes(tree, references, distance, np.empty(count), np.empty(len(distance.centre)))
    return tree


def home_leaves(tree: Tree, queries: Points, distance: Distance) -> Array:
    """The leaf in which each query would lie."""
    homes = np.ones(len(queries.lines), np.intp)
    if len(tree.columns) > 2:
        _descend(tree, queries, distance, homes)
    return homes


@inlined
def is_leaf(tree: Tree, node: int) -> bool:
    return bool(tree.blocks[node, 1] - tree.blocks[node, 0] <= tree.leaf_blocks)


@inlined
def nearer_child(tree: Tree, node: int, cells: Array, line: int, centre: Array) -> int:
    left = 2 * node
    value = filled(cells[line, tree.columns[left]], centre[tree.columns[left]])
    return left + int(value - tree.ranges[left, 1] > tree.ranges[left + 1, 0] - value)


@inlined
def squared_gap(value: float, low: float, high: float, factor: float) -> float:
    """What one column adds at least to the squared distance from a value to any in a range."""
    gap = max(low - value, value - high, 0.0)
    return (gap * factor) * (gap * factor) if factor else 1.0 * (gap > 0)


@lean
def _descend(tree: Tree, queries: Points, distance: Distance, homes: Array) -> None:
    for query in range(len(homes)):
        while not is_leaf(tree, homes[query]):
            homes[query] = nearer_child(tree, homes[query], queries.cells, queries.lines[query], distance.centre)


@lean
def _split_nodes(tree: Tree, references: Points, distance: Distance, keys: Array, widths: Array) -> None:
    cells, lines, order, centre = references.cells, references.lines, tree.order, distance.centre
    for node in range(1, len(tree.columns) // 2):
        if is_leaf(tree, node):
            continue
        first, last = tree.blocks[node, 0], tree.blocks[node, 1]
        middle = first + ((last - first - 1) // tree.leaf_blocks + 1) // 2 * tree.leaf_blocks
        start, stop = first * BLOCK, min(last * BLOCK, len(order))
        column = _widest_column(cells, lines, order, start, stop, distance, widths)
        for slot in range(start, stop):
            keys[slot] = filled(cells[lines[order[slot]], column], centre[column])
        _partition(keys, order, start, stop, middle * BLOCK)
        ancestor = node
        while ancestor > 1 and tree.columns[ancestor] != column:
            ancestor //= 2
        for child in range(2 * node, 2 * node + 2):
            tree.blocks[child, 0], tree.blocks[child, 1] = (middle, last) if child % 2 else (first, middle)
            low, high, earliest = np.inf, -np.inf, len(order)
            for slot in range(tree.blocks[child, 0] * BLOCK, min(tree.blocks[child, 1] * BLOCK, stop)):
                low, high, earliest = min(low, keys[slot]), max(high, keys[slot]), min(earliest, order[slot])
            tree.columns[child], tree.earliest[child] = column, earliest
            tree.ranges[child, 0], tree.ranges[child, 1] = low, high
            tree.ranges[child, 2] = tree.ranges[ancestor, 0] if ancestor > 1 else -np.inf
            tree.ranges[child, 3] = tree.ranges[ancestor, 1] if ancestor > 1 else np.inf


@inlined
def _widest_column(
    cells: Array, lines: Array, order: Array, start: int, stop: int, distance: Distance, widths: Array
) -> int:
    """Judged by the gaps between rows, not their squares: a column that is constant but for outliers splits badly."""
    for column in range(len(widths)):
        widths[column] = 0.0
    step = (stop - start - 1) // SAMPLE
    for slot in range(SAMPLE):
        one, other = lines[order[start + slot * step]], lines[order[start + (slot * 7 + 11) % SAMPLE * step]]
        for column in range(len(widths)):
            gap = abs(filled(cells[one, column] - cells[other, column], 0.0))
            widths[column] += gap * distance.factors[column] if distance.factors[column] else 1.0 * (gap > 0)
    widest = 0
    for column in range(len(widths)):
        if widths[column] > widths[widest]:
            widest = column
    return widest


@inlined
def _partition(keys: Array, order: Array, start: int, stop: int, cut: int) -> None:
    """Quickselect without branches. Equal keys go by position, so that duplicates lie in order."""
    state = 1
    while start < cut < stop:
        state = state * 48271 % 2147483647
        pivot, last = start + state % (stop - start), stop - 1
        key, position = keys[pivot], order[pivot]
        keys[pivot], order[pivot] = keys[last], order[last]
        edge = start
        for slot in range(start, last):
            slot_key, slot_position = keys[slot], order[slot]
            keys[slot], order[slot] = keys[edge], order[edge]
            keys[edge], order[edge] = slot_key, slot_position
            edge += (slot_key < key) | ((slot_key == key) & (slot_position < position))
        keys[last], order[last] = keys[edge], order[edge]
        keys[edge], order[edge] = key, position
        start, stop = (edge + 1, stop) if edge < cut else (start, edge)
