"""Memory: aligned arrays, and a quick refusal of work that cannot fit."""

import functools
import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from imbcore.arrays import Array
from imbcore.errors import ImbcoreError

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
            f"{what} would take {n_bytes / 1e9:,.1f} GB of memory, and the limit is {total / 1e9:,.1f} GB. {remedy}"
        )


@functools.cache
def _total_memory() -> int:
    import psutil

    limits = [int(psutil.virtual_memory().total), *cgroup_limits(Path("/"))]
    if hasattr(psutil, "RLIMIT_AS"):
        limits += [psutil.Process().rlimit(resource)[0] for resource in (psutil.RLIMIT_AS, psutil.RLIMIT_DATA)]
    return min(limit for limit in limits if limit > 0)


def cgroup_limits(root: Path) -> Iterator[int]:
    """The memory limits of this process's control groups and of all above them, in either version of cgroups."""
    memberships = root / "proc/self/cgroup"
    for line in memberships.read_text().splitlines() if memberships.exists() else ():
        _, controllers, group = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        # In a container the upper folders are hidden, and its own group is mounted in the place of the root.
        for folder in (relative := Path(group.lstrip("/")), *relative.parents):
            file = root / "sys/fs/cgroup" / controllers / folder / name
            if os.access(file, os.R_OK) and (limit := file.read_text().strip()).isdigit():
                yield int(limit)
