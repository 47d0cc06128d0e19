"""Arrays: the names that signatures use for them."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Any
"""A two-dimensional numpy array, or a CSR array where the user's table is sparse."""
Rng: TypeAlias = np.random.Generator
LARGEST_EXACT = 2**53
"""Floats hold every integer up to this one."""
