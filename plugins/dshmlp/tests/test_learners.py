"""The five learners, as their users see them."""

import numpy as np
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.under_sampling import RandomUnderSampler
from sklearn.base import clone
from sklearn.metrics import recall_score
from sklearn.svm import LinearSVC

import imbcore
from imbcore.testing.data import blobs
from imbcore_dshmlp import DSHMLP, HMLP, Dynamic, ParetoHMLP, ThresholdMoving
from imbcore_dshmlp.growth import addition
from imbcore_dshmlp.recalls import Hits

QUICK = {"population_size": 10, "generations": 15, "max_nodes": 4, "refine_steps": 40, "n_clusters": 2}
SIZES = (100, 25, 300)
"""Not by falling size, so that labels and class codes differ."""
X, Y = blobs(*SIZES, width=2, gap=2)
GROWERS = [DSHMLP(**QUICK), Dynamic(learner="naive-bayes", rounds=3)]


def fit(learner, sampler=None, weights=None, data=(X, Y)):
    return imbcore.Pipeline(sampler=sampler, learner=learner, calibrate=False, random_state=0).fit(*data, weights)


def held_out_ms(model):
    features, y = blobs(500, 500, 500, width=2, gap=2, seed=1)
    return recall_score(y, model.predict(features), average=None).min()


@pytest.mark.parametrize(
    ("plain", "rebalanced"),
    [
        (HMLP(**QUICK), DSHMLP(**QUICK)),
        (HMLP(**QUICK), ParetoHMLP(**QUICK)),
        (HMLP(**QUICK), ThresholdMoving(learner=HMLP(**QUICK))),
        (LinearSVC(), ThresholdMoving(learner=LinearSVC())),
        ("naive-bayes", Dynamic(learner="naive-bayes", rounds=6)),
    ],
)
def test_the_lowest_recall_rises(plain, rebalanced):
    assert held_out_ms(fit(rebalanced)) > held_out_ms(fit(plain)) + 0.15


@pytest.mark.parametrize("learner", [HMLP, DSHMLP, ParetoHMLP])
def test_the_history_ends_with_the_fitted_network_on_the_real_weighted_rows(learner):
    weights = np.random.default_rng(0).random(len(Y))
    model = fit(learner(**QUICK), "smote", weights)
    history, decisions = model.diagnostics(), model.predict(X)
    assert {len(series) for series in model.learner_.history_.values()} == {16}
    assert history["C"][-1] == pytest.approx(np.average(decisions == Y, weights=weights))
    assert history["MS"][-1] == pytest.approx(recall_score(Y, decisions, average=None, sample_weight=weights).min())
    assert history["rows_added"].sum() == model.sampled_counts_.sum() - len(Y) > 0


def test_a_stalled_search_stops_early():
    assert len(fit(HMLP(**QUICK | {"generations": 300}, patience=3)).diagnostics()["C"]) < 100


@pytest.mark.parametrize(
    ("sizes", "light_class", "added"),
    [
        ((50, 20, 50), None, [0, 20, 0]),
        ((50, 21, 50), None, [0, 0, 0]),
        ((9, 90, 9), None, [9, 0, 9]),
        ((50, 21, 50), 2, [0, 0, 50]),
    ],
)
def test_stage_one_doubles_a_class_with_half_its_fair_share(sizes, light_class, added):
    features, y = blobs(*sizes)
    model = fit(DSHMLP(**QUICK | {"generations": 1}), None, np.where(y == light_class, 0.1, 1), (features, y))
    assert model.learner_.rows_added_.tolist() == [added, [0, 0, 0]]


def test_stage_two_grows_the_worst_class_on_schedule_and_accumulates():
    settings = QUICK | {"first_stage": False, "caution": 0, "amount": 3, "refine_every": 4, "oversample_every": 4}
    model = fit(DSHMLP(**settings))
    added = model.learner_.rows_added_
    assert np.flatnonzero(added.any(axis=1)).tolist() == [4, 8, 12]
    np.testing.assert_array_equal(model.sampled_counts_, SIZES + added.sum(axis=0))
    # Under one seed, a shorter run ends with the network that the longer one judged.
    for generation in (4, 8):
        recalls = recall_score(Y, fit(DSHMLP(**settings | {"generations": generation})).predict(X), average=None)
        size = (SIZES + added[:generation].sum(axis=0))[recalls.argmin()]
        expected = 3 * size * (recalls.mean() - recalls.min()) * (recalls == recalls.min())
        np.testing.assert_allclose(added[generation], np.ceil(expected))


