import threading
import time
import warnings

import pytest
import sklearn
import threadpoolctl
from sklearn.dummy import DummyClassifier
from threadpoolctl import threadpool_info

import imbcore


def test_nested_maps_keep_their_order_and_share_the_cores():
    lock, running, peaks = threading.Lock(), [0], []

    def leaf(value):
        with lock:
            running[0] += 1
            peaks.append(running[0])
        time.sleep(0.002)
        with lock:
            running[0] -= 1
        return value

    with imbcore.jobs(3):
        result = imbcore.parallel_map(lambda row: imbcore.parallel_map(leaf, range(row)), range(9))
    assert result == [list(range(row)) for row in range(9)]
    assert max(peaks) == 3


def test_one_job_stays_on_the_calling_thread():
    with imbcore.jobs(1):
        assert set(imbcore.parallel_map(lambda _: threading.get_ident(), range(5))) == {threading.get_ident()}


def test_an_error_reaches_the_caller_and_blas_is_restored():
    def threads():
        return [library["num_threads"] for library in threadpool_info()]

    before = threads()
    with imbcore.jobs(2), pytest.raises(ZeroDivisionError):
        imbcore.parallel_map(lambda value: 1 / value, [3, 2, 0, 1])
    assert set(imbcore.parallel_map(lambda _: max(threads(), default=1), range(4))) == {1}
    assert threads() == before


def in_two_threads(function):
    """Both calls are under way at once."""
    both = threading.Barrier(2, timeout=30)

    def task(item):
        both.wait()
        return function(item)

    with imbcore.jobs(2):
        return imbcore.parallel_map(task, range(2))


def test_scikit_learns_configuration_reaches_the_workers():
    with sklearn.config_context(working_memory=7):
        assert in_two_threads(lambda _: sklearn.get_config()["working_memory"]) == [7, 7]


def test_workers_that_catch_warnings_lose_no_notice_and_leave_the_filters_alone():
    entered, left = threading.Event(), threading.Event()

    def overlap(item):
        """The second block starts inside the first and ends after it, so it restores the first one's filters."""
        if item:
            entered.wait()
        with warnings.catch_warnings(action="ignore"):
            entered.set()
            both.wait()
            imbcore.notice(f"from {item}")
            if item:
                left.wait()
        left.set()

    both = threading.Barrier(2, timeout=30)
    with warnings.catch_warnings(record=True, action="always") as caught:
        in_two_threads(overlap)
        imbcore.notice("afterwards")
    assert sorted(str(warning.message) for warning in caught) == ["afterwards", "from 0", "from 1"]


def test_an_interrupt_stops_the_work_that_is_nested_in_other_threads():
    done, caller = [], threading.current_thread()

    def work(_):
        if threading.current_thread() is caller:
            raise KeyboardInterrupt
        try:
            imbcore.parallel_map(lambda item: done.append(time.sleep(0.01)), range(3000))
        finally:
            ended.set()

    ended = threading.Event()
    with pytest.raises(KeyboardInterrupt):
        in_two_threads(work)
    assert ended.wait(60)
    assert len(done) < 3000


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_lone_learner_of_another_library_gets_the_allowed_cores(n_jobs):
    class Counting(DummyClassifier):
        def fit(self, X, y):
            self.threads_ = {it["num_threads"] for it in threadpoolctl.threadpool_info() if it["user_api"] == "openmp"}
            return super().fit(X, y)

    model = imbcore.Pipeline(learner=Counting(), calibrate=False, n_jobs=n_jobs).fit([[0.0], [1.0]], [0, 1])
    assert model.learner_.estimator_.threads_ == {n_jobs}
