"""Arrays: the names that signatures use for them, their precision and their alignment."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Any
"""A two-dimensional numpy array, or a CSR array where the user's table is sparse."""
Rng: TypeAlias = np.random.Generator
LARGEST_EXACT = 2**53
"""Floats hold every integer up to this one."""


def aligned(shape: int | tuple[int, ...], dtype: Any) -> Array:
    """An empty array on cache lines of its own, so that no vector straddles two and no other thread shares one."""
    size = math.prod(shape) if isinstance(shape, tuple) else shape
    spare = np.empty(size + 32, dtype)
    start = -spare.ctypes.data % 64 // spare.itemsize
    return spare[start : start + size].reshape(shape)
