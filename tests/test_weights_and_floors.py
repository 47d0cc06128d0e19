import json

import numpy as np
import polars as pl
import pytest

import imbcore
from imbcore import Pipeline
from imbcore.pipeline.rates import design_effect
from imbcore.testing.data import blobs

pytestmark = pytest.mark.filterwarnings("ignore::imbcore.Notice")


@pytest.mark.parametrize("learner", ["logistic", "svm-vote", "auto:cv=3"])
def test_probabilities_have_the_weighted_rate(learner):
    (X, y), (new, labels) = blobs(1000, 100), blobs(10_000, 1000, seed=1)
    model = Pipeline(learner=learner, random_state=0).fit(X, y, np.where(y, 1, 1000))
    rate = np.average(model.predict_proba(new)[:, 1], weights=np.where(labels, 1, 1000))
    assert rate == pytest.approx(1e-4, rel=0.25)


@pytest.mark.parametrize("learner", ["logistic", "svm"])
def test_only_the_ratios_of_weights_count_and_weight_0_is_absence(learner):
    (X, y), weights = blobs(200, 60), np.tile([1.0, 2.0], 130)
    model = Pipeline(sampler="smote", learner=learner, random_state=0)
    expected = model.fit(X, y, weights).predict_proba(X)
    np.testing.assert_allclose(model.fit(X, y, weights / 1e6).predict_proba(X), expected, atol=1e-6)
    more = np.vstack([X + 40, X]), np.append(y, y), np.append(0 * weights, weights)
    np.testing.assert_array_equal(model.fit(*more).predict_proba(X), expected)
    scores = [imbcore.evaluate(model, *rows[:2], sample_weight=rows[2])["f1"].folds for rows in ((X, y, weights), more)]
    assert scores[0] == scores[1]


def test_the_design_effect_is_1_for_independent_rows_and_the_size_for_copies():
    hits, clusters = np.random.default_rng(0).random(20_000) < 0.7, np.arange(20_000) // 10
    assert design_effect(hits, np.ones(20_000), [clusters], 0.9) == pytest.approx(1, abs=0.1)
    assert design_effect(hits[clusters], np.ones(20_000), [clusters], 0.9) == pytest.approx(10, rel=0.01)


@pytest.mark.parametrize("context", ["groups", "times"])
def test_a_floor_holds_on_new_rows_when_the_training_rows_come_in_clusters(context):
    (new, labels), clusters, held = blobs(4000, 4000, seed=99), np.arange(2400) // 12, []
    for seed in range(20):
        X, y = blobs(150, 50, seed=seed)
        X = X[clusters] + np.random.default_rng(seed).normal(0, 0.02, (2400, 3))
        model = Pipeline(learner="logistic", min_recall=0.8, random_state=0).fit(X, y[clusters], **{context: clusters})
        held.append(imbcore.metric("recall").compute(labels, model.predict(new)))
    assert np.mean(np.array(held) >= 0.8) >= 0.8
    assert np.mean(held) < 0.95


def test_under_drift_the_result_shows_each_miss_and_a_wide_interval(cli):
    X, y = blobs(2400, 600, gap=3)
    X[2000:2500, 0] -= 2 * y[2000:2500]
    pl.DataFrame({"day": np.arange(3000) // 10, "a": X[:, 0], "y": y}).write_csv("data.csv")
    command = "pipeline", "data.csv", "--learner", "logistic", "--time", "day", "--min-recall", 0.7
    result = json.loads(cli(*command, "--json").stdout)
    assert [period["meets_floor"] for period in result["periods"]] == [True, True, True, False, True]
    assert (result["periods"][3]["from"], result["periods"][3]["to"]) == ("200", "249")
    assert np.ptp(result["decision"]["recall"]["interval"]) > 0.4
    assert cli(*command).stdout.count("MISSED") == 1


def test_equal_rows_at_different_times_stay_in_the_history():
    X, y = blobs(90, 30)
    result = imbcore.evaluate(Pipeline(learner="tree"), np.tile(X, (6, 1)), np.tile(y, 6), times=np.arange(720))
    assert [int(fold.class_counts.sum()) for fold in result.folds] == [120, 240, 360, 480, 600]


def test_auto_learns_from_the_latest_rows_too():
    X, y = blobs(240, 60)
    model = Pipeline(learner="auto:members=svm", calibrate=False).fit(X, y, times=np.arange(300))
    [[member]] = model.learner_.members_
    assert member.learner_.support_.max() > 280


def test_a_row_with_no_group_is_a_group_of_its_own():
    data = imbcore.Dataset(*blobs(3, 2), groups=["a", None, "a", None, float("nan")])
    assert data.groups.tolist() == [0, 1, 0, 2, 3]
