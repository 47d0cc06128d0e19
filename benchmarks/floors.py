"""How often a floor on recall or precision holds on new rows: `python -m benchmarks.floors`."""

import argparse
import warnings
from typing import Any

import numpy as np

import imbcore
from benchmarks.harness import print_table

FLOORS = {"min_recall": 0.8, "min_precision": 0.5}
DESIGNS = ("independent", "grouped", "time-ordered")


def rows(design: str, n_rows: int, rng: np.random.Generator) -> tuple[Any, Any, dict[str, Any]]:
    """Five normal columns, of which one is two deviations higher in the fifth of the rows that are positive.

    A group is 20 nearly equal rows. A day has 8, and each of the days in a row of five is shifted alike.
    """
    size = {"independent": 1, "grouped": 20, "time-ordered": 8}[design]
    units = np.arange(n_rows) // size
    y = rng.random(units[-1] + 1) < 0.2
    X = rng.normal(size=(len(y), 5))
    X[:, 0] += 2 * y
    if design == "time-ordered":
        X += rng.normal(0, 0.3, X.shape)[np.arange(len(y)) // 5]
    context = {"independent": {}, "grouped": {"groups": units}, "time-ordered": {"times": units}}[design]
    return X[units] + rng.normal(0, 0.05, (n_rows, 5)), y[units], context


def achieved(design: str, goal: str, learner: str, seed: int) -> float:
    rng = np.random.default_rng(seed)
    X, y, context = rows(design, 4000, rng)
    model = imbcore.Pipeline(learner=learner, random_state=seed, **{goal: FLOORS[goal]}).fit(X, y, **context)
    new, labels, _ = rows(design, 400_000 if design == "grouped" else 100_000, rng)
    step = 20 if design == "grouped" else 4
    return imbcore.metric(goal.removeprefix("min_")).compute(labels[::step], model.predict(new[::step]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fits", type=int, default=200)
    parser.add_argument("--learner", default="logistic")
    options = parser.parse_args()
    warnings.simplefilter("ignore", imbcore.Notice)

    def cell(design: str, goal: str) -> str:
        rates = np.array([achieved(design, goal, options.learner, seed) for seed in range(options.fits)])
        return f"{np.mean(rates >= FLOORS[goal]):.0%} (mean {rates.mean():.2f})"

    header = ["rows", *(f"{goal}={floor}" for goal, floor in FLOORS.items())]
    print_table(header, ([design, *(cell(design, goal) for goal in FLOORS)] for design in DESIGNS))


if __name__ == "__main__":
    main()
