"""From methods and data sets to a finished comparison."""

import functools
import shlex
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
from imbcore_compare.methods import Method, as_methods, threshold_goal, with_goal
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

    Parameters
    ----------
    data
        `(X, y)`, a `Data`, or a dict of those by name. A lone data set is called "data".
    methods
        Texts such as "smote+svm", or a dict from name to text or classifier. None stands for a shortlist.
    metrics
        The metrics, as specs or objects. Methods are ranked by the first.
    cv, repeats
        A number of shuffled, stratified folds, and how often to draw them. `cv` may also be a scikit-learn splitter,
        or pairs of training and test rows. Such folds, and periods of time, are not repeated.
    baselines
        Add a plain learner: alone, with class weights, and with a tuned threshold.
    control
        The name of a method. The others are then tested against it alone.
    group_copies
        Keep copies of a row on one side of every split.
    probabilities
        Keep calibrated probabilities, even if no metric needs them.
    results
        A folder that keeps finished cells, which later runs reuse.
    random_state, n_jobs
        The seed of the folds, and of a model that has none of its own. The most cores to use.
    dask
        A Dask scheduler's address, or a client. Its workers must run the same code as this process.
    progress
        Called with the number of cells to run, as each ends.

    Returns
    -------
    Comparison
        The ranks, the tests, each evaluation and the verdict.

    Examples
    --------
    >>> from imbcore_compare import compare
    >>> methods = ["smote+logistic", "random-under+tree"]
    >>> result = compare((X, y), methods, metrics="roc-auc", cv=3, baselines=False)
    >>> result.ranks
    {'smote+logistic': 1.0, 'random-under+tree': 2.0}
    >>> result.verdict().partition("train it with: ")[2]
    'imbcore pipeline DATA --sampler smote --learner logistic --save model.imb'
    """
    store = None if results is None else Store(results)
    sets = _data_sets(data)
    experiments = {
        name: _experiment(given, metrics, group_copies, probabilities, random_state) for name, given in sets.items()
    }
    measures = next(iter(experiments.values())).measures
    metric_name, metric = next(iter(measures.items()))
    goal = threshold_goal(metric_name, metric)
    listed = as_methods(methods)
    if baselines:
        listed = with_baselines(listed, goal)
    listed = [with_goal(method, goal, metric_name, random_state) for method in listed]
    if control is not None and control not in (names := [method.name for method in listed]):
        raise ImbcoreError(f"The control {control!r} is not among the methods. {suggestion(control, names)}")
    folds = {name: _folds(name, experiments[name], given, cv, repeats) for name, given in sets.items()}

    tasks = []
    for name, given in sets.items():
        prepared = [_prepared(method, experiments[name], given, metric) for method in listed]
        tasks += [Task(name, index, split, prepared) for index, split in enumerate(folds[name])]
    tracker = CellTracker(tasks, None if store is None else StoredCells(store, experiments), progress)
    _run(tracker.still_to_run(), experiments, tracker, n_jobs, dask)
    return Comparison(
        methods=listed,
        cells=tracker.by_method(),
        measures=measures,
        folds=folds,
        timed=frozenset(name for name, given in sets.items() if given.times is not None),
        data_arguments=_data_arguments(list(sets.values()), group_copies),
        control=control,
        reused=tracker.reused,
    )


def _data_sets(data: Any) -> dict[str, Data]:
    named = data if isinstance(data, Mapping) else {"data": data}
    if not named:
        raise ImbcoreError("There is no data set to compare on.")
    return {str(name): given if isinstance(given, Data) else Data(*given) for name, given in named.items()}


def _data_arguments(sets: list[Data], group_copies: bool) -> str:
    """Without these options, `imbcore pipeline` would train another model than the one that was compared."""
    words = ["DATA"]
    for option, field in (("--weight", "sample_weight"), ("--group", "groups"), ("--time", "times")):
        if all(getattr(given, field) is not None for given in sets):
            words += [option, "COLUMN"]
    if len(sets) == 1 and sets[0].positive is not None:
        words += ["--positive", str(sets[0].positive)]
    if not group_copies:
        words.append("--split-copies")
    return shlex.join(words)


def _experiment(given: Data, metrics: Any, group_copies: bool, probabilities: bool, random_state: int) -> Experiment:
    rows = Pipeline(keep=given.keep, text=given.text, group_copies=group_copies).dataset(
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
        model.set_params(keep=given.keep, text=given.text, tune_for=metric)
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
