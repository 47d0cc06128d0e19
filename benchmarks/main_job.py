"""The main job, as a whole process, against imbalanced-learn's nearest equal.

python -m benchmarks.main_job DATA/raw/bank-additional-full.csv
"""

import json
import subprocess
import sys
import tempfile
import time

from benchmarks.harness import parser_for, peer_encoder, print_table, warm_environment

SCORERS = {"balanced-accuracy": "balanced_accuracy", "f1": "f1", "roc-auc": "roc_auc"}


def peer(path: str, separator: str) -> None:
    import pandas as pd
    from imblearn.ensemble import BalancedBaggingClassifier
    from sklearn.model_selection import StratifiedKFold, cross_validate
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import SVC

    frame = pd.read_csv(path, sep=separator)
    X, labels = frame.iloc[:, :-1], frame.iloc[:, -1]
    model = make_pipeline(peer_encoder(), BalancedBaggingClassifier(SVC(), n_estimators=5, random_state=0))
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    scores = cross_validate(model, X, labels == labels.value_counts().idxmin(), cv=folds, scoring=SCORERS, n_jobs=-1)
    print(json.dumps({"metrics": {name: {"mean": scores[f"test_{name}"].mean()} for name in SCORERS}}))


def timed(command: list[str], **variables: str) -> tuple[float, list[float]]:
    started = time.perf_counter()
    ran = subprocess.run(
        [sys.executable, *command], env=warm_environment() | variables, capture_output=True, check=True
    )
    seconds = time.perf_counter() - started
    return seconds, [json.loads(ran.stdout)["metrics"][name]["mean"] for name in SCORERS]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("path")
    parser.add_argument("--separator", default=";", help="for the peer, which cannot find it")
    options = parser.parse_args()
    path, separator = options.path, options.separator
    ours = ["-m", "imbcore", "pipeline", path, "--sampler", "sds", "--learner", "svm-vote", "--json"]
    timed(ours)
    runs = {"imbcore": min(timed(ours) for _ in range(3))}
    with tempfile.TemporaryDirectory() as empty:
        runs["imbcore, first run ever (compiles)"] = timed(ours, NUMBA_CACHE_DIR=empty)
    subprocess.run([sys.executable, "-c", "import pandas, imblearn.ensemble"], env=warm_environment(), check=True)
    runs["imbalanced-learn"] = timed(["-c", f"from benchmarks.main_job import peer; peer({path!r}, {separator!r})"])
    rows = ([name, seconds, seconds / runs["imbcore"][0], *scores] for name, (seconds, scores) in runs.items())
    print_table(["", "seconds", "relative", *SCORERS], rows)


if __name__ == "__main__":
    main()
