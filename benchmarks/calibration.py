"""Whether probabilities can be believed after resampling, on held-out rows of the binary sets.

python -m benchmarks.calibration DATA/binary
"""

import warnings
from pathlib import Path

import numpy as np

import imbcore
import imbcore_tables
from benchmarks.harness import parser_for, print_table

LEARNERS = ("logistic", "forest", "boosting", "svm")


def held_out(problem: imbcore_tables.Problem, sampler: str | None, learner: str) -> tuple[float, float]:
    """The mean probability over the true rate, and the Brier score."""
    model = imbcore.Pipeline(sampler=sampler, learner=learner, keep="all")
    outcome = imbcore.evaluate(model, problem.X, problem.y, cv=3, metrics="brier").outcome
    rate = np.mean(outcome.truth == outcome.positive)
    return outcome.probabilities[:, outcome.positive].mean() / rate, imbcore.metric("brier").of(outcome)


def rows_for(learner: str, problems: list[imbcore_tables.Problem]) -> list[list[object]]:
    plain, rows = np.array([held_out(problem, None, learner)[1] for problem in problems]), []
    for sampler in ("smote", "random-under"):
        rates, briers = np.array([held_out(problem, sampler, learner) for problem in problems]).T
        counts = (f"{np.sum(held)} of {len(problems)}" for held in (np.abs(rates - 1) <= 0.2, briers <= 1.1 * plain))
        spread, ratios = f"{rates.min():.2f} to {rates.max():.2f}", briers / plain
        rows.append(
            [learner, sampler, next(counts), spread, next(counts), float(np.median(ratios)), float(ratios.max())]
        )
    return rows


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    warnings.simplefilter("ignore")
    problems = [
        imbcore_tables.read_problem(imbcore_tables.TableFile(path), imbcore_tables.Roles())
        for path in sorted(folder.glob("*.csv"))
    ]
    problems = [it for it in problems if min(it.classes.values()) >= 100 and it.X.height <= 5200 and it.X.width <= 40]
    print("Sets:", ", ".join(problem.name for problem in problems), "\n")
    header = ["learner", "sampler", "rate within 20%", "mean probability over rate", "Brier within 10%"]
    print_table(
        [*header, "median Brier ratio", "worst"], (row for name in LEARNERS for row in rows_for(name, problems))
    )


if __name__ == "__main__":
    main()
