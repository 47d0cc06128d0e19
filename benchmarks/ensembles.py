"""The scores of our ensembles, against imbalanced-learn's and imbalanced-ensemble's.

python -m benchmarks.ensembles DATA [--python PYTHON] [--part scores|recorded]
"""

import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.cases import CASES, ENSEMBLES, Case, Peer, imblearn
from benchmarks.harness import add_peer_pythons, in_own_process, load_csv, parser_for, peer_encoder, print_table
from benchmarks.jobs import our_component
from benchmarks.race import available

RECORDED = {"balanced-forest": "balanced-random-forest", "self-paced": "self-paced-ensemble"}
UNTIMED_PEERS = {"rusboost": imblearn("RUSBoost")}
METRICS = ("average precision", "ROC AUC", "F1", "balanced accuracy")
MOST_CELLS = 25_000


def fold_scores(method: Case | Peer, paths: list[Path], folds: int) -> Any:
    """The mean of each metric on each data set: NaN where a peer fails."""
    from sklearn import metrics
    from sklearn.model_selection import StratifiedKFold

    warnings.simplefilter("ignore")
    scores = np.full((len(paths), folds, len(METRICS)), np.nan)
    for place, path in enumerate(paths):
        frame, labels = load_csv(path)
        y = (labels == "positive").astype(int)
        for fold, (train, test) in enumerate(StratifiedKFold(folds, shuffle=True, random_state=0).split(frame, y)):
            encoder, model = peer_encoder(), our_component(method) if isinstance(method, Case) else method.build(1)
            known, unknown = encoder.fit_transform(frame.iloc[train]), encoder.transform(frame.iloc[test])
            try:
                model.fit(known, y[train])
                ranks, decisions = model.predict_proba(unknown)[:, 1], model.predict(unknown)
                scores[place, fold] = (
                    metrics.average_precision_score(y[test], ranks),
                    metrics.roc_auc_score(y[test], ranks),
                    metrics.f1_score(y[test], decisions),
                    metrics.balanced_accuracy_score(y[test], decisions),
                )
            except ValueError:
                if isinstance(method, Case):
                    raise
    return scores.mean(axis=1)


def score_row(name: str, peer: str, ours: Any, theirs: Any) -> list[Any]:
    works = ~np.isnan(theirs).any(axis=1)
    means = zip(ours[works].mean(axis=0), theirs[works].mean(axis=0), strict=True)
    return [f"`{name}`", peer, int(works.sum()), *(f"{a:.3f} / {b:.3f}" for a, b in means)]


def report_scores(data: Path, pythons: list[str]) -> None:
    paths = [path for path in sorted((data / "binary").glob("*.csv")) if load_csv(path)[0].size <= MOST_CELLS]
    print(f"Ours / the peer's, on those of {len(paths)} data sets on which the peer does not fail.\n")

    def rows(name: str) -> list[list[Any]]:
        ours, peers = (
            fold_scores(CASES[name], paths, 3),
            available(UNTIMED_PEERS.get(name, []) + ENSEMBLES[name], pythons),
        )
        return [
            score_row(name, str(it), ours, in_own_process(fold_scores, it, paths, 3, python=peers[it])) for it in peers
        ]

    print_table(("ours", "peer", "sets", *METRICS), (row for name in ENSEMBLES for row in rows(name)))


def report_recorded(data: Path) -> None:
    """Against the peers' scores in peer-quality.csv, on the same five folds."""
    import pandas as pd

    recorded = pd.read_csv(data / "peer-quality.csv").dropna()

    def row(learner: str, method: str) -> list[Any]:
        lines = recorded[recorded["method"] == method]
        paths = [next((data / "binary").glob(f"{name}.csv*")) for name in lines["data"]]
        theirs = lines[["average_precision", "roc_auc", "f1", "balanced_accuracy"]].to_numpy()
        return score_row(learner, method, fold_scores(CASES[learner], paths, 5), theirs)

    print_table(("ours", "peer", "sets", *METRICS), (row(*names) for names in RECORDED.items()))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=["scores", "recorded"])
    add_peer_pythons(parser)
    options = parser.parse_args()
    if options.part != "recorded":
        report_scores(options.data, [sys.executable, *options.python])
    if options.part != "scores":
        report_recorded(options.data)


if __name__ == "__main__":
    main()
