import pytest

import imbcore
import imbcore_compare
from imbcore.testing.data import blobs


@pytest.fixture
def heard():
    events = []

    class Tracker:
        @imbcore.hookimpl
        def imbcore_run_started(self, method, data, total):
            events.append((method, data, "started", total))

        @imbcore.hookimpl
        def imbcore_fold_finished(self, fold, method, data):
            events.append((method, data, "fold", len(fold.metrics)))

        @imbcore.hookimpl
        def imbcore_run_finished(self, method, data, evaluation, error):
            events.append((method, data, "finished", error or len(evaluation.folds)))

    imbcore.register(Tracker)
    yield events
    imbcore.unregister(Tracker)


def run_of(events, method, data):
    return [event[2:] for event in events if event[:2] == (method, data)]


TWO_FOLDS = [("started", 2), ("fold", 1), ("fold", 1), ("finished", 2)]


def test_the_command_names_its_method_and_its_file(cli, churn_csv, heard):
    cli("pipeline", churn_csv, "--sampler", "smote", "--learner", "tree", "--cv", 2, "--metric", "f1")
    assert run_of(heard, "smote + tree", "churn.csv") == TWO_FOLDS


def test_a_comparison_has_a_run_for_each_method_and_data_set_also_when_its_cells_are_stored(heard, tmp_path):
    sets = {"first": blobs(30, 10), "second": blobs(40, 10)}
    for _ in range(2):
        heard.clear()
        imbcore_compare.compare(sets, ["tree", "knn"], metrics="f1", cv=2, repeats=1, baselines=False, results=tmp_path)
        assert [run_of(heard, method, data) for method in ("tree", "knn") for data in sets] == [TWO_FOLDS] * 4


def test_a_run_that_fails_ends_too(heard):
    with pytest.raises(imbcore.ImbcoreError, match="no class 7"):
        imbcore.evaluate(imbcore.Pipeline(learner="tree", costs={7: 1}), *blobs(30, 10), cv=2)
    [started, (event, error)] = run_of(heard, "tree", "data")
    assert (started, event, "no class 7" in error) == (("started", 2), "finished", True)


def test_a_failing_listener_costs_neither_the_run_nor_the_other_listeners(heard):
    class Broken:
        @imbcore.hookimpl
        def imbcore_fold_finished(self):
            raise ConnectionError

    imbcore.register(Broken)
    with pytest.warns(imbcore.Notice, match="Broken failed in imbcore_fold_finished"):
        imbcore.evaluate(imbcore.Pipeline(learner="tree"), *blobs(30, 10), cv=2, metrics="f1")
    imbcore.unregister(Broken)
    assert run_of(heard, "tree", "data") == TWO_FOLDS
