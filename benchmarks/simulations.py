"""How often intervals cover the truth, and how often monitoring and the weak-segment line raise a false alarm.

    python -m benchmarks.simulations [--part intervals|alarms] [--runs N]

An interval's truth is the metric, on 100,000 new rows, of the same method trained on all of the table.
"""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import special

import imbcore
from benchmarks.harness import parser_for, print_table
from imbcore_monitor import monitor

METRICS = ["roc-auc", "average-precision", "f1", "recall", "balanced-accuracy"]
SLOPES = np.array([0.9, -0.7, 0.6, 0.5, 0.4, 0, 0, 0])
ROWS_PER_GROUP, ROWS_PER_DAY = 8, 20


def table(rng: Any, n_rows: int, kind: str = "independent") -> tuple[Any, Any, dict[str, Any]]:
    """Rows of a group, or of a day, share half of their features' variance and some unseen risk."""
    X, risk, context = rng.normal(size=(n_rows, len(SLOPES))), 0, {}
    if kind != "independent":
        owners = np.arange(n_rows) // (ROWS_PER_GROUP if kind == "grouped" else ROWS_PER_DAY)
        X = (X + rng.normal(size=X.shape)[owners]) / np.sqrt(2)
        risk, context = rng.normal(size=n_rows)[owners], {"groups" if kind == "grouped" else "times": owners}
    return X, rng.random(n_rows) < special.expit(X @ SLOPES + risk - 3), context


def coverage(runs: int) -> Iterator[list[object]]:
    cases = [(600, "independent", "logistic"), (4000, "independent", "logistic"), (4000, "independent", "boosting")]
    for n_rows, kind, learner in [*cases, (4000, "grouped", "logistic"), (4000, "time-ordered", "logistic")]:
        X_new, y_new, _ = table(np.random.default_rng(1), 100_000, kind)

        def covers(
            rng: Any, n_rows: int = n_rows, kind: str = kind, learner: str = learner, new: Any = (X_new, y_new)
        ) -> Any:
            X, y, context = table(rng, n_rows, kind)
            spec = f"{learner}:class_weight=balanced" + ",max_iter=40,max_leaf_nodes=6" * (learner == "boosting")
            model = imbcore.Pipeline(learner=spec, calibrate=False, random_state=0)
            result = imbcore.evaluate(model, X, y, metrics=METRICS, **context)
            said = model.fit(X, y).predictions(new[0])
            truth = imbcore.Outcome.of(new[1], said.decisions, scores=said.scores)
            intervals = [result[name].interval for name in METRICS]
            return [
                low <= imbcore.metric(it).of(truth) <= high for it, (low, high) in zip(METRICS, intervals, strict=True)
            ]

        shares = np.mean(imbcore.parallel_map(covers, np.random.default_rng(0).spawn(runs)), axis=0)
        yield [f"{n_rows:,} {kind}", learner, *(f"{share:.1%}" for share in shares)]


def alarms(runs: int) -> Iterator[list[object]]:
    cases = [
        (1000, 200, "independent", "logistic"),
        (3000, 3000, "independent", "boosting"),
        (4000, 4000, "grouped", "logistic"),
    ]
    for n_rows, n_later, kind, learner in [*cases, (30_000, 100_000, "independent", "logistic")]:

        def raised(rng: Any, sizes: Any = (n_rows, n_later), kind: str = kind, learner: str = learner) -> Any:
            (X, y, context), (later, outcomes, _) = (table(rng, size, kind) for size in sizes)
            model = imbcore.Pipeline(learner=f"{learner}:class_weight=balanced", random_state=0)
            weak = imbcore.evaluate(model, X, y, 3, metrics="f1", **context).weak_segment
            found = monitor(model.fit(X, y, **context), later, outcomes)
            return bool(found.drifted or found.scores.has_moved), found.verdict != "ok", weak is not None

        count = runs // 4 if n_rows > 10_000 or learner == "boosting" else runs
        shares = np.mean(imbcore.parallel_map(raised, np.random.default_rng(0).spawn(count)), axis=0)
        yield [f"{n_rows:,} {kind}", f"{n_later:,}", learner, count, *(f"{share:.1%}" for share in shares)]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--part", action="append", choices=["intervals", "alarms"], help="both by default")
    parser.add_argument("--runs", type=int, default=400)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    if "intervals" in (options.part or ["intervals"]):
        print_table(["rows", "learner", *METRICS], coverage(options.runs))
    if "alarms" in (options.part or ["alarms"]):
        header = ["rows", "later rows", "learner", "runs", "monitor", "with outcomes", "weak segment"]
        print_table(header, alarms(options.runs))


if __name__ == "__main__":
    main()