@pytest.mark.parametrize(
    ("recalls", "counts", "discounts", "expected"),
    [
        ([0.9, 0.3, 0.6], [100, 20, 10], 0, [0, 12, 0]),
        ([0.8, 0.8, 0.8], [100, 20, 10], 0, [0, 0, 0]),
        ([0.9, 0.3, 0.6], [100, 255, 10], 0, [0, 5, 0]),
        ([0.9, 0.3, 0.6], [100, 260, 10], 0, [0, 0, 3]),
        ([0.9, 0.9, 1.0], [100, 20, 10], [0, 0, 0.4], [0, 0, 4]),
        ([0.9, 0.7, 1.0], [100, 20, 260], [0, 0, 0.4], [0, 4, 0]),
    ],
)
def test_additions_worked_by_hand(recalls, counts, discounts, expected):
    hits = Hits(np.array(recalls), np.ones(3))
    assert addition(hits, np.array(counts), np.array([100, 20, 10]), 2.0, np.array(discounts)).tolist() == expected


@pytest.mark.parametrize("learner", GROWERS)
@pytest.mark.parametrize(
    ("sampler", "name"), [(None, "smote"), ("random-over", "random-over"), (SMOTE(), "SMOTE"), (["smote"], "smote")]
)
def test_the_pipelines_sampler_makes_the_rows(learner, sampler, name):
    model = fit(learner, sampler)
    assert str(model.sampler_) == name
    assert model.sampled_counts_[1] > SIZES[1]


@pytest.mark.parametrize("learner", GROWERS)
@pytest.mark.parametrize("sampler", ["random-under", RandomUnderSampler(), ["random-under", "random-under"]])
def test_a_sampler_that_cannot_add_rows_is_refused(learner, sampler):
    with pytest.raises(imbcore.ImbcoreError, match=f"{learner} needs a sampler that adds rows"):
        fit(learner, sampler)


def test_an_idle_under_sampler_in_a_chain_gets_a_notice():
    with pytest.warns(imbcore.Notice, match="random-under removes nothing"):
        fit(DSHMLP(**QUICK), ["random-under", "smote"])


def test_every_network_of_the_front_has_its_stated_scores_and_none_dominates():
    model = fit(ParetoHMLP(**QUICK, ms_weight=0.3))
    learner, front = model.learner_, model.learner_.front_
    assert len(front["MS"]) > 2
    assert (np.diff(front["MS"]) > 0).all()
    assert (np.diff(front["C"]) < 0).all()
    assert learner.chosen_ == np.argmax(0.3 * front["MS"] + 0.7 * front["C"])
    for index, point in enumerate(zip(front["MS"], front["C"], strict=True)):
        learner.choose(index)
        decisions = model.predict(X)
        assert (recall_score(Y, decisions, average=None).min(), np.mean(decisions == Y)) == pytest.approx(point, 1e-4)
    with pytest.raises(imbcore.ImbcoreError, match="The front holds"):
        learner.choose(len(front["MS"]))


@pytest.mark.parametrize(("costs", "factors"), [(None, 1 / np.array(SIZES)), ({1: 7.0}, [1, 7, 1])])
def test_threshold_moving_scales_probabilities_by_costs(costs, factors):
    scaled = imbcore.learner("naive-bayes").fit(X, Y).predict_proba(X) * factors
    model = ThresholdMoving(learner="naive-bayes", costs=costs).fit(X, Y)
    np.testing.assert_allclose(model.predict_proba(X), scaled / scaled.sum(axis=1, keepdims=True))
    np.testing.assert_array_equal(model.predict(X), scaled.argmax(axis=1))


@pytest.mark.parametrize(
    ("learner", "sampler", "weights", "calibrate", "costs"),
    [
        ("naive-bayes", "smote", None, False, [3, 3, 3]),
        ("vote:learner=naive-bayes", "random-under", None, False, 425 / np.array(SIZES)),
        ("naive-bayes", None, 1 / np.array(SIZES)[Y], False, [3, 3, 3]),
        ("naive-bayes", "smote", None, True, 425 / np.array(SIZES)),
    ],
)
def test_threshold_moving_passes_the_sampler_on_and_balances_only_once(learner, sampler, weights, calibrate, costs):
    model = fit(ThresholdMoving(learner=learner, calibrate=calibrate), sampler, weights)
    np.testing.assert_allclose(model.learner_.costs_, costs)
    assert len(set(model.sampled_counts_)) == (1 if sampler else 3)


def test_dynamic_is_not_fooled_by_a_learner_that_memorises():
    model = fit(Dynamic(learner="knn:n_neighbors=1", rounds=3))
    learner = model.learner_
    assert (model.predict(X) == Y).all()
    assert learner.history_["MS"].max() < 0.7
    assert np.flatnonzero(learner.rows_added_[1]).tolist() == [1]
    assert learner.history_["MS"][learner.best_round_] == learner.history_["MS"].max()
    kept = learner.rows_added_[: learner.best_round_ + 1].sum(axis=0)
    np.testing.assert_array_equal(model.sampled_counts_, SIZES + kept)


@pytest.mark.parametrize("learner", [*GROWERS, ParetoHMLP(**QUICK), ThresholdMoving(learner="logistic")])
def test_a_class_that_weighs_nothing_is_not_favoured(learner):
    model = clone(imbcore.learner(learner)).fit(X, Y, sample_weight=(Y != 1).astype(float))
    assert not (model.predict(X) == 1).any()
