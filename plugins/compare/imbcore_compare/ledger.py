"""The cells that are done, whether now or in an earlier run."""

import threading
from collections.abc import Callable, Mapping

import attrs
import numpy as np

from imbcore import Fold, Trial
from imbcore_compare.cells import Cell, Task
from imbcore_compare.keys import Keys, digest
from imbcore_compare.methods import Method
from imbcore_compare.store import Store


class KeptCells:
    """A store's cells by task and method. Each data set and each method is fingerprinted once."""

    def __init__(self, store: Store, trials: Mapping[str, Trial]) -> None:
        self.store, self.trials, self.keys = store, trials, Keys()
        self.trial_keys = {name: self.keys.of_trial(trial) for name, trial in trials.items()}
        self.model_keys: dict[Method, str] = {}

    def read(self, task: Task, method: Method) -> Fold | None:
        classes = np.sort(self.trials[task.data_name].data.classes)
        return self.store.read(self._key(task, method), classes, task.index)

    def write(self, task: Task, method: Method, fold: Fold) -> None:
        self.store.write(self._key(task, method), fold, task.data_name, method.name)

    def _key(self, task: Task, method: Method) -> str:
        if method not in self.model_keys:
            self.model_keys[method] = self.keys.of_model(method.model)
        return digest(self.trial_keys[task.data_name], self.model_keys[method], *task.split)


class Ledger:
    def __init__(self, kept: KeptCells | None, progress: Callable[[int], None] | None) -> None:
        self.kept, self.progress = kept, progress
        self.cells: dict[tuple[str, str, int], Cell] = {}
        self.reused = self.to_run = 0
        self.lock = threading.Lock()

    def still_to_run(self, tasks: list[Task]) -> list[Task]:
        """The tasks without the methods whose cells were kept, which are entered as done."""
        remaining = []
        for task in tasks:
            missing = []
            for method in task.methods:
                if self.kept and (fold := self.kept.read(task, method)):
                    self.cells[task.data_name, method.name, task.index] = fold
                    self.reused += 1
                else:
                    missing.append(method)
            if missing:
                remaining.append(attrs.evolve(task, methods=missing))
                self.to_run += len(missing)
        return remaining

    def add(self, task: Task, method: Method, cell: Cell) -> None:
        # A failure is not kept: its cause may be mended by the next run.
        if self.kept and isinstance(cell, Fold):
            self.kept.write(task, method, cell)
        with self.lock:
            self.cells[task.data_name, method.name, task.index] = cell
            if self.progress:
                self.progress(self.to_run)

    def by_method(self, tasks: list[Task]) -> dict[tuple[str, str], list[Cell]]:
        """By data set and method, the cell of each of these finished tasks."""
        cells: dict[tuple[str, str], list[Cell]] = {}
        for task in tasks:
            for method in task.methods:
                cell = self.cells[task.data_name, method.name, task.index]
                cells.setdefault((task.data_name, method.name), []).append(cell)
        return cells
