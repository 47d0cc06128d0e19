"""DSHMLP against its paper's baselines, on minimum sensitivity (MS) and accuracy (C), and its speed.

python -m benchmarks.dshmlp DATA [--part quality|speed] [--sets tuning|other] [--method NAME]... [--seeds 0 1 2]
"""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import best_seconds, in_own_process, load_csv, parser_for, print_table

SETS = {
    "tuning": "balance-scale newthyroid contraceptive hayes-roth glass cleveland car dermatology",
    "other": "ecoli lymphography page-blocks thyroid winequality-red winequality-white yeast",
}
"""The defaults were chosen on the first, and not on the second."""
SMALL_MLP = "mlp:hidden_layer_sizes=8,solver=lbfgs,max_iter=300"
METHODS = {
    "hmlp": (None, "hmlp"),
    "smote+hmlp": ("smote", "hmlp"),
    "threshold-moving": (None, "threshold-moving"),
    "dshmlp": (None, "dshmlp"),
    "pareto-hmlp": (None, "pareto-hmlp"),
    "smote+mlp": ("smote", SMALL_MLP),
    "logistic": (None, "logistic"),
    "smote+logistic": ("smote", "logistic"),
    "dynamic": (None, "dynamic"),
}
POPULATIONS = [(200, 9, 6, 20), (1600, 21, 4, 4), (1600, 21, 4, 20), (20_000, 10, 3, 20)]
"""Rows, inputs, classes and the most nodes, for 100 networks."""


def ms_and_c(method: str, X: Any, y: Any, seed: int) -> tuple[float, float]:
    """Over the pooled predictions of five folds."""
    import imbcore

    sampler, learner = METHODS[method]
    model = imbcore.Pipeline(sampler=sampler, learner=learner)
    confusion = imbcore.evaluate(model, X, y, cv=5, metrics="accuracy", random_state=seed).outcome.confusion
    return (confusion.diagonal() / confusion.sum(axis=1)).min(), confusion.trace() / confusion.sum()


def quality(data: Path, names: list[str], methods: list[str], seeds: list[int]) -> None:
    tables = [load_csv(data / "multiclass" / f"{name}.csv") for name in names]

    def row(method: str) -> list[str]:
        results = np.array([[ms_and_c(method, X, y, seed) for X, y in tables] for seed in seeds])
        by_seed = results.mean(axis=1)
        means = [f"{ms:.3f} / {c:.3f}" for ms, c in (by_seed.mean(axis=0), by_seed.min(axis=0))]
        return [method, *means, *(f"{ms:.2f} / {c:.2f}" for ms, c in results.mean(axis=0))]

    print_table(["MS / C", "mean", "worst seed", *names], map(row, methods))


def plain_numpy(X: Any, y: Any, networks: list[Any]) -> Any:
    def loss(incoming: Any, biases: Any, outgoing: Any, output_biases: Any) -> Any:
        hidden = 1 / (1 + np.exp(-(X @ incoming.T + biases)))
        outputs = np.column_stack([np.zeros(len(X)), hidden @ outgoing + output_biases])
        outputs -= outputs.max(axis=1, keepdims=True)
        return np.mean(np.log(np.exp(outputs).sum(axis=1)) - outputs[np.arange(len(X)), y])

    return [loss(*network) for network in networks]


def tuned_numpy(X: Any, y: Any, networks: list[Any]) -> Any:
    """In float32 and in place, with the rows along the last axis."""
    columns = np.ascontiguousarray(X.T, np.float32)
    outputs = np.empty((y.max() + 1, len(y)), np.float32)
    true_places = y * len(y) + np.arange(len(y))

    def loss(incoming: Any, biases: Any, outgoing: Any, output_biases: Any) -> Any:
        hidden = -incoming @ columns
        hidden -= biases[:, None]
        np.exp(hidden, out=hidden)
        hidden += 1
        outputs[0], outputs[1:] = 0, outgoing.T @ np.reciprocal(hidden, out=hidden) + output_biases[:, None]
        np.subtract(outputs, outputs.max(axis=0), out=outputs)
        return np.mean(np.log(np.exp(outputs).sum(axis=0)) - outputs.take(true_places))

    return [loss(*network) for network in networks]


