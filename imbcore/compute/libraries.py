"""The state that other libraries keep for the process or for each thread, and that a thread pool must look after."""

import contextlib
import functools
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

from threadpoolctl import ThreadpoolController

from imbcore.errors import collected_notices, issue_again

MEMORY_MAP = Path("/proc/self/maps")
WARNING_STATE = ("filters", "showwarning", "_showwarnmsg_impl")


class _BlasLimit:
    """BLAS's thread count is global, so the first caller in lowers it and the last one out restores it."""

    def __init__(self) -> None:
        self.lock, self.callers, self.undo = threading.Lock(), 0, contextlib.ExitStack()

    def __enter__(self) -> None:
        with self.lock:
            if not self.callers:
                self.undo.enter_context(threads("blas", 1))
            self.callers += 1

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.callers -= 1
            if not self.callers:
                self.undo.close()


single_threaded_blas = _BlasLimit()


@contextlib.contextmanager
def threads(api: str, limit: int) -> Iterator[None]:
    """threadpoolctl's own `limit` first describes each library, which takes longer than a small job."""
    before = [(library, library.num_threads) for library in _libraries(len(sys.modules)) if library.user_api == api]
    for library, _ in before:
        library.set_num_threads(limit)
    try:
        yield
    finally:
        for library, count in before:
            library.set_num_threads(count)


@functools.lru_cache(maxsize=1)
def _libraries(_imported_modules: int) -> Any:
    """Finding the loaded libraries takes milliseconds, so look again only after an import."""
    return _Controller().lib_controllers


class _Controller(ThreadpoolController):  # type: ignore[misc]
    def _find_libraries_with_dl_iterate_phdr(self) -> None:
        """Its own way calls Python while it holds the loader's lock, and so deadlocks with a thread that imports."""
        if not MEMORY_MAP.exists():
            super()._find_libraries_with_dl_iterate_phdr()
            return
        mapped = (line.split(maxsplit=5)[-1] for line in MEMORY_MAP.read_bytes().splitlines() if b".so" in line)
        for path in filter(os.path.exists, dict.fromkeys(map(os.fsdecode, mapped))):
            self._make_controller_from_path(path)


def scikit_learn_settings() -> contextlib.AbstractContextManager[None]:
    """This thread's configuration, for another. scikit-learn keeps one for each."""
    config = sys.modules.get("sklearn._config")
    if config is None or (settings := config.get_config()) == config._global_config:
        return contextlib.nullcontext()
    return cast("contextlib.AbstractContextManager[None]", config.config_context(**settings))


@contextlib.contextmanager
def warnings_kept_whole() -> Iterator[None]:
    """Libraries use `warnings.catch_warnings`, which is not made for threads: it can leave all warnings ignored.

    So notices wait until the threads are done, and the filters are put back as they were.
    """
    state = {name: vars(warnings)[name] for name in WARNING_STATE if name in vars(warnings)}
    filters = list(warnings.filters)
    try:
        with collected_notices() as messages:
            yield
    finally:
        if warnings.filters != filters or any(vars(warnings)[name] is not state[name] for name in state):
            vars(warnings).update(state)
            warnings.resetwarnings()
            state["filters"].extend(filters)
        issue_again(messages)
