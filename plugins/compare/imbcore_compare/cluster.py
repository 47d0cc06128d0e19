"""Tasks on a Dask cluster."""

import contextlib
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import imbcore
from imbcore import ImbcoreError
from imbcore.pipeline import Experiment
from imbcore_compare.cells import Cell, Task, run_remotely
from imbcore_compare.methods import Method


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
    with contextlib.ExitStack() as stack:
        client = stack.enter_context(_connected(distributed, cluster)) if isinstance(cluster, str) else cluster
        # As the result of a task rather than scattered, a data set is sent to each worker once and survives its loss.
        names = {task.data_name for task in tasks}
        held = {
            name: client.submit(_Parcel(experiments[name]), key=f"imbcore-data-{uuid.uuid4().hex}") for name in names
        }
        running = {client.submit(run_remotely, held[task.data_name], task, pure=False): task for task in tasks}
        for future in distributed.as_completed(running):
            task = running.pop(future)
            try:
                cells, notices = future.result()
            except distributed.KilledWorker:
                cells, notices = ["The workers that ran this fold kept dying."] * len(task.methods), []
            except Exception as error:
                raise ImbcoreError(f"The cluster failed: {error!r}. Its workers need the same plugins.") from error
            for message in notices:
                imbcore.notice(message)
            for method, cell in zip(task.methods, cells, strict=True):
                finished(task, method, cell)


class _Parcel:
    """Carries a value past Dask's search of a task's arguments."""

    def __init__(self, content: Experiment) -> None:
        self.content = content

    def __call__(self) -> Experiment:
        return self.content


def _connected(distributed: Any, address: str) -> Any:
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ImbcoreError(f"No Dask scheduler answers at {address}. Start one with `dask scheduler`.") from error
    if not client.nthreads():
        imbcore.notice(f"The scheduler at {address} has no workers yet. The run waits for one.")
    return client
