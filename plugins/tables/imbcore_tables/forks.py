"""polars hangs in a process that was forked after it ran, as gunicorn's workers are. A fresh process stands in."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

from imbcore import notice
from imbcore.data import Table, as_table
from imbcore.errors import collected_notices


class StandIn:
    """A Python process of this one's own, started on first use. It ends when this one does."""

    def __init__(self) -> None:
        self.is_needed = False
        self.process: subprocess.Popen[bytes] | None = None
        self.lock = threading.Lock()

    def after_fork(self) -> None:
        self.is_needed, self.process, self.lock = "polars" in sys.modules, None, threading.Lock()

    def call(self, function: Callable[..., Any], table: Table, *arguments: Any) -> Any:
        """`function(table, *arguments)`, with its notices and errors."""
        request = pickle.dumps((function, _Portable(table), arguments))
        with self.lock:
            process, self.process = self.process or _started(), None  # One that is interrupted is not asked again.
            assert process.stdin
            assert process.stdout
            process.stdin.write(request)
            process.stdin.flush()
            result, error, messages = pickle.load(process.stdout)
            self.process = process
        for message in messages:
            notice(message)
        if error:
            raise error
        return result


class _Portable:
    """Pickles as the table, without running polars."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def __reduce__(self) -> tuple[Any, ...]:
        if (frame := getattr(self.table, "frame", None)) is not None:
            return _polars_table, ([(column.name, column.to_list(), column.dtype) for column in frame],)
        return as_table, (self.table.native,)


def _polars_table(columns: list[tuple[str, list[Any], Any]]) -> Table:
    import polars as pl

    return as_table(pl.DataFrame([pl.Series(*column) for column in columns]))


def _started() -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-c", f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as it; it.serve()"]
    return subprocess.Popen([*command, *sys.path], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def serve() -> None:
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, table, arguments = pickle.load(sys.stdin.buffer)
        result = error = None
        with collected_notices() as messages:
            try:
                result = function(table, *arguments)
            except Exception as raised:
                error = raised
        pickle.dump((result, error, messages), sys.stdout.buffer)
        sys.stdout.buffer.flush()


stand_in = StandIn()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=stand_in.after_fork)
