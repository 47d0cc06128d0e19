"""A cell is one method on one fold of one data set. A task is the cells of a fold, which share what they can."""

import contextlib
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
    """A data set for `compare`, with what is known of its rows.

    Parameters
    ----------
    X, y
        A table, and a label for each row.
    sample_weight, groups, times
        A value for each row. No group is on both sides of a split. With times, the folds are periods, and each is
        tested after training on its past.
    positive
        The class that two-class metrics are about, if not the usual one.
    cv
        Folds for this data set alone: a number, a scikit-learn splitter, or pairs of training and test rows.
    keep
        Columns to use although they look like identifiers or constants, or "all".
    text
        Columns of free text, if they do not look it.

    Examples
    --------
    >>> from imbcore_compare import Data, compare
    >>> days = Data(X, y, times=np.arange(len(y)) // 10, cv=3)
    >>> result = compare(days, ["logistic"], baselines=False)
    >>> len(result.evaluation("data", "logistic").folds)
    3
    """

    X: Any
    y: Any
    sample_weight: Any = None
    groups: Any = None
    times: Any = None
    positive: Any = None
    cv: Any = None
    keep: Any = ()
    text: Any = ()


@attrs.frozen(eq=False)
class Task:
    """The methods to run on one fold."""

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
        if isinstance(model := method.model, Pipeline) and _encoding_key(model) not in shared:
            with contextlib.suppress(imbcore.ImbcoreError):  # Each method then meets the error in its own cell.
                shared[_encoding_key(model)] = experiment.training_rows(model, task.split)

    def run_in_turn(methods: list[Method]) -> dict[Method, Cell]:
        # Of this sampler alone, so that they are freed as soon as its methods are done.
        draws = {key: SharedDraws() for key in shared}
        cells = {}
        for method in methods:
            key = _encoding_key(method.model) if isinstance(method.model, Pipeline) else None
            cells[method] = _run_cell(experiment, task, method, shared.get(key), draws.get(key))
            if finished:
                finished(method, cells[method])
        return cells

    done: dict[Method, Cell] = {}
    for cells in imbcore.parallel_map(run_in_turn, by_sampler.values()):
        done |= cells
    return [done[method] for method in task.methods]


def _encoding_key(model: Pipeline) -> object:
    is_frozen = type(model.learner).__name__ == "FrozenEstimator"  # It gets its columns as they are.
    return repr((model.keep, model.text)), id(model.encoder), model.scale, model.group_copies, is_frozen


def _run_cell(
    experiment: Experiment, task: Task, method: Method, rows: Dataset | None, draws: SharedDraws | None
) -> Cell:
    try:
        return experiment.run(method.model, task.index, task.split, rows, draws)
    except Exception as error:  # A failing method stops nothing.
        return str(error) if isinstance(error, imbcore.ImbcoreError) else f"{type(error).__name__}: {error}"
