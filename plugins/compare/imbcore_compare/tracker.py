"""The cells that are done, whether now or in an earlier run."""

import threading
from collections import Counter
from collections.abc import Callable, Mapping

import attrs
import numpy as np

from imbcore import Evaluation, Fold
from imbcore.pipeline import Announcer, Experiment
from imbcore_compare.cells import Cell, Task
from imbcore_compare.keys import Keys, digest
from imbcore_compare.methods import Method
from imbcore_compare.store import Store


class StoredCells:
    """A store's cells by task and method. Each data set and each method is fingerprinted once."""

    def __init__(self, store: Store, experiments: Mapping[str, Experiment]) -> None:
        self.store, self.experiments, self.keys = store, experiments, Keys()
        self.experiment_keys = {name: self.keys.of_experiment(experiment) for name, experiment in experiments.items()}
        self.model_keys: dict[Method, str] = {}

    def read(self, task: Task, method: Method) -> Fold | None:
        classes = np.sort(self.experiments[task.data_name].data.classes)
        return self.store.read(self._key(task, method), classes, task.index)

    def write(self, task: Task, method: Method, fold: Fold) -> None:
        self.store.write(self._key(task, method), fold, task.data_name, method.name)

    def _key(self, task: Task, method: Method) -> str:
        if method not in self.model_keys:
            self.model_keys[method] = self.keys.of_model(method.model)
        return digest(self.experiment_keys[task.data_name], self.model_keys[method], *task.split)


class CellTracker:
    """Gathers the cells, stores them, and tells the listeners of each run: one method on one data set."""

    def __init__(self, tasks: list[Task], stored: StoredCells | None, progress: Callable[[int], None] | None) -> None:
        self.tasks, self.stored, self.progress = tasks, stored, progress
        totals = Counter((task.data_name, method.name) for task in tasks for method in task.methods)
        self.announcers = {(data, method): Announcer(method, data, total) for (data, method), total in totals.items()}
        self.cells: dict[tuple[str, str], dict[int, Cell]] = {run: {} for run in totals}
        self.reused = self.to_run = 0
        self.lock = threading.Lock()

    def still_to_run(self) -> list[Task]:
        """The tasks without the methods whose cells were stored, which are entered as done."""
        for announcer in self.announcers.values():
            announcer.started()
        remaining = []
        for task in self.tasks:
            missing = []
            for method in task.methods:
                if self.stored and (fold := self.stored.read(task, method)):
                    self._enter(task, method, fold)
                    self.reused += 1
                else:
                    missing.append(method)
            if missing:
                remaining.append(attrs.evolve(task, methods=missing))
                self.to_run += len(missing)
        return remaining

    def add(self, task: Task, method: Method, cell: Cell) -> None:
        # A failure is not stored: its cause may be mended by the next run.
        if self.stored and isinstance(cell, Fold):
            self.stored.write(task, method, cell)
        with self.lock:
            self._enter(task, method, cell)
            if self.progress:
                self.progress(self.to_run)

    def _enter(self, task: Task, method: Method, cell: Cell) -> None:
        cells, announcer = self.cells[task.data_name, method.name], self.announcers[task.data_name, method.name]
        cells[task.index] = cell
        if isinstance(cell, Fold):
            announcer.fold_finished(cell)
        if len(cells) == announcer.total:
            ordered = [cells[index] for index in sorted(cells)]
            if errors := [found for found in ordered if isinstance(found, str)]:
                announcer.failed(errors[0])
            else:
                announcer.finished(Evaluation([found for found in ordered if isinstance(found, Fold)]))

    def by_method(self) -> dict[tuple[str, str], list[Cell]]:
        """By data set and method, the cell of each fold."""
        return {run: [cells[index] for index in sorted(cells)] for run, cells in self.cells.items()}
