"""Memory: aligned arrays, and a quick refusal of work that cannot fit."""

import functools
import math
from pathlib import Path
from typing import Any

import numpy as np

from imbcore.arrays import Array
from imbcore.errors import ImbcoreError

CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
NEVER_REFUSED = 1 << 27


def aligned(shape: int | tuple[int, ...], dtype: Any) -> Array:
    """An empty array on cache lines of its own, so that no vector straddles two and no other thread shares one."""
    size = math.prod(shape) if isinstance(shape, tuple) else shape
    spare = np.empty(size + 32, dtype)
    start = -spare.ctypes.data % 64 // spare.itemsize
    return spare[start : start + size].reshape(shape)


def require_memory(n_bytes: float, what: str, remedy: str) -> None:
    """Refuse `what`, and name the `remedy`, before the system would kill the process for taking `n_bytes`."""
    if n_bytes > NEVER_REFUSED and n_bytes > (total := _total_memory()):
        raise ImbcoreError(
            f"{what} would take {n_bytes / 1e9:,.1f} GB of memory, and this machine has {total / 1e9:,.1f} GB. {remedy}"
        )


@functools.cache
def _total_memory() -> int:
    import psutil

    total = int(psutil.virtual_memory().total)
    limit = CONTAINER_LIMIT.read_text().strip() if CONTAINER_LIMIT.exists() else ""
    return min(total, int(limit)) if limit.isdigit() else total
