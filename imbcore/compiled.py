"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """`numba.njit`, cached on disk and free of the GIL, so that `parallel_map` can run it on every core."""
    return cast("Callable[[Function], Function]", numba.njit(cache=True, nogil=True, error_model="numpy", **options))


def lean(function: Function) -> Function:
    """A kernel that allocates nothing. Without numba's runtime it counts no references, on which threads contend."""
    return kernel(_nrt=False, no_cfunc_wrapper=True)(function)


def inlined(function: Function, fastmath: bool | set[str] = False) -> Function:
    """A lean kernel that only other kernels call, and that becomes part of them."""
    options = {"_nrt": False, "no_cfunc_wrapper": True, "no_cpython_wrapper": True, "forceinline": True}
    return kernel(fastmath=fastmath, **options)(function)
