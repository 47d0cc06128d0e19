"""Reasons beside shap's explainers and LightGBM's `pred_contrib`: their error against brute force, and their time.

    python -m benchmarks.reasons DATA

shap is given the model's own background rows and encoded features, so that both sides compute the same values, and
shap pays for no reading of tables. An error is the largest in a row, as a share of that row's largest value.
"""

import math
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import shap

import imbcore
from benchmarks.harness import best_seconds, load_csv, parser_for, print_table
from imbcore_explain import Game

N_ROWS = 20


def by_column(game: Game, points: Any) -> tuple[Any, Any, Any]:
    """A function of tables whose cells number the rows that give them; then the rows and the background."""
    pool, features = np.vstack([points.features, game.background.features]), np.arange(points.features.shape[1])

    def log_odds(numbers: Any) -> Any:
        mixed = pool[np.asarray(numbers, np.intp)[:, game.player_of_feature], features]
        return game.log_odds_of_scores(game.scores(mixed), np.full(len(mixed), game.model.positive_code_))

    # Equal values get one number, so that shap can skip them as we do.
    cells = np.vstack([points.rows.cells, game.background.rows.cells])[:, : len(game.columns)]
    numbers = np.column_stack([np.unique(it, True, True)[1][np.unique(it, True, True)[2]] for it in cells.T])
    return log_odds, *np.split(numbers.astype(float), [len(points.rows)])


def brute_force(function: Any, row: Any, background: Any) -> Any:
    width = len(row)
    masks = (np.arange(2**width)[:, None] >> np.arange(width) & 1).astype(bool)
    worths = function(np.where(masks[:, None], row, background).reshape(-1, width)).reshape(len(masks), -1).mean(axis=1)
    weights = np.array([1 / (width * math.comb(width - 1, size)) for size in range(width)])
    absent = [np.flatnonzero(~masks[:, player]) for player in range(width)]
    return np.array([weights[masks[it].sum(1)] @ (worths[it + 2**at] - worths[it]) for at, it in enumerate(absent)])


def errors(values: Any, truth: Any) -> Any:
    return np.abs(values - truth).max(axis=1) / np.abs(truth).max(axis=1)


def against_brute_force(data: Path) -> Iterator[list[object]]:
    for name in ("stroke", "phoneme", "pima", "yeast3"):
        X, y = load_csv(data / "binary" / f"{name}.csv")
        row: list[object] = [name]
        for learner in ("auto", "svm", "knn", "mlp:max_iter=50"):
            model = imbcore.Pipeline(learner=learner, random_state=0).fit(X[N_ROWS:], y[N_ROWS:])
            function, rows, background = by_column(game := Game(model), game.points(X[:10]))
            truth = np.array([brute_force(function, it, background) for it in rows])
            row.append(f"{errors(model.explain(X[:10]).values, truth).max():.1%}")
        yield row


def against_shap(data: Path) -> Iterator[list[object]]:
    X, y = load_csv(data / "binary" / "telco-churn.csv")
    model, X = imbcore.Pipeline(random_state=0).fit(X[N_ROWS:], y[N_ROWS:]), X[:N_ROWS]
    function, rows, background = by_column(game := Game(model), game.points(X))
    model.explain(X[:1])
    started = time.perf_counter()
    values = model.explain(X).values
    seconds = (time.perf_counter() - started) / N_ROWS
    # Twenty columns are too many for brute force, so a long run of the peer stands for the truth.
    n_rows, kernel = 4, shap.KernelExplainer(function, background)
    permutation = shap.PermutationExplainer(function, shap.maskers.Independent(background), seed=0)
    truth = kernel.shap_values(rows[:n_rows], nsamples=6000, l1_reg=False, silent=True)
    yield ["imbcore", f"{errors(values[:n_rows], truth).mean():.1%}", seconds, 1.0]
    peers = {
        f"kernel, {n} samples": lambda n=n: kernel.shap_values(rows[:n_rows], nsamples=n, l1_reg=False, silent=True)
        for n in (200, 600, 2086)
    }
    peers |= {
        f"permutation, {n} orders": lambda n=n: permutation(rows[:n_rows], max_evals=n * 39, silent=True).values
        for n in (1, 8, 32)
    }
    permutation(rows[:1], max_evals=39, silent=True)
    for name, peer in peers.items():
        started = time.perf_counter()
        theirs = peer()
        own = (time.perf_counter() - started) / n_rows
        yield [f"shap's {name}", f"{errors(theirs, truth).mean():.1%}", own, own / seconds]


def against_lightgbm(data: Path) -> Iterator[list[object]]:
    for name in ("telco-churn.csv", "credit-card-default.csv.gz", "satimage.csv"):
        X, y = load_csv(data / "binary" / name)
        model = imbcore.Pipeline(learner="boosting", random_state=0).fit(X, y)
        features = Game(model).points(X).features
        peer = lightgbm.LGBMClassifier(verbose=-1).fit(features, y).booster_
        row: list[object] = [name.partition(".")[0]]
        for n_rows in (1, 100, 5000):
            model.explain(X[:n_rows])
            ours = best_seconds(lambda model=model, rows=X[:n_rows]: model.explain(rows))
            row.append(
                best_seconds(lambda peer=peer, rows=features[:n_rows]: peer.predict(rows, pred_contrib=True)) / ours
            )
        yield row


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds binary/")
    parser.add_argument("--part", action="append", choices=["errors", "shap", "lightgbm"], help="all by default")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    parts = {
        "errors": (["worst error in ten rows", "auto", "svm", "knn", "mlp"], against_brute_force),
        "shap": (["auto on Telco", "mean error", "seconds a row", "over ours"], against_shap),
        "lightgbm": (["pred_contrib's time over ours", "1 row", "100 rows", "5,000 rows"], against_lightgbm),
    }
    for header, rows in (parts[name] for name in options.part or parts):
        print_table(header, rows(options.data))


if __name__ == "__main__":
    main()
