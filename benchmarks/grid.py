"""Six samplers by four learners, five folds, against imbalanced-learn under `cross_validate` on all cores.

python -m benchmarks.grid DATA/binary/yeast3.csv DATA/binary/phoneme.csv
"""

import time
import warnings
from pathlib import Path

import numpy as np

from benchmarks.harness import in_own_process, load_csv, parser_for, peer_encoder, print_table

SAMPLERS = ("random-under", "random-over", "smote", "borderline-smote", "tomek", "smote-enn")
WARMING_ROWS = 600


def ours(X, y, learners):
    from imbcore_compare import compare

    methods = [f"{sampler}+{learner}" for sampler in SAMPLERS for learner in learners]
    result = compare((X, y), methods, metrics=["f1", "roc-auc"], repeats=1, baselines=False, group_copies=False)
    return [result.means[method][0] for method in methods]


def peer(X, y, learners):
    from imblearn import combine, over_sampling, under_sampling
    from imblearn.pipeline import make_pipeline
    from sklearn import ensemble, linear_model, model_selection, neighbors, svm, tree

    samplers = [under_sampling.RandomUnderSampler(), over_sampling.RandomOverSampler(), over_sampling.SMOTE()]
    samplers += [over_sampling.BorderlineSMOTE(), under_sampling.TomekLinks(), combine.SMOTEENN()]
    counterparts = {
        "logistic": linear_model.LogisticRegression(max_iter=1000),
        "knn": neighbors.KNeighborsClassifier(),
        "svm": svm.SVC(),
        "tree": tree.DecisionTreeClassifier(),
        "forest": ensemble.RandomForestClassifier(),
        "boosting": ensemble.HistGradientBoostingClassifier(early_stopping=False),
    }
    folds = model_selection.StratifiedKFold(5, shuffle=True, random_state=0)
    models = (make_pipeline(peer_encoder(), sampler, counterparts[name]) for sampler in samplers for name in learners)
    scores = (model_selection.cross_validate(it, X, y, cv=folds, scoring=["f1", "roc_auc"], n_jobs=-1) for it in models)
    return [score["test_f1"].mean() for score in scores]


def timed(side, path, learners):
    warnings.simplefilter("ignore")
    X, labels = load_csv(path)
    y, run = (labels == "positive").astype(int), {"ours": ours, "peer": peer}[side]
    some = np.concatenate([np.flatnonzero(y == label)[: WARMING_ROWS // (1 + 9 * label)] for label in (0, 1)])
    run(X.iloc[some], y[some], learners)
    started = time.perf_counter()
    scores = run(X, y, learners)
    return time.perf_counter() - started, float(np.mean(scores))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    paths = parser.parse_args().paths

    def row(path, learner):
        learners = ["logistic", "knn", "svm", learner]
        (seconds, f1), (theirs, peer_f1) = (in_own_process(timed, side, path, learners) for side in ("ours", "peer"))
        return [path.name, f"`{learner}`", seconds, theirs, theirs / seconds, f1, peer_f1]

    header = ["data", "fourth learner", "imbcore s", "peer s", "times faster", "mean F1", "peer's"]
    print_table(header, (row(path, learner) for path in paths for learner in ("tree", "forest", "boosting")))


if __name__ == "__main__":
    main()
