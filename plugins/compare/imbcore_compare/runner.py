"""From methods and data sets to a finished comparison."""

import functools
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import attrs

import imbcore
from imbcore import ImbcoreError, Metric, Pipeline
from imbcore.data import Split
from imbcore.errors import suggestion
from imbcore.pipeline import Experiment
from imbcore_compare.baselines import with_baselines
from imbcore_compare.cells import Data, Task, run_task
from imbcore_compare.comparison import Comparison
from imbcore_compare.methods import Method, aimed, as_methods, threshold_goal
from imbcore_compare.store import Store
from imbcore_compare.tracker import CellTracker, StoredCells

DEFAULT_METRICS = ("f1", "average-precision", "balanced-accuracy", "roc-auc")


def compare(
    data: Any,
    methods: Iterable[str] | Mapping[str, Any] | None = None,
    *,
    metrics: Any = DEFAULT_METRICS,
    cv: Any = 5,
    repeats: int = 2,
    baselines: bool = True,
    control: str | None = None,
    group_copies: bool = True,
    probabilities: bool = False,
    results: str | Path | None = None,
    random_state: int = 0,
    n_jobs: int | None = None,
    dask: Any = None,
    progress: Callable[[int], None] | None = None,
) -> Comparison:
    """Run every method on the same folds of every data set, and rank them by the first metric.

    `data` is `(X, y)`, a `Data`, or a dict of those by name. `methods` are texts such as "smote+svm", or a dict from
    name to text or classifier. `results` is a folder that keeps finished cells. `dask` is a scheduler's address or a
    client. `progress` is called with the number of cells to run, as each ends.
    """
    sets = _data_sets(data)
    experiments = {
        name: _experiment(given, metrics, group_copies, probabilities, random_state) for name, given in sets.items()
    }
    measures = next(iter(experiments.values())).measures
    metric_name, metric = next(iter(measures.items()))
    goal = threshold_goal(metric_name, metric)
    listed = with_baselines(as_methods(methods), goal) if baselines else as_methods(methods)
    listed = [aimed(method, goal, metric_name, random_state) for method in listed]
    if control is not None and control not in (names := [method.name for method in listed]):
        raise ImbcoreError(f"The control {control!r} is not among the methods. {suggestion(control, names)}")
    folds = {name: _folds(name, experiments[name], given, cv, repeats) for name, given in sets.items()}

    tasks = []
    for name, given in sets.items():
        prepared = [_prepared(method, experiments[name], given, metric) for method in listed]
        tasks += [Task(name, index, split, prepared) for index, split in enumerate(folds[name])]
    tracker = CellTracker(tasks, None if results is None else StoredCells(Store(results), experiments), progress)
    _run(tracker.still_to_run(), experiments, tracker, n_jobs, dask)
    return Comparison(
        methods=listed,
        cells=tracker.by_method(),
        measures=measures,
        folds=folds,
        control=control,
        reused=tracker.reused,
    )


def _data_sets(data: Any) -> dict[str, Data]:
    named = data if isinstance(data, Mapping) else {"data": data}
    if not named:
        raise ImbcoreError("There is no data set to compare on.")
    return {str(name): given if isinstance(given, Data) else Data(*given) for name, given in named.items()}


def _experiment(given: Data, metrics: Any, group_copies: bool, probabilities: bool, random_state: int) -> Experiment:
    rows = Pipeline(keep=given.keep, group_copies=group_copies).dataset(
        given.X, given.y, given.sample_weight, given.groups, given.times
    )
    return Experiment.of(rows, metrics, given.positive, probabilities, random_state=random_state)


def _folds(name: str, experiment: Experiment, given: Data, cv: Any, repeats: int) -> list[Split]:
    cv = cv if given.cv is None else given.cv
    try:
        return experiment.folds(cv, repeats if isinstance(cv, int) and given.times is None else 1)
    except ImbcoreError as error:
        raise ImbcoreError(f"{name}: {error}") from error


def _prepared(method: Method, experiment: Experiment, given: Data, metric: Metric) -> Method:
    model = experiment.prepared(method.model)
    if method.options:
        model.set_params(keep=given.keep, tune_for=metric)
    return attrs.evolve(method, model=model)


def _run(
    tasks: list[Task], experiments: Mapping[str, Experiment], tracker: CellTracker, n_jobs: int | None, dask: Any
) -> None:
    def run_here(task: Task) -> None:
        run_task(experiments[task.data_name], task, functools.partial(tracker.add, task))

    if dask is None:
        with imbcore.jobs(n_jobs):
            imbcore.parallel_map(run_here, tasks)
    elif tasks:
        from imbcore_compare.cluster import run_on_cluster

        run_on_cluster(dask, experiments, tasks, tracker.add)
