"""A task on its way to a worker and back. It travels as bytes, which only a worker with the client's code opens."""

import pickle
from collections.abc import Mapping
from pathlib import Path

import attrs
import cloudpickle

import imbcore
from imbcore.errors import collected_notices
from imbcore.pipeline import Experiment
from imbcore_compare import serialization
from imbcore_compare.cells import Cell, Task, run_task


def pack_data(experiment: Experiment) -> bytes:
    """The metrics go with each task, since they may come from files."""
    return bytes(cloudpickle.dumps(attrs.evolve(experiment, measures={})))


def pack_task(experiment: Experiment, task: Task) -> bytes:
    models = [method.model for method in task.methods]
    components = serialization.dumps((models, list(experiment.measures.values())))
    outline = attrs.evolve(task, methods=[attrs.evolve(method, model=None) for method in task.methods])
    return pickle.dumps((outline, list(experiment.measures), components))


def run_remotely(packed_data: bytes, packed_task: bytes, folder: Path) -> bytes:
    """On a worker, whose threads the cluster hands out itself, and whose notices nobody would see."""
    with imbcore.jobs(1), collected_notices() as notices:
        outline, metric_names, components = pickle.loads(packed_task)
        (models, metrics), client_paths = serialization.loads(components, folder)
        for model in models:
            if isinstance(model, imbcore.Pipeline):
                model.validate()  # A part that this worker lacks is no failure of the method.
        experiment = attrs.evolve(pickle.loads(packed_data), measures=dict(zip(metric_names, metrics, strict=True)))
        methods = [attrs.evolve(method, model=model) for method, model in zip(outline.methods, models, strict=True)]
        cells = run_task(experiment, attrs.evolve(outline, methods=methods))
    messages = [serialization.with_paths(message, client_paths) for message in dict.fromkeys(notices)]
    return pickle.dumps(([_with_paths(cell, client_paths) for cell in cells], messages))


def unpack_result(packed: bytes) -> tuple[list[Cell], list[str]]:
    """A cell for each of the task's methods, and the notices."""
    cells, notices = pickle.loads(packed)
    return cells, notices


def _with_paths(cell: Cell, paths: Mapping[str, str]) -> Cell:
    if isinstance(cell, str):
        return serialization.with_paths(cell, paths)
    return attrs.evolve(
        cell,
        choices=[serialization.with_paths(sentence, paths) for sentence in cell.choices],
        diagnostics={serialization.with_paths(name, paths): values for name, values in cell.diagnostics.items()},
    )
