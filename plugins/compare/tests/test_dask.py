"""A real scheduler and workers, on loopback. No test leaves a default client, which the command does not have."""

import json
import os
import shutil
import subprocess
import sys
import threading
import warnings
from pathlib import Path

import numpy as np
import pytest

import imbcore
import imbcore_learners
from imbcore.errors import collected_notices
from imbcore.testing.data import blobs
from imbcore_compare import compare, environment, serialization
from imbcore_compare.keys import Keys

distributed = pytest.importorskip("distributed")
METHODS = ["random-over+logistic", "random-under+tree"]
PARTS = """
from sklearn.naive_bayes import GaussianNB
import imbcore

@imbcore.component()
class Flagged(imbcore.Metric):
    def measure(self, outcome):
        return (outcome.decisions == outcome.positive).mean()

@imbcore.component()
class Copier(imbcore.OverSampler):
    def grow(self, data, pool, rng):
        imbcore.notice("The copier ran.")
        return imbcore.Plan.copy(pool.rows[pool.seeds(rng)])

class Bayes(GaussianNB):
    pass
"""


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes, self.workers = folder, [], []

    def start(self, *args, **variables):
        command = [sys.executable, "-m", "dask", *args, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", self.folder / "scheduler.json"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        variables["DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT"] = "4s"  # How long a dead worker is waited for.
        self.processes.append(subprocess.Popen(command, cwd=self.folder, env=os.environ | variables, **quiet))
        return self.processes[-1]

    def add_worker(self, **variables):
        options = ["--no-nanny", "--nthreads", "2", "--local-directory", self.folder]
        self.workers.append(self.start("worker", *options, **variables))

    def remove_workers(self):
        self.client.retire_workers(list(self.client.nthreads()), close_workers=False, remove=True)
        while self.workers:
            self.workers.pop().kill()

    def ensure_workers(self, count):
        while len(self.workers) < count:
            self.add_worker()
        self.client.wait_for_workers(count, timeout=90)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        # Dask's memory manager drops an idle worker's copy of the data at times, which that worker may fetch again.
        cluster.start("scheduler", "--port", "0", DASK_DISTRIBUTED__SCHEDULER__ACTIVE_MEMORY_MANAGER__START="False")
        address = {"scheduler_file": cluster.folder / "scheduler.json"}
        with distributed.Client(**address, timeout=90, set_as_default=False) as cluster.client:
            yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


def scores(document):
    return [(result["method"], result["metrics"]) for result in document["results"]]


def test_the_command_as_a_process_gives_the_local_numbers_with_parts_from_a_file(cluster, cli, churn_csv):
    cluster.ensure_workers(2)
    Path("my parts.py").write_text(PARTS)
    command = ["compare", str(churn_csv), "--no-baselines", "--cv", "3", "--metric", "f1"]
    command += ["--metric", "my parts.py::Flagged", "--method", "my parts.py::Copier+logistic"]
    command += ["--method", "class-weight:learner=(my parts.py::Bayes)", "--method", METHODS[1]]
    process = [sys.executable, "-m", "imbcore", *command, "--json", "--dask", cluster.client.scheduler.address]
    done = subprocess.run(process, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    assert all(metrics for _, metrics in scores(json.loads(done.stdout)))
    assert scores(json.loads(done.stdout)) == scores(cli.json(*command))
    assert done.stderr.count("Note: The copier ran.") == 1

    def arrivals(dask_worker):
        return sum("imbcore-data" in key for transfer in dask_worker.transfer_incoming_log for key in transfer["keys"])

    assert sum(cluster.client.run(arrivals).values()) <= 1


def test_a_worker_may_die(cluster):
    cluster.ensure_workers(2)
    data, doomed = blobs(400, 60), cluster.workers.pop()
    remote = compare(data, METHODS, baselines=False, dask=cluster.client, progress=lambda total: doomed.kill())
    assert doomed.wait(timeout=30) != 0
    assert scores(remote.as_document()) == scores(compare(data, METHODS, baselines=False).as_document())


def test_a_worker_with_other_code_is_refused_even_if_it_joins_later(cluster, tmp_path, monkeypatch):
    edited = shutil.copytree(Path(imbcore_learners.__file__).parent, tmp_path / "other" / "imbcore_learners")
    (edited / "patch.py").write_text("PENALTY = 2\n")
    cluster.remove_workers()
    wait = distributed.as_completed

    def join_and_wait(*args, **options):
        cluster.add_worker(PYTHONPATH=str(edited.parent))
        return wait(*args, **options)

    monkeypatch.setattr(distributed, "as_completed", join_and_wait)
    for _ in ("joins later", "is there"):
        with pytest.raises(imbcore.ImbcoreError, match=r"127.0.0.1.*: it has other source code for imbcore_learners\."):
            compare(blobs(60, 20), METHODS, dask=cluster.client, results=tmp_path / "kept")
    assert len(cluster.workers) == 1
    assert not list((tmp_path / "kept").iterdir())
    cluster.remove_workers()


def test_each_library_and_package_that_differs_is_named(monkeypatch):
    expected = Keys().environment(imbcore.Pipeline(learner="logistic"))
    assert environment.differences(expected) == []
    expected["packages"] |= {"imbcore": "older", "imbcore_absent": "some"}
    monkeypatch.setattr(np, "__version__", "1.0")
    version, *packages = environment.differences(expected)
    assert version.startswith("numpy is 1.0")
    assert packages == ["it has other source code for imbcore", "it lacks imbcore_absent"]


@pytest.mark.parametrize("was_checked_before", [True, False])
def test_code_that_changed_under_a_running_worker_is_named(tmp_path, monkeypatch, was_checked_before):
    monkeypatch.syspath_prepend(tmp_path)
    helper = tmp_path / "old_helper.py"
    helper.write_text("PENALTY = 2\n")
    expected = environment.describe([], ["old_helper"], [])
    monkeypatch.setattr(sys, "_imbcore_hashes_at_import", {})  # From here on, this process is the worker.
    helper.write_text("PENALTY = 1\n")
    if was_checked_before:
        assert environment.differences(expected) == ["it has other source code for old_helper"]
    __import__("old_helper")
    helper.write_text("PENALTY = 2\n")
    found = environment.differences(expected)
    del sys.modules["old_helper"]
    assert found == ["it loaded an earlier state of old_helper"]


@pytest.mark.parametrize("on_worker", [None, "raise RuntimeError('another file')"])
def test_parts_arrive_where_their_file_is_absent_or_another(cli, tmp_path, on_worker):
    Path("parts.py").write_text(PARTS)
    tuned = imbcore.Pipeline(sampler="parts.py::Copier", learner="class-weight:learner=[parts.py::Bayes,tree]")
    pickled = serialization.dumps((tuned, imbcore.metric("parts.py::Flagged")))
    Path("parts.py").unlink()
    if on_worker:
        Path("parts.py").write_text(on_worker)
    (model, metric), _ = serialization.loads(pickled, tmp_path)
    with collected_notices():
        assert 0 < metric(model.fit(*blobs(60, 20)), *blobs(60, 20)) < 1


def test_threads_collect_their_own_notices_and_silence_no_others():
    inside, heard = threading.Barrier(2), {}

    def work(name):
        with collected_notices() as heard[name]:
            inside.wait()
            imbcore.notice(name)
            inside.wait()

    threads = [threading.Thread(target=work, args=[name]) for name in "ab"]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        imbcore.notice("afterwards")
    assert heard == {"a": ["a"], "b": ["b"]}
    assert [str(warning.message) for warning in caught] == ["afterwards"]
