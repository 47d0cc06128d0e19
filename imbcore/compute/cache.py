"""Where compiled kernels are kept between runs."""

import contextlib
import functools
import hashlib
import sys
from pathlib import Path
from typing import Any

from numba.core import caching


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """numba's cache, which alone would notice a change only to the kernel's own file, and not to those it calls."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp(), *map(_fingerprint, sorted(_packages_behind(function)))
        self._cache_file = caching.IndexDataCacheFile(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(signature, target_context)
        except Exception:  # A damaged file can fail in any way. The kernel is compiled anew.
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):  # A full disk costs the next run time, and this one nothing.
            super().save_overload(signature, compiled)


def _packages_behind(function: Any) -> set[str]:
    """The packages whose code can become part of a kernel: its own, this one, and those of the kernels it imports."""
    imported = [value.py_func for value in function.__globals__.values() if hasattr(value, "py_func")]
    return {__package__, *(kernel.__globals__.get("__package__") or "" for kernel in (function, *imported))} - {""}


@functools.cache
def _fingerprint(package: str) -> str:
    digest = hashlib.sha256()
    for folder in sys.modules[package].__path__:
        for file in sorted(Path(folder).glob("*.py")):
            digest.update(file.read_bytes())
    return digest.hexdigest()
