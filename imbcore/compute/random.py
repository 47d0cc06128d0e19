"""The one random generator for kernels: SplitMix64.

Its state is a 64-bit counter, and a draw is a function of that alone. So draws can be made in any order and on any
core, and a loop of them vectorises. Seed the counter from the `rng` that a component is given.
"""

from typing import Any

import numpy as np

from imbcore.compute.compiled import inlined

STRIDE = np.uint64(0x9E3779B97F4A7C15)
"""What to add to the counter between two draws."""


@inlined
def random_bits(counter: Any) -> Any:
    """The 64 random bits that belong to an unsigned counter."""
    bits = (counter ^ (counter >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def uniform(counter: Any) -> float:
    """The number from 0 up to 1 that belongs to an unsigned counter."""
    return np.float64(random_bits(counter) >> np.uint64(11)) * 2.0**-53


@inlined
def below(bits: Any, bound: Any) -> Any:
    """An unsigned number under `bound`, which is at most 2**32, from the upper half of `random_bits`."""
    return (bits >> np.uint64(32)) * np.uint64(bound) >> np.uint64(32)
