"""`scorecard` beside optbinning's on the credit sets, by AUC over five folds.

    python -m benchmarks.scorecards DATA --python PYTHON

PYTHON is that of an environment with optbinning and pandas.
"""

import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import add_peer_pythons, in_own_process, load_csv, parser_for, print_table, python_with

SETS = ("german", "credit-scoring", "credit-card-default", "lending-club")


def optbinning_scorecard(X: Any) -> Any:
    from optbinning import BinningProcess, Scorecard
    from sklearn.linear_model import LogisticRegression

    binning = BinningProcess(list(X), categorical_variables=list(X.select_dtypes(exclude="number")))
    return Scorecard(binning, LogisticRegression(max_iter=1000))


def measured(side: str, path: Path) -> tuple[float, float]:
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import StratifiedKFold

    warnings.simplefilter("ignore")
    X, labels = load_csv(path)
    X, y = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), object)), (labels == "positive").astype(int)
    aucs, seconds = [], []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        started = time.perf_counter()
        if side == "ours":
            import imbcore

            model = imbcore.Pipeline(learner="scorecard", calibrate=False).fit(X.iloc[train], y[train])
        else:
            model = optbinning_scorecard(X).fit(X.iloc[train], y[train], metric_missing="empirical")
        aucs.append(roc_auc_score(y[test], model.predict_proba(X.iloc[test])[:, 1]))
        seconds.append(time.perf_counter() - started)
    return float(np.mean(aucs)), float(np.median(seconds))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds binary/")
    add_peer_pythons(parser)
    options = parser.parse_args()
    if not (python := python_with(["optbinning"], options.python)):
        parser.error("name an interpreter that has optbinning")

    def row(name: str) -> list[object]:
        path = next((options.data / "binary").glob(f"{name}.csv*"))
        ours, theirs = in_own_process(measured, "ours", path), in_own_process(measured, "peer", path, python=python)
        return [name, f"{ours[0]:.4f}", f"{theirs[0]:.4f}", ours[1], theirs[1]]

    print_table(["set", "AUC", "optbinning's", "seconds a fit", "optbinning's"], map(row, SETS))


if __name__ == "__main__":
    main()