def time_numpy(is_tuned: bool, X: Any, y: Any, networks: list[Any]) -> tuple[float, Any]:
    score = tuned_numpy if is_tuned else plain_numpy
    losses = score(X, y, networks)
    return best_seconds(lambda: score(X, y, networks), budget=0.2), losses


def time_kernel(X: Any, y: Any, weights: Any) -> tuple[list[float], Any]:
    """On one core, and on all."""
    import imbcore
    from imbcore_dshmlp.networks import Networks
    from imbcore_dshmlp.objective import Objective, Rows

    objective, networks = Objective.on(Rows(X, y, np.ones(len(y))), y.max() + 1), Networks(weights, X.shape[1])
    losses, seconds = objective.errors(networks), []
    for cores in (1, -1):
        with imbcore.jobs(cores):
            seconds.append(best_seconds(lambda: objective.errors(networks), budget=0.2))
    return seconds, losses


def scoring_speed() -> Iterator[list[object]]:
    from imbcore_dshmlp.networks import Networks, Shape

    rng = np.random.default_rng(0)
    for n_rows, n_inputs, n_classes, max_nodes in POPULATIONS:
        X, y = rng.uniform(-0.4, 0.4, (n_rows, n_inputs)), rng.integers(n_classes, size=n_rows)
        population = Networks.random(100, Shape(n_inputs, n_classes, max_nodes, 0.95), rng)
        layers = population.incoming, population.biases, population.outgoing
        networks = [
            (*(layer[index, present] for layer in layers), population.output_biases[index])
            for index, present in enumerate(population.has_node)
        ]
        (one_core, all_cores), losses = in_own_process(time_kernel, X, y, population.weights)
        peers = [in_own_process(time_numpy, is_tuned, X, y, networks) for is_tuned in (False, True)]
        assert all(np.allclose(losses, theirs, rtol=1e-4) for _, theirs in peers), "the losses differ"
        ratios = [f"{seconds * 1e3:.3g} ms ({seconds / all_cores:.1f} times)" for seconds, _ in peers]
        shape = f"{n_rows:,} x {n_inputs}, {n_classes} classes, up to {max_nodes} nodes"
        yield [shape, f"{one_core * 1e3:.3g} ms", f"{all_cores * 1e3:.3g} ms", *ratios]


def time_fits(path: Path) -> list[object]:
    import imbcore

    X, y = load_csv(path)
    imbcore.Pipeline(learner="dshmlp:generations=3", calibrate=False).fit(X, y)
    models = [imbcore.Pipeline(learner="dshmlp", calibrate=calibrate, random_state=0) for calibrate in (False, True)]
    return [path.stem, f"{len(y):,}", *(best_seconds(lambda m=model: m.fit(X, y), budget=0) for model in models)]


def speed(data: Path) -> None:
    print_table(["100 networks", "one core", "all cores", "NumPy", "tuned NumPy"], scoring_speed())
    paths = [data / "multiclass" / f"{name}.csv" for name in ("glass", "winequality-red", "thyroid")]
    print_table(["dshmlp", "rows", "fit, s", "with calibration, s"], (in_own_process(time_fits, p) for p in paths))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=["quality", "speed"])
    parser.add_argument("--sets", choices=SETS)
    parser.add_argument("--method", choices=METHODS, action="append")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    options = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    if options.part != "speed":
        for group in [options.sets] if options.sets else SETS:
            quality(options.data, SETS[group].split(), options.method or list(METHODS), options.seeds)
    if options.part != "quality":
        speed(options.data)


if __name__ == "__main__":
    main()
