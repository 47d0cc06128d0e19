"""Whether the random samplers score as well as imbalanced-learn's, under one learner and on the same folds.

    python -m benchmarks.sampler_quality DATA [--only SAMPLER]... [--learner NAME] [--most-rows N] [--each]

Both sides get the same imputed, standardised and one-hot encoded rows. The exceptions are `smote-nc` and `smote-n`,
where both resample a mixed table itself, or its text columns alone, and the encoding follows.
"""

import functools
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from benchmarks.cases import CASES
from benchmarks.harness import load_csv, parser_for, peer_encoder, print_table
from benchmarks.jobs import our_component, peer_resampler

OVER = ["random-over", "rose", "smote", "borderline-smote", "borderline-smote:kind=borderline-2", "adasyn"]
OVER += ["kmeans-smote:cluster_balance_threshold=0.01", "svm-smote"]
UNDER = ["random-under", "cnn", "oss", "instance-hardness", "cluster-centroids", "smote-enn", "smote-tomek"]
ON_TABLES = ["smote-nc", "smote-n"]
WITHOUT_PEER = ["polynom-fit", "prowsyn"]
"""These are held against SMOTE."""
LABELS = OVER + ON_TABLES + WITHOUT_PEER + UNDER
MOST_COLUMNS = 100
LEARNERS = {"ridge": RidgeClassifier(), "tree": DecisionTreeClassifier(min_samples_leaf=10, random_state=0)}


class Split:
    """One fold of one table, with what was learnt from its training rows."""

    def __init__(self, X: Any, y: Any, train: Any, test: Any) -> None:
        X = X.fillna(X.iloc[train].median(numeric_only=True)).fillna("missing")
        self.table, self.y, self.truth = X.iloc[train], y[train].astype(int), y[test]
        self.encoder = peer_encoder().fit(self.table)
        self.encoded, self.test = self.encoder.transform(self.table), self.encoder.transform(X.iloc[test])

    def scores(self, label: str, resampler: Any, learners: list[Any]) -> list[float]:
        """The AUC and the balanced accuracy of each learner."""
        if label in ON_TABLES:
            table, y = resampler("smote", self.table)(self.table, self.y)
            X = self.encoder.transform(table)
        else:
            X, y = resampler(label, pd.DataFrame(self.encoded))(self.encoded, self.y)
        scores = []
        for learner in learners:
            model = clone(learner).fit(X, y)
            is_margin = hasattr(model, "decision_function")
            margins = model.decision_function(self.test) if is_margin else model.predict_proba(self.test)[:, 1] - 0.5
            recalls = (margins[self.truth] > 0).mean(), (margins[~self.truth] <= 0).mean()
            scores += [roc_auc_score(self.truth, margins), float(np.mean(recalls))]
        return scores


def columns_for(label: str, X: Any) -> tuple[str, ...]:
    """None if the comparison does not apply to this table."""
    text = tuple(X.select_dtypes(exclude="number"))
    if label == "smote-n":
        return text if len(text) >= 3 else ()
    return tuple(X) if label != "smote-nc" or 0 < len(text) < X.shape[1] else ()


def tables(folder: Path, most_rows: int) -> Iterator[tuple[str, Any, Any]]:
    """Each two-class set, cut to a random sample if it is large."""
    for path in sorted((folder / "binary").iterdir()):
        X, y = load_csv(path)
        rows = np.sort(np.random.default_rng(0).permutation(len(y))[:most_rows])
        X, y = X.iloc[rows].dropna(axis=1, how="all"), y[rows] == "positive"
        if X.shape[1] <= MOST_COLUMNS and y.sum() >= 15:
            yield path.name.partition(".")[0], X, y


def _ours(seed: int, spec: str, _frame: Any) -> Any:
    return our_component(CASES[spec], seed=seed).fit_resample


def _theirs(seed: int, spec: str, frame: Any) -> Any:
    return peer_resampler(CASES[spec].peers[0], frame, seed=seed)[1]


def both_scores(label: str, splits: list[Split], learners: list[Any]) -> Any:
    """Our mean scores and the peer's over the folds, or None if the peer fails on one."""
    ours, theirs, peer = [], [], "smote" if label in WITHOUT_PEER else label
    for seed, split in enumerate(splits):
        try:
            theirs.append(split.scores(peer, functools.partial(_theirs, seed), learners))
        except (ValueError, RuntimeError):
            return None
        ours.append(split.scores(label, functools.partial(_ours, seed), learners))
    return np.mean([ours, theirs], axis=1)


def summary(name: str, results: list[Any]) -> list[object]:
    scored = np.array([result for result in results if result is not None])
    cells: list[object] = [name, f"{len(scored)} of {len(results)}"]
    for ours, theirs in scored.T if len(scored) else ():
        gaps = ours - theirs
        error = f" ± {gaps.std(ddof=1) / np.sqrt(len(gaps)):.3f}" if len(gaps) > 1 else ""
        cells.append(f"{ours.mean():.3f} ({gaps.mean():+.3f}{error})")
    return cells


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds binary/")
    parser.add_argument("--only", action="append", choices=LABELS, metavar="SAMPLER")
    parser.add_argument("--learner", action="append", choices=list(LEARNERS), help="both by default")
    parser.add_argument("--most-rows", type=int, default=1500, help="larger sets are cut to a sample of this size")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--each", action="store_true", help="print each set's scores too")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    labels, names = options.only or LABELS, options.learner or list(LEARNERS)

    def rows() -> Iterator[list[object]]:
        results: dict[str, list[Any]] = {label: [] for label in labels}
        for table, X, y in tables(options.data, options.most_rows):
            folds = list(StratifiedKFold(options.folds, shuffle=True, random_state=0).split(X, y))
            splits: dict[tuple[str, ...], list[Split]] = {}
            for label in labels:
                if columns := columns_for(label, X):
                    if columns not in splits:
                        splits[columns] = [Split(X[list(columns)], y, *fold) for fold in folds]
                    results[label].append(both_scores(label, splits[columns], [LEARNERS[name] for name in names]))
                    if options.each:
                        yield summary(f"`{label}` on {table}", results[label][-1:])
        yield from (summary(f"`{label}`", found) for label, found in results.items())

    print("Our mean score, and in brackets our lead over the peer with its standard error across sets.\n")
    metrics = [f"{name}, {metric}" for name in names for metric in ("AUC", "balanced accuracy")]
    print_table(["sampler", "sets on which the peer runs", *metrics], rows())


if __name__ == "__main__":
    main()
