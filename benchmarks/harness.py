"""Timing and reporting, shared by the benchmarks. It imports no imbcore, so that peers run without it."""

import argparse
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

CHILD = """
import importlib, pickle, sys
module, name, args = pickle.load(sys.stdin.buffer)
result = getattr(importlib.import_module(module), name)(*args)
with open(sys.argv[1], "wb") as file:
    pickle.dump(result, file)
"""
METER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def parser_for(description: str | None) -> argparse.ArgumentParser:
    """argparse, since a peer's interpreter need not have click."""
    return argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)


def add_peer_pythons(parser: argparse.ArgumentParser) -> None:
    explanation = "another interpreter in which to look for peers, such as those that need an older scikit-learn"
    parser.add_argument("--python", action="append", default=[], help=explanation)


def python_with(libraries: Sequence[str], pythons: Sequence[str]) -> str | None:
    """The first of these interpreters that has the libraries."""
    probe = f"import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, {libraries!r})))"
    return next((python for python in pythons if not subprocess.run([python, "-c", probe]).returncode), None)


def best_seconds(function: Callable[[], object], budget: float = 1.0, most: int = 200) -> float:
    """The shortest of the runs that fit in `budget` seconds, and at least one. Warm the function first."""
    times: list[float] = []
    while not times or (sum(times) < budget and len(times) < most):
        started = time.perf_counter()
        function()
        times.append(time.perf_counter() - started)
    return min(times)


def in_own_process(
    function: Callable[..., Any], *args: Any, python: str = sys.executable, timeout: float | None = None
) -> Any:
    """Call a module-level function in a new interpreter, where no other library's threads can slow it.

    Returns None if it takes longer than `timeout` seconds.
    """
    spec = sys.modules[function.__module__].__spec__
    assert spec is not None, "run benchmarks with python -m"
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "result")
        call = pickle.dumps((spec.name, function.__name__, args))
        try:
            subprocess.run(
                [python, "-c", CHILD, result], input=call, check=True, env=warm_environment(), timeout=timeout
            )
        except subprocess.TimeoutExpired:
            return None
        return pickle.loads(result.read_bytes())


def process_cost(command: Sequence[Any]) -> tuple[float, float]:
    """A whole process's seconds, and its peak memory in GB (as Linux counts it)."""
    # Started by a bare interpreter, since a child's peak begins at its parent's size.
    ran = subprocess.run(
        [sys.executable, "-c", METER, *command], env=warm_environment(), capture_output=True, check=True
    )
    seconds, kilobytes = map(float, ran.stdout.split())
    return seconds, kilobytes * 1024 / 1e9


def warm_environment() -> dict[str, str]:
    """Python may keep its bytecode, as it does for users."""
    return {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def load_csv(path: Path, target: str = "class") -> tuple[Any, Any]:
    """A clean comma-separated file, as a pandas frame that every peer can take, and its labels."""
    import pandas as pd

    frame = pd.read_csv(path, low_memory=False)
    return frame.drop(columns=target), frame[target].to_numpy()


def peer_encoder() -> Any:
    """What a scikit-learn user puts before a peer: imputation, standardisation and one-hot encoding."""
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    return make_column_transformer(
        (
            make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
            make_column_selector(dtype_include="number"),
        ),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, each row printed as soon as it is measured."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        print(
            "| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row) + " |",
            flush=True,
        )
    print()
