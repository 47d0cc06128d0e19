"""One thread pool for folds, ensemble members and kernels, which never runs more threads than the allowed cores."""

import contextlib
import functools
import itertools
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from typing import Any, Generic, TypeVar

import joblib

from imbcore.compute.libraries import scikit_learn_settings, single_threaded_blas, threads, warnings_kept_whole

Item = TypeVar("Item")
Result = TypeVar("Result")


class _Cores:
    """The idle cores of one outermost call, which the calls nested in it share."""

    def __init__(self, total: int) -> None:
        self.idle = total - 1
        self.lock = threading.Lock()
        self.is_interrupted = False

    def claim(self) -> bool:
        with self.lock:
            claimed = self.idle > 0
            self.idle -= claimed
            return claimed

    def give(self, count: int) -> None:
        with self.lock:
            self.idle += count


_allowed: ContextVar[int | None] = ContextVar("allowed", default=None)
_cores: ContextVar[_Cores | None] = ContextVar("cores", default=None)


@contextlib.contextmanager
def jobs(count: int | None) -> Iterator[None]:
    """Limit the cores that imbcore uses inside a `with` block. No result depends on their number.

    Parameters
    ----------
    count
        The most cores. None changes nothing, and -1 means all.

    Examples
    --------
    >>> with imbcore.jobs(1):
    ...     X2, y2 = imbcore.sampler("smote").fit_resample(X, y)
    """
    if count is not None and count < 1:
        count = max(1, _machine_cores() + 1 + count)
    token = _allowed.set(count or _allowed.get())
    try:
        yield
    finally:
        _allowed.reset(token)


def allowed_cores() -> int:
    # joblib sets this variable in its workers to their share of the machine.
    share = os.environ.get("OMP_NUM_THREADS", "")
    return _allowed.get() or (max(1, int(share)) if share.isdigit() else _machine_cores())


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`[function(item) for item in items]`, on whichever cores are idle. Calls may nest.

    BLAS and OpenMP run one thread each meanwhile, so results do not depend on the number of cores.

    Parameters
    ----------
    function
        It gains only while it is free of the GIL, as kernels and numpy are.
    items
        What to call it on.

    Examples
    --------
    >>> imbcore.parallel_map(abs, [-1, 2, -3])
    [1, 2, 3]
    """
    if cores := _cores.get():
        return _Batch(function, items, cores).run()
    with one_blas_thread() as cores, warnings_kept_whole():
        return _Batch(function, items, cores).run()


@contextlib.contextmanager
def idle_cores() -> Iterator[int]:
    """Lend the cores that are idle to a library that has threads of its own. It gives their number, with this one."""
    with one_blas_thread() as cores:
        lent, most = 0, 0 if _is_forked else allowed_cores() - 1  # OpenMP's threads do not survive a fork.
        while lent < most and cores.claim():
            lent += 1
        try:
            with threads("openmp", 1 + lent):
                yield 1 + lent
        finally:
            cores.give(lent)


@contextlib.contextmanager
def one_blas_thread() -> Iterator[_Cores]:
    """Keep BLAS and OpenMP to one thread, and so to one order of sums, as inside `parallel_map`.

    The calls of `parallel_map` in this block share the allowed cores, and need no set-up of their own.
    """
    if cores := _cores.get():
        yield cores
        return
    token = _cores.set(cores := _Cores(allowed_cores()))
    try:
        with single_threaded_blas, threads("openmp", 1):
            yield cores
    finally:
        _cores.reset(token)


def prefetched(items: Iterable[Item]) -> Iterator[Item]:
    """The same items, each made on another core while the caller works on the one before."""
    if allowed_cores() == 1:
        yield from items
        return
    remaining, context = iter(items), copy_context()

    def fetch() -> Future[list[Item]]:
        return _pool().submit(context.run, lambda: list(itertools.islice(remaining, 1)))

    coming = fetch()
    while ready := coming.result():
        coming = fetch()
        yield ready[0]


def spans(count: int, size: int) -> list[slice]:
    """Slices of at most `size` that cover `range(count)`: the usual items of `parallel_map`."""
    size = max(1, size)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def over_spans(work: Callable[[slice], Result], count: int, size: int) -> list[Result]:
    """`parallel_map` over `spans`, for work that calls no BLAS: a single span then needs no set-up at all."""
    return [work(slice(0, count))] if 0 < count <= size else parallel_map(work, spans(count, size))


class _Batch(Generic[Item, Result]):
    """The caller works through the items itself, and recruits a helper whenever a core is idle."""

    def __init__(self, function: Callable[[Item], Result], items: Iterable[Item], cores: _Cores) -> None:
        self.function, self.cores = function, cores
        self.waiting = deque(enumerate(items))
        self.results: list[Any] = [None] * len(self.waiting)
        self.helpers: list[Future[None]] = []

    def run(self) -> list[Result]:
        try:
            self._work()
            self._wait()
        except (KeyboardInterrupt, SystemExit):
            self.cores.is_interrupted = True  # Work that is nested in the helpers stops at its next item.
            raise
        return self.results

    def _wait(self) -> None:
        self.cores.give(1)  # While the caller waits, work nested in its helpers may use its core.
        try:
            for helper in self.helpers:
                helper.result()
        finally:
            self.cores.give(-1)

    def _work(self) -> None:
        while True:
            try:
                index, item = self.waiting.popleft()
            except IndexError:
                return
            try:
                if self.cores.is_interrupted:
                    raise KeyboardInterrupt
                if self.waiting and _allowed.get() != 1 and self.cores.claim():
                    self.helpers.append(_pool().submit(copy_context().run, self._help, scikit_learn_settings()))
                self.results[index] = self.function(item)
            except BaseException:
                self.waiting.clear()
                raise

    def _help(self, settings: contextlib.AbstractContextManager[None]) -> None:
        try:
            with threads("openmp", 1), settings:
                self._work()
        finally:
            self.cores.give(1)


@functools.cache
def _machine_cores() -> int:
    return int(joblib.cpu_count())


@functools.cache
def _pool() -> ThreadPoolExecutor:
    # Threads start on demand, and _Cores bounds how many run; the others wait for nested work.
    return ThreadPoolExecutor(max_workers=4096, thread_name_prefix="imbcore")


def _after_fork() -> None:
    """The child has none of the parent's threads, nor any that would release a lock."""
    global _is_forked
    _is_forked, single_threaded_blas.lock = True, threading.Lock()
    _pool.cache_clear()


_is_forked = False
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
