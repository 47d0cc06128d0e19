"""The experiment of Alhakbani's thesis on the bank data, with every sampler fitted inside the folds.

python -m benchmarks.sds_thesis DATA
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import imbcore
from benchmarks.harness import parser_for, print_table

MAJORITY, MINORITY = 2000, 2006
FOLDS = 10
SAMPLERS = [f"sds:threshold={threshold}" for threshold in (1.0, 0.5, 0.0, "auto")] + ["euclidean", "random-under"]
METRICS = ["balanced-accuracy", "recall", "specificity", "f1", "roc-auc"]
THESIS = {
    "sds:threshold=1.0": "all agents active after one iteration",
    "sds:threshold=0.0": "about half active; spread 0.01095 ± 0.00925",
    "euclidean": "spread 0.00945 ± 0.00775",
}
PROTOTYPE = {
    "sds:threshold=1.0": "100 active; 36% shared",
    "sds:threshold=0.0": "36 to 47 active; means 0.0126, spread 0.0109; 64% shared",
}


def behaviour(spec: str, X: Any, y: Any, seeds: int) -> list[str]:
    """One cut of the whole majority, averaged over seeds. The ± is the deviation over columns."""
    runs = [imbcore.sampler(spec, sampling_strategy={"no": MAJORITY}, random_state=s).fit(X, y) for s in range(seeds)]

    def mean(name: str) -> Any:
        return np.mean([getattr(run, name) for run in runs], axis=0)

    active = "{:.0f} to {:.0f}".format(*100 * mean("activity_")[[0, -1]]) if spec.startswith("sds") else ""
    over_columns = np.mean([run.spread_change_.std() for run in runs])
    return [
        f"`{spec}`",
        active,
        f"{mean('mean_change_').mean():.4f}",
        f"{mean('spread_change_').mean():.4f} ± {over_columns:.4f}",
        f"{mean('shared_cells_'):.0%}",
        THESIS.get(spec, ""),
        PROTOTYPE.get(spec, ""),
    ]


def scores(name: str, model: imbcore.Pipeline, X: Any, y: Any, repeats: int) -> list[str]:
    result = imbcore.evaluate(model, X, y, cv=FOLDS, repeats=repeats, metrics=METRICS)
    error = result.metrics[METRICS[0]].std / np.sqrt(FOLDS)
    first, *others = (f"{result.metrics[metric].mean:.3f}" for metric in METRICS)
    return [f"`{name}`", f"{first} ± {error:.3f}", *others]


def as_in_thesis(spec: str) -> imbcore.Pipeline:
    """The thesis's counts, less the share of the rows that a fold holds out."""
    share = 1 - 1 / FOLDS
    under = imbcore.sampler(spec, sampling_strategy={"no": round(MAJORITY * share)})
    smote = imbcore.sampler("smote", k_neighbors=5, sampling_strategy={"yes": round(MINORITY * share)})
    return imbcore.Pipeline(sampler=[under, smote], learner="svm")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds raw/bank-additional.csv")
    parser.add_argument("--repeats", type=int, default=3, help="of the cross-validation and of the single cuts")
    options = parser.parse_args()
    frame = pd.read_csv(options.data / "raw" / "bank-additional.csv", sep=";")
    X, y = frame.drop(columns="y"), frame["y"].to_numpy()

    print(f"The majority cut from {np.sum(y == 'no'):,} to {MAJORITY:,} rows\n")
    header = ["sampler", "active agents", "change in means", "change in spread", "shared cells", "thesis", "prototype"]
    print_table(header, (behaviour(spec, X, y, options.repeats) for spec in SAMPLERS[:-1]))

    print(f"Each sampler, then smote and an RBF svm: {options.repeats} x {FOLDS} folds, ± one standard error\n")
    print_table(["sampler", *METRICS], (scores(s, as_in_thesis(s), X, y, options.repeats) for s in SAMPLERS))

    print("Each sampler down to 1:1, then svm-vote\n")
    voters = {spec: imbcore.Pipeline(sampler=spec, learner="svm-vote") for spec in SAMPLERS}
    print_table(["sampler", *METRICS], (scores(*voter, X, y, options.repeats) for voter in voters.items()))


if __name__ == "__main__":
    main()
