"""Tasks on a Dask cluster."""

import contextlib
import pickle
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import cloudpickle

import imbcore
from imbcore import ImbcoreError
from imbcore.pipeline import Experiment
from imbcore_compare import environment, remote
from imbcore_compare.cells import Cell, Task
from imbcore_compare.keys import Keys
from imbcore_compare.methods import Method

CONNECTION_SECONDS = 10


def run_on_cluster(
    cluster: Any,
    experiments: Mapping[str, Experiment],
    tasks: Sequence[Task],
    finished: Callable[[Task, Method, Cell], None],
) -> None:
    """`cluster` is a scheduler's address or a client."""
    try:
        import distributed
    except ImportError as error:
        raise ImbcoreError("A Dask cluster needs the package `distributed`, here and on the workers.") from error
    methods = dict.fromkeys(method for task in tasks for method in task.methods)
    metrics = [experiment.measures for experiment in experiments.values()]
    expected = Keys().environment([metrics, [method.model for method in methods]])
    with contextlib.ExitStack() as stack:
        client = stack.enter_context(_connect(distributed, cluster)) if isinstance(cluster, str) else cluster
        # Each task checks its worker too. This refuses at once, and a worker that dies meanwhile is no matter.
        for address, found in client.run(_by_value(environment.differences), expected, on_error="ignore").items():
            _require_equal(address, found)

        def submit(kind: str, function: Callable[..., Any], *arguments: Any) -> Any:
            future = client.submit(function, *arguments, key=f"imbcore-{kind}-{uuid.uuid4().hex}")
            stack.callback(future.release)  # After an error, the cluster does not go on with the rest.
            return future

        # As the result of a task rather than scattered, a data set survives the loss of the workers that hold it.
        names = dict.fromkeys(task.data_name for task in tasks)
        data = {name: submit("data", bytes, remote.pack_data(experiments[name])) for name in names}
        run, running = _by_value(environment.run_if_equal), {}
        for task in tasks:
            packed = remote.pack_task(experiments[task.data_name], task)
            running[submit("fold", run, expected, data[task.data_name], packed)] = task
        for future in distributed.as_completed(running, loop=client.loop):
            task = running[future]
            for method, cell in zip(task.methods, _cells(distributed, future, task), strict=True):
                finished(task, method, cell)
            future.release()


def _cells(distributed: Any, future: Any, task: Task) -> list[Cell]:
    try:
        address, found, packed = future.result()
    except distributed.KilledWorker:
        return ["The workers that ran this fold kept dying."] * len(task.methods)
    except ImbcoreError as error:
        raise ImbcoreError(f"On a Dask worker: {error} Workers need the same plugins and modules.") from error
    except Exception as error:
        raise ImbcoreError(
            f"The cluster failed: {error!r}. It must stay up, and its workers need the same plugins and modules."
        ) from error
    _require_equal(address, found)
    cells, notices = remote.unpack_result(packed)
    for message in notices:
        imbcore.notice(message)
    return cells


def _require_equal(address: str, differences: list[str]) -> None:
    if differences:
        raise ImbcoreError(
            f"The Dask worker at {address} does not run the same code as this process: {'; '.join(differences)}. "
            f"Install the same there, and restart the worker."
        )


def _by_value(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function of `environment`, in a form that the scheduler and the workers can load with no imbcore."""
    cloudpickle.register_pickle_by_value(environment)
    pickled = cloudpickle.dumps(function)

    def call(*arguments: Any) -> Any:
        return pickle.loads(pickled)(*arguments)

    return call


def _connect(distributed: Any, address: str) -> Any:
    try:
        client = distributed.Client(address, timeout=CONNECTION_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ImbcoreError(f"No Dask scheduler answers at {address}. Start one with `dask scheduler`.") from error
    if not client.nthreads():
        imbcore.notice(f"The scheduler at {address} has no workers yet. The run waits for one.")
    return client
