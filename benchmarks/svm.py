"""`svm` against scikit-learn's SVC (libsvm) and, if it is installed, scikit-learn-intelex.

python -m benchmarks.svm DATA [PART or PROBLEM]...
"""

import importlib.util
import os
import pkgutil
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.datasets import make_classification

from benchmarks.harness import best_seconds, in_own_process, load_csv, parser_for, peer_encoder, print_table

OURS, LIBSVM, INTELEX = "imbcore_svm.SVM", "sklearn.svm.SVC", "sklearnex.svm.SVC"


class Problem(NamedTuple):
    X: Any
    y: Any
    queries: Any
    params: dict[str, Any]

    @property
    def shape(self) -> str:
        return "{:,} x {:,}".format(*self.X.shape)


def split(X: Any, y: Any, rows: int, queries: int, **params: Any) -> Problem:
    order = np.random.default_rng(0).permutation(len(y))
    return Problem(X[order[:rows]], y[order[:rows]], X[order[-queries:]], params)


def encoded(data: Path, name: str) -> tuple[Any, Any]:
    frame, labels = load_csv(next(data.glob(f"*/{name}.csv*")))
    return np.ascontiguousarray(peer_encoder().fit_transform(frame)), np.unique(labels, return_inverse=True)[1]


def bank(data: Path, per_class: int = 3700, copies: int = 1, **params: Any) -> Problem:
    """A balanced draw, as one member of `svm-vote` gets it, and a fold's worth of rows to predict."""
    (X, y), rng = encoded(data, "bank-additional-full"), np.random.default_rng(0)
    rows = np.concatenate([rng.choice(np.flatnonzero(y == code), per_class, replace=False) for code in (0, 1)])
    rows = rng.permutation(np.repeat(rows, copies))
    return Problem(X[rows], y[rows], X[rng.choice(len(y), 8200, replace=False)], params)


def synthetic(rows: int, width: int, classes: int = 2, queries: int = 4000, **params: Any) -> Problem:
    informative = min(width, 10)
    X, y = make_classification(
        rows + queries, width, n_informative=informative, n_redundant=0, n_classes=classes, flip_y=0.1, random_state=0
    )
    return split(X, y, rows, queries, **params)


def words(rows: int, queries: int, width: int = 20_000) -> Problem:
    """Unit-length counts of 40 words a row, drawn by Zipf's law."""
    rng, total = np.random.default_rng(0), rows + queries
    columns = (width ** rng.random(40 * total)).astype(np.int32)
    X = sparse.csr_array(
        (np.ones(len(columns)), (np.arange(total, dtype=np.int32).repeat(40), columns)), (total, width)
    )
    X = sparse.csr_matrix(X / np.sqrt((X**2).sum(axis=1))[:, None])
    scores = X @ rng.normal(size=width)
    return split(X, (scores > np.median(scores)).astype(int), rows, queries, gamma=1.0)


LARGE: dict[str, Callable[[Path], Problem]] = {
    "bank": bank,
    "bank-unbalanced": lambda data: split(*encoded(data, "bank-additional-full"), 30_000, 8200),
    "mammography": lambda data: split(*encoded(data, "mammography"), 8000, 3000),
    "letter-Z": lambda data: split(*encoded(data, "letter-Z"), 16_000, 4000),
    "five-classes": lambda _: synthetic(8000, 20, classes=5),
    "twenty-classes": lambda _: synthetic(8000, 20, classes=20),
    "wide": lambda _: synthetic(7000, 400, queries=2000),
    "sparse": lambda _: words(7000, 2000),
    "linear": lambda data: bank(data, kernel="linear"),
    "large-C": lambda data: bank(data, C=100),
    "all-support": lambda _: synthetic(8000, 30, gamma=0.2, C=10),
    "two-columns": lambda _: synthetic(8000, 2),
    "two-columns-large-C": lambda _: synthetic(8000, 2, C=1000),
    "duplicates": lambda data: bank(data, per_class=925, copies=4),
}
EXACT: dict[str, Callable[[Path], Problem]] = {
    "bank": lambda data: bank(data, 1000),
    "C=1000": lambda data: bank(data, 1000, C=1000),
    "linear": lambda data: bank(data, 500, kernel="linear"),
    "duplicates": lambda data: bank(data, 500, copies=4),
    "two columns, C=100": lambda _: synthetic(2000, 2, C=100),
    "all support vectors": lambda _: synthetic(2000, 30, gamma=0.2, C=10),
}


