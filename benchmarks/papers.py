"""What the papers' benchmarks share: methods set against each other on the same folds of many data sets."""

import argparse
import json
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import wilcoxon

import imbcore
from benchmarks.harness import load_csv, parser_for, print_table

Scores = dict[str, dict[str, dict[str, float]]]
"""By data set, then method, then metric. Under "data" in place of a method stands the set's imbalance."""


def read_options(description: str | None) -> argparse.Namespace:
    parser = parser_for(description)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--folder", default="binary", help="the sets to use, within the data folder")
    parser.add_argument("--max-rows", type=int, default=2400, help="leave out larger sets")
    parser.add_argument("--learner", default="svm")
    parser.add_argument("--repeats", type=int, default=3, help="runs of five folds")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--results", type=Path, help="a file to resume from; keep one for each choice of options")
    return parser.parse_args()


def compare(options: argparse.Namespace, methods: Mapping[str, Any], metrics: Sequence[str]) -> Scores:
    """Cross-validate each method, a sampler before the learner, on each set."""
    warnings.simplefilter("ignore", imbcore.Notice)
    saved = options.results
    scores: Scores = json.loads(saved.read_text()) if saved and saved.exists() else {}
    for path in sorted((options.data / options.folder).glob("*.csv")):
        X, y = load_csv(path)
        if len(y) > options.max_rows:
            continue
        counts = np.unique(y, return_counts=True)[1]
        found = scores.setdefault(path.stem, {"data": {"imbalance": counts.max() / counts.min()}})
        for name in [name for name in methods if name not in found]:
            model = imbcore.Pipeline(sampler=methods[name], learner=options.learner)
            result = imbcore.evaluate(model, X, y, repeats=options.repeats, metrics=metrics, random_state=options.seed)
            found[name] = {metric: result[metric].mean for metric in metrics}
            if saved:
                saved.write_text(json.dumps(scores))
    return scores


def print_means(scores: Scores, methods: Sequence[str], metrics: Sequence[str]) -> None:
    print(f"Means over {len(scores)} sets\n")
    rows = [[name, *(f"{_column(scores, name, metric).mean():.3f}" for metric in metrics)] for name in methods]
    print_table(["method", *metrics], rows)


def print_contest(scores: Scores, method: str, baseline: str, metrics: Sequence[str], title: str = "all") -> None:
    print(f"{method} against {baseline}: {title}, {len(scores)} sets\n")

    def row(metric: str) -> list[object]:
        gains = _column(scores, method, metric) - _column(scores, baseline, metric)
        chance = wilcoxon(gains).pvalue if gains.any() else 1.0
        return [metric, f"{gains.mean():+.3f}", (gains > 0).sum(), (gains < 0).sum(), f"{chance:.2g}"]

    print_table(["metric", "mean gain", "wins", "losses", "Wilcoxon p"], map(row, metrics if scores else ()))


def _column(scores: Scores, method: str, metric: str) -> Any:
    return np.array([found[method][metric] for found in scores.values()])
