"""The time and memory of `sds` as the rows grow, beside `euclidean`.

python -m benchmarks.sds_scaling DATA [--parts bank million first-run]
"""

import os
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import imbcore
from benchmarks.harness import best_seconds, in_own_process, parser_for, print_table

BANK_ROWS = (500, 2_000, 8_000, 32_950)
"""The last is the size of a training fold, of five."""
WIDTH = 30


def bank(folder: Path, n_rows: int) -> tuple[Any, Any]:
    frame = pd.read_csv(folder / "raw" / "bank-additional-full.csv", sep=";").sample(n_rows, random_state=0)
    return frame.drop(columns="y"), frame["y"].to_numpy()


def synthetic(kind: str, n_rows: int) -> tuple[Any, Any]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, WIDTH)) if kind == "continuous" else rng.integers(5, size=(n_rows, WIDTH))
    return X, np.arange(n_rows) % 20 == 0


def time_draws(spec: str, folder: Path) -> list[tuple[int, float]]:
    """The removals and seconds of one draw, as an ensemble makes it: from rows that are already typed."""
    sampler, rng, results = imbcore.sampler(spec), np.random.default_rng(0), []
    for n_rows in BANK_ROWS:
        data = imbcore.Dataset(*bank(folder, n_rows))
        n_removed = n_rows - len(sampler.resample(data, rng))
        results.append((n_removed, best_seconds(lambda data=data: sampler.resample(data, rng), budget=0.3)))
    return results


def bank_rows(folder: Path) -> Iterator[list[object]]:
    timings = [in_own_process(time_draws, spec, folder) for spec in ("sds", "euclidean")]
    for n_rows, (n_removed, swarm), (_, full) in zip(BANK_ROWS, *timings, strict=True):
        yield [f"{n_rows:,}", f"{n_removed:,}", swarm * 1e3, swarm / n_removed * 1e6, f"{full * 1e3:.1f}", full / swarm]


def time_million(spec: str, kind: str) -> list[object]:
    sampler, seconds = imbcore.sampler(spec, random_state=0), []
    sampler.fit_resample(*synthetic(kind, 1000))
    for n_rows in (10**5, 10**6):
        X, y = synthetic(kind, n_rows)
        seconds.append(best_seconds(lambda X=X, y=y: sampler.fit_resample(X, y), budget=4, most=3))
    sampler.set_params(n_iterations=1)  # Quicker, and the memory is the same.
    tracemalloc.start()
    kept, _ = sampler.fit_resample(X, y)
    peak = X.nbytes + tracemalloc.get_traced_memory()[1]
    return [f"`{spec}`", kind, *seconds, seconds[1] / seconds[0], peak / (X.nbytes + kept.nbytes)]


def time_first_run(folder: Path) -> float:
    sampler, (X, y) = imbcore.sampler("sds"), bank(folder, BANK_ROWS[1])
    started = time.perf_counter()
    sampler.fit_resample(X, y)
    return time.perf_counter() - started


def main() -> None:
    parts = ["bank", "million", "first-run"]
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds raw/bank-additional-full.csv")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    if "bank" in options.parts:
        header = ["rows", "removals", "`sds`, ms", "µs a removal", "`euclidean`, ms", "ratio"]
        print_table(header, bank_rows(options.data))
    if "million" in options.parts:
        header = ["sampler", "30 columns", "100,000 rows, s", "1,000,000 rows, s", "ratio", "peak / (input + output)"]
        cases = [
            ("sds", "continuous"),
            ("sds", "discrete"),
            *((f"sds:threshold={t}", "continuous") for t in (0.1, 0.0)),
        ]
        print_table(header, (in_own_process(time_million, *case) for case in cases))
    if "first-run" in options.parts:
        with tempfile.TemporaryDirectory() as cache:
            os.environ["NUMBA_CACHE_DIR"] = cache
            cold, cached = (in_own_process(time_first_run, options.data) for _ in range(2))
        print(f"A process's first call takes {cold:.2f} s when it must compile, and {cached:.2f} s afterwards.")


if __name__ == "__main__":
    main()
