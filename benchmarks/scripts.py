"""The scripts that a peer's user would write in place of each command.

python -m benchmarks.scripts NAME ARGUMENT...
"""

import sys
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.cases import CASES, METRICS, OF_SCORES
from benchmarks.harness import peer_encoder
from benchmarks.jobs import peer_model, peer_resampler

SCORERS = ["balanced_accuracy", "f1", "matthews_corrcoef", "roc_auc", "average_precision"]


def read(path: str) -> tuple[Any, Any]:
    X = pd.read_csv(path)
    return X, X.pop("class")


def smote_before_logistic() -> Any:
    from imblearn.over_sampling import SMOTE
    from imblearn.pipeline import make_pipeline
    from sklearn.linear_model import LogisticRegression

    return make_pipeline(peer_encoder(), SMOTE(), LogisticRegression(max_iter=1000))


def resample(path: str, output: str, label: str, peer: str) -> None:
    X, y = read(path)
    encode, resampled = peer_resampler(CASES[label].peers[int(peer)], X)
    X, y = resampled(encode(X), y)
    pd.DataFrame(X).assign(label=y).to_csv(output, index=False)


def evaluate(path: str, n_jobs: str, label: str = "", peer: str = "") -> None:
    from sklearn.model_selection import cross_validate

    X, y = read(path)
    model = peer_model(CASES[label].peers[int(peer)], X) if label else smote_before_logistic()
    cross_validate(model, X, y, scoring=SCORERS, n_jobs=int(n_jobs), error_score="raise")


def all_metrics(path: str) -> None:
    """Probabilities are calibrated, as ours are."""
    import pkgutil

    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.model_selection import StratifiedKFold

    X, y = read(path)
    for train, test in StratifiedKFold().split(X, y):
        model = CalibratedClassifierCV(smote_before_logistic(), cv=4, ensemble=False).fit(X.iloc[train], y[train])
        decisions, probabilities = model.predict(X.iloc[test]), model.predict_proba(X.iloc[test])[:, 1]
        for name, [peer] in METRICS.items():
            pkgutil.resolve_name(peer.path)(y[test], probabilities if name in OF_SCORES else decisions, **peer.params)


def save(path: str, model: str) -> None:
    import joblib

    joblib.dump(smote_before_logistic().fit(*read(path)), model)


def predict(model: str, path: str, output: str) -> None:
    import joblib

    pd.DataFrame(joblib.load(model).predict_proba(pd.read_csv(path))).to_csv(output)


def inspect(path: str) -> None:
    """Counts, columns, duplicates, and the neighbours of as many rare rows. It seeks no column that gives all away."""
    from sklearn.neighbors import NearestNeighbors

    X, y = read(path)
    print(y.value_counts(), X.dtypes, X.nunique(), X.isna().sum(), X.duplicated().sum())
    points = peer_encoder().fit_transform(X)
    neighbours = NearestNeighbors(n_neighbors=6, n_jobs=-1).fit(points).kneighbors(points[y == 1][:2000])[1]
    print(np.bincount(y.to_numpy()[neighbours[:, 1:]].sum(axis=1)))


def compare(path: str, n_jobs: str) -> None:
    from imblearn import over_sampling, under_sampling
    from sklearn import linear_model, tree
    from sklearn.model_selection import GridSearchCV

    grid = {
        "smote": [over_sampling.SMOTE(), under_sampling.RandomUnderSampler()],
        "logisticregression": [linear_model.LogisticRegression(max_iter=1000), tree.DecisionTreeClassifier()],
    }
    GridSearchCV(smote_before_logistic(), grid, scoring=SCORERS, refit=False, n_jobs=int(n_jobs)).fit(*read(path))


def dea(path: str, output: str) -> None:
    from benchmarks.dea import with_linprog

    table = pd.read_csv(path)
    table.assign(efficiency=with_linprog(table.iloc[:, :3].to_numpy(), table.iloc[:, 3:].to_numpy())).to_csv(output)


def check() -> None:
    from imblearn.over_sampling import SMOTE
    from imblearn.utils.estimator_checks import estimator_checks_generator

    for sampler, one_check in estimator_checks_generator(SMOTE(random_state=0)):
        one_check(sampler)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
