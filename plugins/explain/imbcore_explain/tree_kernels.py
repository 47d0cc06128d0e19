"""Exact Shapley values of trees against background rows, with several features to a player.

The players on the way to a leaf each get a bit. A row's *misses* are the bits of those at which it would turn off. A
mix of two rows reaches the leaf if it takes each player that the one misses from the other. So the leaf's values depend
only on the two sets of misses, and rows that have the same misses share them.
"""

import numpy as np

from imbcore import Array, kernel
from imbcore.compute import inlined

SHARED_BITS = 10
"""On a path of more players, rows seldom have the same misses."""
ONE = np.uint64(1)


@kernel()
def add_tree_values(
    own: Array,
    others: Array,
    starts: Array,
    children: Array,
    columns: Array,
    thresholds: Array,
    leaf_values: Array,
    players: Array,
    max_depth: int,
    values: Array,
) -> None:
    """Add to `values`, by output, player and row. `own` and `others` have a line per column."""
    n_rows, n_values, most_players = own.shape[1], leaf_values.shape[1], min(max_depth, 64) + 1
    misses, others_misses = (
        np.zeros((max_depth + 1, n_rows), np.uint64),
        np.zeros((max_depth + 1, others.shape[1]), np.uint64),
    )
    path, n_on_path = np.empty(most_players, np.intp), np.zeros(max_depth + 1, np.intp)
    waiting = np.empty((max_depth + 2, 3), np.intp)  # Each node, its parent and its depth.
    shares, slots = np.empty((most_players, (1 << SHARED_BITS) + n_rows)), np.empty(n_rows, np.uint32)
    filled_for, chances = np.full(1 << SHARED_BITS, -1), _chances(most_players) / others.shape[1]
    for tree in range(len(starts)):
        root, first_output = starts[tree], tree * n_values % len(values)
        waiting[0], n_waiting = (root, root, 0), 1
        while n_waiting:
            n_waiting -= 1
            node, parent, depth = waiting[n_waiting]
            if depth:
                column, bit = columns[parent], 0
                while bit < n_on_path[depth - 1] and path[bit] != players[column]:
                    bit += 1
                path[bit], n_on_path[depth] = players[column], max(n_on_path[depth - 1], bit + 1)
                is_left = node == root + children[parent]
                _add_misses(own[column], thresholds[parent], is_left, bit, misses[depth - 1], misses[depth])
                _add_misses(
                    others[column], thresholds[parent], is_left, bit, others_misses[depth - 1], others_misses[depth]
                )
            if children[node]:
                waiting[n_waiting] = root + children[node] + 1, node, depth + 1
                waiting[n_waiting + 1] = root + children[node], node, depth + 1
                n_waiting += 2
                continue
            n_players = n_on_path[depth]
            for row in range(n_rows):
                pattern = misses[depth, row]
                slots[row] = slot = int(np.intp(pattern)) if n_players <= SHARED_BITS else (1 << SHARED_BITS) + row
                if n_players > SHARED_BITS or filled_for[slot] != node:
                    _write_shares(pattern, others_misses[depth], n_players, chances, shares, slot)
                    if n_players <= SHARED_BITS:
                        filled_for[slot] = node
            for place in range(n_values):
                for bit in range(n_players if leaf_values[node, place] else 0):
                    of_player, by_slot, value = (
                        values[first_output + place, path[bit]],
                        shares[bit],
                        leaf_values[node, place],
                    )
                    for row in range(n_rows):
                        of_player[row] += value * by_slot[slots[row]]


@kernel()
def _chances(most: int) -> Array:
    """At [a, b]: the chance that a player comes after a given ones and before b others."""
    chances = np.empty((most, most))
    for after in range(most):
        chances[after, 0] = 1 / (after + 1)
        for before in range(1, most):
            chances[after, before] = chances[after, before - 1] * before / (after + before + 1)
    return chances


@inlined
def _add_misses(values: Array, threshold: float, is_left: bool, bit: int, before: Array, after: Array) -> None:
    for row in range(len(values)):
        after[row] = before[row] | (np.uint64((values[row] > threshold) == is_left) << np.uint64(bit))


@inlined
def _write_shares(
    misses: np.uint64, others_misses: Array, n_players: int, chances: Array, shares: Array, slot: int
) -> None:
    """Each player's share of the leaf's value, for a row with these misses."""
    for bit in range(n_players):
        shares[bit, slot] = 0.0
    n_barred, lost = _count_bits(misses), 0.0
    for needed in others_misses:
        if needed & misses:
            continue
        n_needed = _count_bits(needed)
        if n_barred:
            lost += chances[n_needed, n_barred - 1]
        for bit in range(n_players if n_needed else 0):
            shares[bit, slot] += chances[n_needed - 1, n_barred] * ((needed >> np.uint64(bit)) & ONE)
    for bit in range(n_players if lost else 0):
        shares[bit, slot] -= lost * ((misses >> np.uint64(bit)) & ONE)


@inlined
def _count_bits(bits: np.uint64) -> int:
    count = 0
    while bits:
        bits, count = bits & (bits - ONE), count + 1
    return count
