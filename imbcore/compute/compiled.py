"""The one way in which hot loops are compiled."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from imbcore.compute.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile a function with numba: cached on disk, and free of the GIL so that `parallel_map` can use every core.

    Parameters
    ----------
    **options
        More options for `numba.njit`, such as `fastmath=True`.

    Examples
    --------
    >>> import math
    >>> hypotenuse = imbcore.kernel()(lambda a, b: math.sqrt(a * a + b * b))
    >>> hypotenuse(3.0, 4.0)
    5.0
    """

    def compile_lazily(function: Function) -> Function:
        dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
        with contextlib.suppress(RuntimeError):  # With no folder to write to, each process compiles for itself.
            dispatcher._cache = KernelCache(function)
        return cast("Function", dispatcher)

    return compile_lazily


def lean(function: Function) -> Function:
    """A kernel that allocates nothing. Without numba's runtime it counts no references, on which threads contend."""
    return kernel(_nrt=False, no_cfunc_wrapper=True)(function)


def inlined(function: Function, fastmath: bool | set[str] = False) -> Function:
    """A lean kernel that only other kernels call, and that becomes part of them."""
    options = {"_nrt": False, "no_cfunc_wrapper": True, "no_cpython_wrapper": True, "forceinline": True}
    return kernel(fastmath=fastmath, **options)(function)
