"""A node's values in one column, gathered and sorted.

A single-precision value travels as a *key*, an integer in the same order, and a *pair* is a key with a row number in
its lower half. Zeros are never made pairs: they are what is left of a node, so one-hot and sparse columns sort quickly.
"""

import numpy as np

from imbcore import Array
from imbcore.compute import inlined
from imbcore.compute.lanes import LANES, count_bits, load, not_above

ROW = 0xFFFFFFFF
MAGNITUDE = 0x7FFFFFFF
SHORT_RUN = 4 * LANES
"""Up to this many pairs, comparing all with all beats a radix sort."""


@inlined
def key_of(bits: int) -> int:
    """It is its own inverse."""
    return bits ^ ((bits >> 31) & MAGNITUDE)


@inlined
def value_of(key: int) -> float:
    return np.float64(np.int32(key_of(key)).view(np.float32))


@inlined
def dense_pairs(column: Array, rows: Array, pairs: Array) -> int:
    count = 0
    for row in rows:
        bits = column[np.uint64(row)]
        pairs[np.uint64(count)] = key_of(bits) << 32 | row
        count += (bits & MAGNITUDE) != 0
    return count


@inlined
def sparse_pairs(
    bits: Array, indices: Array, starts: Array, rows: Array, pairs: Array, used: Array, begins: Array, ends: Array
) -> int:
    """Lay out the rows' pairs by column, from `begins` to `ends`. Returns the number of `used` columns."""
    n_used = 0
    for row in rows:
        for entry in range(starts[row], starts[row + 1]):
            if ends[indices[entry]] == 0:
                used[n_used] = indices[entry]
                n_used += 1
            ends[indices[entry]] += 1
    filled = 0
    for column in used[:n_used]:
        begins[column] = filled
        filled += ends[column]
        ends[column] = begins[column]
    for row in rows:
        for entry in range(starts[row], starts[row + 1]):
            pairs[ends[indices[entry]]] = key_of(bits[entry]) << 32 | row
            ends[indices[entry]] += 1
    return n_used


@inlined
def sort(pairs: Array, spare: Array, counts: Array, values: Array) -> None:
    count, varying = len(pairs), 0
    for pair in pairs:
        varying |= pair ^ pairs[0]
    if not varying >> 32:
        return
    if count <= SHORT_RUN:
        _by_rank(pairs, spare, counts[0], values)
    elif _by_radix(pairs, spare[:count], counts, varying) % 2 == 0:
        return
    for place in range(count):
        pairs[place] = spare[place]


@inlined
def _by_rank(pairs: Array, ordered: Array, ties: Array, values: Array) -> None:
    """Each pair's place is the number of values up to its own, less the equal ones that are placed already."""
    count = len(pairs)
    for place in range(count):
        values[place], ties[place + 1] = value_of(pairs[place] >> 32), 0
    for place in range(count, count + -count % LANES):
        values[place] = np.inf
    for place in range(count):
        rank = 0
        for first in range(0, count, LANES):
            rank += count_bits(not_above(load(values, first), values[place]))
        ties[np.uint64(rank)] += 1
        ordered[np.uint64(rank - ties[np.uint64(rank)])] = pairs[place]


@inlined
def _by_radix(pairs: Array, spare: Array, counts: Array, varying: int) -> int:
    """Returns the number of passes, each of which moves the pairs to the other array."""
    n_passes = 0
    for byte in range(4):
        for digit in range(256):
            counts[byte, digit] = 0
    for pair in pairs:
        for byte in range(4):
            counts[byte, _digit(pair, byte)] += 1
    for byte in range(4):
        if (varying >> (32 + 8 * byte)) & 255:
            places, filled = counts[byte], 0
            for digit in range(256):
                places[digit], filled = filled, filled + places[digit]
            for pair in pairs:
                at = _digit(pair, byte)
                spare[np.uint64(places[at])] = pair
                places[at] += 1
            pairs, spare, n_passes = spare, pairs, n_passes + 1
    return n_passes


@inlined
def _digit(pair: int, byte: int) -> np.uint64:
    return np.uint64((((pair >> 32) + 2**31) >> (8 * byte)) & 255)
