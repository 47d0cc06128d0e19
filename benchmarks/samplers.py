"""`fit_resample` against imbalanced-learn on large and on real tables, and its peak memory.

python -m benchmarks.samplers DATA [--part large|other|memory]... [--only SAMPLER]...
"""

import math
import resource
import sys
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.cases import CASES, IMBLEARN_SAMPLERS
from benchmarks.harness import in_own_process, parser_for, print_table
from benchmarks.race import Trial, geometric_mean, race
from benchmarks.tables import Generated, Real

AT_SCALE = ("smote", "borderline-smote", "tomek", "enn", "sds")


def speed_table(specs: list[str], trials: dict[str, Trial], least_cap: float) -> None:
    def rows() -> Iterator[list[object]]:
        grid = []
        for spec in specs:
            grid.append(results := race(CASES[spec], list(trials.values()), [sys.executable], least_cap))
            yield [f"`{spec}`", f"{results[1].ours * 1e3:,.1f}", *map(str, results), geometric_mean(results)]
        every = [result for results in grid for result in results]
        yield ["geometric mean", "", *map(geometric_mean, zip(*grid, strict=True)), geometric_mean(every)]

    print_table(["sampler", f"ms, {list(trials)[1]}", *trials, "geometric mean"], rows())


def peak_memory(spec: str, n_rows: int = 1_000_000, width: int = 30) -> list[object]:
    import imbcore

    warnings.simplefilter("ignore")
    rng = np.random.default_rng(0)
    # Made in place, so that making it sets no peak of its own.
    X, y = rng.standard_normal((n_rows, width)), (rng.random(n_rows) < 0.02).astype(np.intp)
    X[y == 1] += 3 / math.sqrt(width)
    sampler = imbcore.sampler(spec, random_state=0)
    sampler.fit_resample(X[:2000], y[:2000])
    started = time.perf_counter()
    made = sampler.fit_resample(X, y)
    seconds = time.perf_counter() - started
    tables = sum(array.nbytes for array in (X, y, *made))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return [f"`{spec}`", f"{tables / 1e6:,.0f}", f"{peak / 1e6:,.0f}", peak / tables, seconds]


def main() -> None:
    parts = ["large", "other", "memory"]
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds binary/")
    parser.add_argument("--part", action="append", choices=parts, help="all by default")
    parser.add_argument("--only", action="append", choices=IMBLEARN_SAMPLERS, metavar="SAMPLER")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    specs, parts = options.only or list(IMBLEARN_SAMPLERS), options.part or parts
    if "large" in parts:
        tables = {f"{width} columns": Generated(50_000, width, shares=(0.98, 0.02)) for width in (10, 30, 100)}
        speed_table(specs, {name: Trial(table, "numpy") for name, table in tables.items()}, least_cap=12)
    if "other" in parts:
        shares = {"20% minority": (0.8, 0.2), "five classes": (0.6, 0.25, 0.1, 0.03, 0.02)}
        trials = {name: Trial(Generated(20_000, 30, shares=shares[name]), "numpy") for name in shares}
        for name in ("telco-churn", "flare-F"):
            trials[name] = Trial(Real(options.data / "binary" / f"{name}.csv"), "pandas", is_encoding_free=True)
        speed_table(specs, trials, least_cap=3)
    if "memory" in parts:
        header = ["sampler", "input and output, MB", "peak, MB", "ratio", "seconds"]
        print_table(header, (in_own_process(peak_memory, spec) for spec in options.only or AT_SCALE))


if __name__ == "__main__":
    main()
