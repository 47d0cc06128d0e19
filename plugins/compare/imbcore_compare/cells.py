"""A cell is one method on one fold of one data set. A task is the cells of a fold, which share what they can."""

import contextlib
import warnings
from collections.abc import Callable
from typing import Any

import attrs

import imbcore
from imbcore import Dataset, Fold, Pipeline
from imbcore.components import SharedDraws
from imbcore.data import Split
from imbcore.pipeline import Experiment
from imbcore_compare.methods import Method

Cell = Fold | str
"""A result, or why there is none."""


@attrs.frozen(eq=False)
class Data:
    """A data set, with the arguments that `imbcore.evaluate` takes for one. `cv` replaces the comparison's folds."""

    X: Any
    y: Any
    sample_weight: Any = None
    groups: Any = None
    times: Any = None
    positive: Any = None
    cv: Any = None
    keep: Any = ()


@attrs.frozen(eq=False)
class Task:
    data_name: str
    index: int
    split: Split
    methods: list[Method]


def run_task(experiment: Experiment, task: Task, finished: Callable[[Method, Cell], None] | None = None) -> list[Cell]:
    """The same code runs here and on a cluster. Methods with one sampler go in turn, so that they share its draws."""
    shared: dict[object, Dataset] = {}
    by_sampler: dict[str, list[Method]] = {}
    for method in task.methods:
        by_sampler.setdefault(repr(getattr(method.model, "sampler", None) or method.name), []).append(method)
        if isinstance(model := method.model, Pipeline) and _encoding(model) not in shared:
            with contextlib.suppress(imbcore.ImbcoreError):  # Each method then meets the error in its own cell.
                shared[_encoding(model)] = experiment.training_rows(model, task.split)

    def run_in_turn(methods: list[Method]) -> dict[Method, Cell]:
        # Of this sampler alone, so that they are freed as soon as its methods are done.
        draws = {key: SharedDraws() for key in shared}
        cells = {}
        for method in methods:
            key = _encoding(method.model) if isinstance(method.model, Pipeline) else None
            cells[method] = _attempt(experiment, task, method, shared.get(key), draws.get(key))
            if finished:
                finished(method, cells[method])
        return cells

    done: dict[Method, Cell] = {}
    for cells in imbcore.parallel_map(run_in_turn, by_sampler.values()):
        done |= cells
    return [done[method] for method in task.methods]


def run_remotely(experiment: Experiment, task: Task) -> tuple[list[Cell], list[str]]:
    """On a worker, whose threads the cluster hands out itself, and whose notices nobody would see."""
    with imbcore.jobs(1), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", imbcore.Notice)
        cells = run_task(experiment, task)
    return cells, sorted({str(warning.message) for warning in caught if warning.category is imbcore.Notice})


def _encoding(model: Pipeline) -> object:
    return repr(model.keep), id(model.encoder), model.scale, model.group_copies


def _attempt(
    experiment: Experiment, task: Task, method: Method, rows: Dataset | None, draws: SharedDraws | None
) -> Cell:
    try:
        return experiment.run(method.model, task.index, task.split, rows, draws)
    except Exception as error:  # A failing method stops nothing.
        return str(error) if isinstance(error, imbcore.ImbcoreError) else f"{type(error).__name__}: {error}"
