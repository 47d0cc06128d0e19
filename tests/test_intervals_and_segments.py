import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats
from sklearn.metrics import recall_score

import imbcore
from imbcore import Outcome, Pipeline
from imbcore.data import band_names, round_edges
from imbcore.pipeline import cross_calibrated
from imbcore.pipeline.intervals import Tested as HeldOutRows
from imbcore.pipeline.intervals import interval_of
from imbcore.testing.data import blobs

BALANCED = Pipeline(learner="logistic:class_weight=balanced")


def recall_interval(is_hit, **context):
    truth = np.arange(2 * len(is_hit)) % 2
    outcome = Outcome.of(truth, np.repeat(is_hit, 2).astype(int), positive=1)
    data = imbcore.Dataset(
        np.arange(len(truth))[:, None], truth, **{key: np.repeat(it, 2) for key, it in context.items()}
    )
    return interval_of(imbcore.metric("recall").of, (0, 1), [HeldOutRows(outcome, np.arange(len(truth)))], data)


@pytest.mark.parametrize("context", [None, "groups", "times"])
def test_intervals_cover_a_known_rate_even_if_rows_go_together(context):
    rng, owners = np.random.default_rng(0), np.arange(600) // (10 if context else 1)
    found = [
        recall_interval(rng.random(600)[owners] < 0.7, **({context: owners} if context else {})) for _ in range(300)
    ]
    assert np.mean([low < 0.7 < high for low, high in found]) == pytest.approx(0.95, abs=0.03)


def test_a_perfect_recall_of_few_rows_is_not_certain():
    assert recall_interval(np.ones(20, bool)) == pytest.approx(
        stats.binomtest(20, 20).proportion_ci(method="wilson"), abs=1e-3
    )


def test_every_metric_has_an_interval_that_repeats_do_not_narrow():
    (X, y), names = blobs(500, 100), imbcore.names("metric")
    once, thrice = (imbcore.evaluate(BALANCED, X, y, 3, metrics=names, repeats=count) for count in (1, 3))
    for name in names:
        assert once[name].interval[0] < once[name].mean < once[name].interval[1]
    # Counting the rows three times would give 0.58.
    assert np.median([np.ptp(thrice[name].interval) / np.ptp(once[name].interval) for name in names]) > 0.8


@given(st.lists(st.floats(-1e6, 1e6).map(lambda it: round(it, 3)), min_size=1, max_size=200), st.integers(2, 10))
def test_edges_rise_and_read_back_from_their_names(values, n_bands):
    edges = round_edges(np.array(values), n_bands)
    assert (np.diff(edges) > 0).all()
    assert (edges > min(values)).all()
    assert [float(name.split()[0]) for name in band_names(edges)[1:]] == edges.tolist()


def patients(n_rows=4000, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n_rows, 4)), columns=list("abcd"))
    X = X.assign(age=rng.integers(18, 90, n_rows), ward=rng.choice(["north", "south", "east", None], n_rows))
    return X, rng.random(n_rows) < special.expit(X[list("abcd")].sum(axis=1) - 3)


def test_each_segment_has_its_own_rows_and_metrics():
    X, y = patients()
    result = imbcore.evaluate(BALANCED, X, y, by=["ward", "age"])
    decisions = pd.Series(result.outcome.decisions == 1, result.test_rows).sort_index()
    for name, is_inside in (("south", X["ward"] == "south"), ("(missing)", X["ward"].isna())):
        segment = result.segments["ward"][name]
        assert (segment.rows, segment.rate) == (is_inside.sum(), pytest.approx(y[is_inside].mean()))
        assert segment.metrics["recall"][0] == pytest.approx(recall_score(y[is_inside], decisions[is_inside]))
    (first, segment), *_ = result.segments["age"].items()
    assert segment.rows == (X["age"] < float(first.removeprefix("under "))).sum()
    assert sum(it.rows for it in result.segments["age"].values()) == len(X)


def test_a_segment_with_no_positive_row_has_no_recall():
    X, y = patients()
    assert "recall" not in imbcore.evaluate(BALANCED, X, y, by={"ill": y}).segments["ill"]["0"].metrics


def test_the_command_takes_columns_that_are_no_features(cli, churn):
    churn.write_csv("data.csv")
    churn[:150].write_csv("test.csv")
    for options, n_rows in (([], 400), (["--test", "test.csv"], 150)):
        result = cli.json(
            "pipeline", "data.csv", "--learner", "logistic", "--drop", "Plan,Joined", "--by", "plan,joined", *options
        )
        assert set(result["segments"]["Plan"]) == {"Monthly", "One year", "Two year"}
        assert sum(it["rows"] for it in result["segments"]["Joined"].values()) == n_rows
        assert next(iter(result["segments"]["Joined"])).startswith("before 20")
        assert len(result["metrics"]["f1"]["interval"]) == 2


def test_a_ward_in_which_the_model_is_wrong_is_named():
    X, y = patients()
    y = np.where(X["ward"] == "east", np.random.default_rng(1).permutation(y), y)
    assert imbcore.evaluate(BALANCED, X, y).weak_segment[:2] == ("ward", "east")


def test_a_blind_spot_among_the_young_is_named():
    X, _ = patients()
    y = np.random.default_rng(1).random(len(X)) < np.where(X["age"] > 60, 0.15, 0.02)
    weak = imbcore.evaluate(BALANCED, X, y).weak_segment
    assert (weak.column, weak.segment.split()[0]) == ("age", "under")


@pytest.mark.parametrize("seed", range(6))
def test_a_model_that_is_as_good_everywhere_or_that_guesses_has_no_weak_segment(seed):
    X, y = patients(20_000 if seed else 1000, seed)
    for labels in (y, np.random.default_rng(0).permutation(y)):
        assert imbcore.evaluate(BALANCED, X, labels, 2).weak_segment is None


@pytest.mark.parametrize("learner", ["svm", "logistic"])
def test_folds_that_calibrate_each_other_come_near_the_pipelines_own_calibration(learner):
    X, y = blobs(150, 900)
    model = Pipeline(sampler="random-under", learner=learner)
    own = imbcore.evaluate(model, X, y, probabilities=True).outcome.probabilities
    crossed = cross_calibrated(imbcore.evaluate(model, X, y, keep_models=True))
    assert np.abs(crossed.outcome.probabilities - own).mean() < 0.02
    fold = crossed.folds[0]
    np.testing.assert_allclose(fold.model.predict_proba(X[fold.test_rows]), fold.outcome.probabilities)
