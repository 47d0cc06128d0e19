"""`auto` against the peers of peer-quality.csv on their folds, and against our ensembles on many classes.

    python -m benchmarks.auto DATA [--part binary|multiclass|large|noise] [--results FOLDER] [--only SET]...

Every fit runs on one core. With --results, finished cells are kept, so that a run can be made in pieces.
The design was chosen on every second set in the order of their names; the others confirm it.
"""

import argparse
import json
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

import imbcore
from benchmarks.harness import load_csv, parser_for, print_table

RIVALS = ["balanced-forest", "self-paced", "boosting:class_weight=balanced"]
FIVE_FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)
"""Given, so that a tiny class does not make them fewer."""
HALVES = {"design": slice(1, None, 2), "confirmation": slice(0, None, 2), "all": slice(None)}


def measured(learner: str, X: Any, y: Any, cv: Any = FIVE_FOLDS) -> dict[str, float]:
    """Mean metrics over the folds, and the core-seconds that all took."""
    metrics = ["f1", "average-precision", "roc-auc"] if len(set(y)) == 2 else ["f1"]
    started = time.process_time()
    found = imbcore.evaluate(imbcore.Pipeline(learner=learner), X, y, cv, metrics=metrics, group_copies=False, n_jobs=1)
    means = {name: float(np.mean([fold.metrics[name] for fold in found.folds])) for name in metrics}
    return means | {"seconds": time.process_time() - started}


def cells(options: argparse.Namespace, folder: str, names: list[str], learner: str) -> pd.DataFrame:
    """A row for each set, read from the results folder if it is there."""
    rows = {}
    for name in [name for name in names if name in (options.only or names)]:
        kept = options.results and options.results / f"{name}.{learner.partition(':')[0]}.json"
        if kept and kept.exists():
            rows[name] = json.loads(kept.read_text())
            continue
        rows[name] = measured(learner, *load_csv(next((options.data / folder).glob(f"{name}.csv*"))))
        if kept:
            kept.write_text(json.dumps(rows[name]))
    return pd.DataFrame.from_dict(rows, orient="index")


def set_names(folder: Path) -> list[str]:
    return sorted(path.name.partition(".")[0] for path in folder.iterdir())


def binary(options: argparse.Namespace) -> None:
    peers = pd.read_csv(options.data / "peer-quality.csv").rename(columns={"average_precision": "average-precision"})
    names = sorted(peers["data"].unique())
    ours = cells(options, "binary", names, "auto")

    def rows() -> Iterator[list[object]]:
        for half, chosen in HALVES.items():
            own, theirs = (
                ours[ours.index.isin(names[chosen])],
                peers[peers["data"].isin(ours.index.intersection(names[chosen]))],
            )
            for metric in ("average-precision", "f1"):
                best, hindsight = (
                    theirs.groupby("method")[metric].mean().max(),
                    theirs.groupby("data")[metric].max().mean(),
                )
                yield [f"{half} ({len(own)})", metric, *(f"{v:.3f}" for v in (own[metric].mean(), best, hindsight))]
        yield ["all", "core-seconds", f"{ours['seconds'].sum():.0f}", "", f"{theirs['seconds'].sum():.0f}"]

    print_table(["sets", "metric", "auto", "best peer", "best peer of each set"], rows())


def multiclass(options: argparse.Namespace) -> None:
    names = set_names(options.data / "multiclass")

    def row(learner: str) -> list[object]:
        found = cells(options, "multiclass", names, learner)
        means = [f"{found['f1'][found.index.isin(names[chosen])].mean():.3f}" for chosen in HALVES.values()]
        return [learner, *means, f"{found['seconds'].sum():.0f}"]

    print_table(["macro F1", *HALVES, "core-seconds"], map(row, ["auto", *RIVALS]))


def large(options: argparse.Namespace) -> None:
    """The sets that peer-quality.csv leaves out for their size, with a fifth of the rows held out once."""
    small = set(pd.read_csv(options.data / "peer-quality.csv")["data"])

    def row(name: str) -> list[object]:
        X, y = load_csv(next((options.data / "binary").glob(f"{name}.csv*")))
        order = np.random.default_rng(0).permutation(len(y))
        split = [(np.sort(order[len(y) // 5 :]), np.sort(order[: len(y) // 5]))]
        found = [measured(learner, X, y, split) for learner in ("auto", RIVALS[-1])]
        return [name, f"{len(y):,}", *(one[key] for key in ("average-precision", "f1", "seconds") for one in found)]

    names = [name for name in options.only or set_names(options.data / "binary") if name not in small]
    columns = [f"{what}, {who}" for what in ("AP", "F1", "seconds") for who in ("auto", "boosting")]
    print_table(["set", "rows", *columns], map(row, names))


def noise(options: argparse.Namespace) -> None:
    streams = np.random.default_rng(0).spawn(10)
    aucs = [measured("auto", rng.normal(size=(500, 10)), np.arange(500) < 50)["roc-auc"] for rng in streams]
    error = np.std(aucs, ddof=1) / np.sqrt(len(aucs))
    print(f"The AUC on {len(aucs)} tables of noise is {np.mean(aucs):.3f} ± {error:.3f}.")


def main() -> None:
    parts = {part.__name__: part for part in (binary, multiclass, large, noise)}
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds binary/, multiclass/ and peer-quality.csv")
    parser.add_argument("--part", action="append", choices=list(parts), help="all by default")
    parser.add_argument("--only", action="append", metavar="SET")
    parser.add_argument("--results", type=Path, help="empty this folder after changing a learner")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    if options.results:
        options.results.mkdir(parents=True, exist_ok=True)
    measured("auto", np.random.default_rng(0).normal(size=(60, 3)), np.arange(60) < 20, cv=2)  # Warms the kernels.
    for name in options.part or parts:
        parts[name](options)


if __name__ == "__main__":
    main()