def seconds(library: str, problems: list[Problem], budget: float) -> list[tuple[float, float]]:
    """The warm time to fit and to predict, for each problem."""
    times = []
    for X, y, queries, params in problems:
        model = pkgutil.resolve_name(library)(**params)
        # The peers only need loading. Ours may first have to compile for what the whole problem takes.
        warm = slice(None if library == OURS else 200)
        model.fit(X[warm], y[warm]).predict(queries[:10])
        fit = best_seconds(lambda: model.fit(X, y), budget)  # noqa: B023
        times.append((fit, best_seconds(lambda: model.predict(queries), budget / 2)))  # noqa: B023
    return times


def one_core_seconds(problem: Problem) -> tuple[float, float]:
    import imbcore

    with imbcore.jobs(1):
        return seconds(OURS, [problem], 1.0)[0]


def first_run_seconds(problem: Problem) -> list[float]:
    """What each kind of run adds to its own warm time, in one process that starts with nothing compiled."""
    import imbcore_svm.machines

    added = []
    for params in ({}, {"tol": 1e-6}, {"kernel": "linear"}):
        times = []
        for _ in range(2):
            started = time.perf_counter()
            imbcore_svm.SVM(**params).fit(problem.X, problem.y).predict(problem.queries)
            times.append(time.perf_counter() - started)
        added.append(times[0] - times[1])
    return added


def compare_speed(problems: dict[str, Problem], budget: float) -> None:
    peers = [LIBSVM, INTELEX] if importlib.util.find_spec("sklearnex") else [LIBSVM]
    ours, *theirs = (in_own_process(seconds, library, list(problems.values()), budget) for library in (OURS, *peers))

    def rows() -> Iterator[list[object]]:
        for index, (name, problem) in enumerate(problems.items()):
            row: list[object] = [name, problem.shape]
            for step in (0, 1):
                own = ours[index][step]
                row += [1000 * own, *(f"{peer[index][step] / own:.1f}" for peer in theirs)]
            yield row

    ratios = ["x SVC", "x intelex"][: len(peers)]
    print_table(["problem", "shape", "fit, ms", *ratios, "predict, ms", *ratios], rows())


def compare_exactness(data: Path) -> None:
    """The largest error in a decision value, against libsvm with tol=1e-8."""

    def row(name: str) -> list[object]:
        X, y, queries, params = problem = EXACT[name](data)
        tight, *others = (
            pkgutil.resolve_name(library)(tol=tol, **params).fit(X, y).decision_function(queries[:2000])
            for library, tol in ((LIBSVM, 1e-8), (OURS, 1e-3), (LIBSVM, 1e-3))
        )
        return [name, problem.shape, *(f"{np.abs(other - tight).max():.4f}" for other in others)]

    print_table(["problem", "shape", "error of svm", "error of SVC"], map(row, EXACT))


def small_problems() -> dict[str, Problem]:
    problems = {}
    for rows in (100, 300, 1000):
        problems[f"rbf, {rows}"] = synthetic(rows, 20, queries=rows)
        problems[f"linear, {rows}"] = synthetic(rows, 20, queries=rows, kernel="linear")
        problems[f"two columns, {rows}"] = synthetic(rows, 2, queries=rows)
        problems[f"five classes, {rows}"] = synthetic(rows, 20, classes=5, queries=rows)
        problems[f"twenty classes, {rows}"] = synthetic(rows, 20, classes=20, queries=rows)
    return problems


def main() -> None:
    parts = ["exact", "small", "one-core", "first-run", *LARGE]
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=parts, help=f"any of: {', '.join(parts)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    if "exact" in arguments.parts:
        compare_exactness(arguments.data)
    if "small" in arguments.parts:
        compare_speed(small_problems(), 0.1)
    if large := {name: make(arguments.data) for name, make in LARGE.items() if name in arguments.parts}:
        compare_speed(large, 0.6)
    if "one-core" in arguments.parts:
        print_table(
            ["bank on one core: fit, s", "predict, s"], [in_own_process(one_core_seconds, bank(arguments.data))]
        )
    if "first-run" in arguments.parts:
        with tempfile.TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
            added = in_own_process(first_run_seconds, synthetic(1000, 200))
        print_table(["compiling for float32, s", "then for float64", "then for the linear kernel"], [added])


if __name__ == "__main__":
    # Under its own name, so that the processes of the peers can unpickle a Problem.
    pkgutil.resolve_name("benchmarks.svm:main")()
