"""The innermost loop: four queries against one block, in float32 and wholly in vector registers."""

import numpy as np

from imbcore.arrays import Array
from imbcore.compute.compiled import inlined
from imbcore.compute.lanes import LANES, filled, if_equal, if_set, larger, load, lowest_bit, not_above, peak, store
from imbcore.compute.neighbours.layout import BLOCK, Distance, Scratch

TOGETHER = 4


@inlined
def screen(screens: Array, block: int, distance: Distance, scratch: Scratch, first: int) -> bool:
    """For member m and query q = chosen[first + m], with `panel = screens[block]`:

        screened[m] = panel[-1] + probes[q, numeric] @ panel[numeric] + sign * (categories that differ)
        masks[m] = the bits of the slots at which screened[m] is not above limits[q]

    Returns whether any bit is set.
    """
    chosen, probes, limits, screened = scratch.chosen, scratch.probes, scratch.limits, scratch.screened
    at = np.uintp(first)  # Unsigned indices spare numba its test for negative ones.
    p, q = np.uintp(chosen[at]), np.uintp(chosen[at + np.uintp(1)])
    r, s = np.uintp(chosen[at + np.uintp(2)]), np.uintp(chosen[at + np.uintp(3)])
    width, mask_a, mask_b, mask_c, mask_d = probes.shape[1], 0, 0, 0, 0
    for lane in range(0, BLOCK, LANES):
        panel = block * (width + 1) * BLOCK + lane
        a = b = c = d = load(screens, panel + width * BLOCK)
        for column in distance.numeric:
            line, at = load(screens, panel + column * BLOCK), np.uintp(column)
            a, b = a + line * probes[p, at], b + line * probes[q, at]
            c, d = c + line * probes[r, at], d + line * probes[s, at]
        for column in distance.categories:
            line, at = load(screens, panel + column * BLOCK), np.uintp(column)
            a, b = (
                if_equal(line, probes[p, at], a, a + distance.sign),
                if_equal(line, probes[q, at], b, b + distance.sign),
            )
            c, d = (
                if_equal(line, probes[r, at], c, c + distance.sign),
                if_equal(line, probes[s, at], d, d + distance.sign),
            )
        mask_a, mask_b = mask_a | not_above(a, limits[p]) << lane, mask_b | not_above(b, limits[q]) << lane
        mask_c, mask_d = mask_c | not_above(c, limits[r]) << lane, mask_d | not_above(d, limits[s]) << lane
        store(screened, lane, a)
        store(screened, BLOCK + lane, b)
        store(screened, 2 * BLOCK + lane, c)
        store(screened, 3 * BLOCK + lane, d)
    scratch.masks[0], scratch.masks[1], scratch.masks[2], scratch.masks[3] = mask_a, mask_b, mask_c, mask_d
    return (mask_a | mask_b | mask_c | mask_d) != 0


@inlined
def best_slot(screened: Array, member: int, mask: int) -> int:
    """Of the slots in a mask, which must not be empty, one whose value in `screened[member]` is the least or NaN."""
    negated = nothing = filled(screened, -np.inf)
    for lane in range(0, BLOCK, LANES):
        negated = larger(if_set(mask >> lane, load(screened, member * BLOCK + lane) * -1, nothing), negated)
    least, slots = -peak(negated, nothing)[0], 0
    for lane in range(0, BLOCK, LANES):
        slots |= not_above(load(screened, member * BLOCK + lane), least) << lane
    slot: int = lowest_bit(mask & slots)
    return slot
