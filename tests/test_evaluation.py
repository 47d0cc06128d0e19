import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_validate

import imbcore
from imbcore import Pipeline, evaluate
from imbcore.data.copies import copy_groups, row_hashes
from imbcore.data.splits import Splitter
from imbcore.testing.data import blobs

pytestmark = pytest.mark.filterwarnings("ignore::imbcore.Notice")
MEMORISER = Pipeline(sampler="random-over", learner="knn:n_neighbors=1", random_state=0)


def test_it_agrees_with_cross_validate():
    X, y = blobs(200, 40)
    names = {"f1": "f1", "roc-auc": "roc_auc", "log-loss": "neg_log_loss"}
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    theirs = cross_validate(LogisticRegression(), X, y, cv=folds, scoring=list(names.values()))
    ours = evaluate(LogisticRegression(), X, y, metrics=list(names))
    for name, scorer in names.items():
        np.testing.assert_allclose(ours[name].folds, np.abs(theirs[f"test_{scorer}"]))


def test_results_do_not_depend_on_the_cores():
    X, y = blobs(300, 40)
    one, many = (evaluate(Pipeline(sampler="sds", learner="svm-vote"), X, y, n_jobs=jobs) for jobs in (1, 3))
    np.testing.assert_array_equal(one.outcome.scores, many.outcome.scores)


def test_repeats_test_every_row_each_time_in_other_folds():
    result = evaluate(Pipeline(learner="naive-bayes"), *blobs(50, 10), cv=2, repeats=3)
    assert (np.bincount(result.test_rows) == 3).all()
    assert len({tuple(fold.test_rows) for fold in result.folds}) == 6


def test_only_a_metric_of_probabilities_pays_for_calibration():
    fits = []

    class Counting(LogisticRegression):
        def fit(self, X, y):
            fits.append(len(y))
            return super().fit(X, y)

    for metric, expected in (("roc-auc", 2), ("brier", 2 * 5)):
        fits.clear()
        evaluate(Pipeline(learner=Counting()), *blobs(80, 20), cv=2, metrics=metric)
        assert len(fits) == expected


def test_tiny_classes_give_fewer_folds_and_no_nan():
    model = Pipeline(sampler="smote", learner="logistic")
    with pytest.warns(imbcore.Notice, match="only 3 rows, so there are 3 folds"):
        assert np.isfinite(evaluate(model, *blobs(50, 3), metrics=["roc-auc", "brier"])["brier"].folds).sum() == 3
    assert np.isfinite([score.mean for score in evaluate(model, *blobs(50, 20, 1)).metrics.values()]).all()
    with pytest.raises(imbcore.ImbcoreError, match="only 1 row"):
        evaluate(model, *blobs(50, 1))


def test_copies_cannot_be_scored_by_memory():
    X, y = blobs(200, 50, gap=0)
    X, y = np.tile(X, (3, 1)), np.tile(y, 3)
    with pytest.warns(imbcore.Notice, match="500 rows are copies"):
        assert evaluate(MEMORISER, X, y)["roc-auc"].mean < 0.6
    assert evaluate(MEMORISER, X, y, group_copies=False)["roc-auc"].mean > 0.9
    assert np.ptp(MEMORISER.fit(X, y).predict_proba(X)[:, 1]) < 0.15


def test_equal_rows_among_few_discrete_columns_are_no_copies():
    rng = np.random.default_rng(0)
    assert copy_groups(rng.integers(0, 4, (1000, 5)).astype(float)) is None
    assert copy_groups(rng.integers(0, 40, (3000, 3)).astype(float)) is None


def test_equal_rows_hash_alike_in_any_layout():
    cells = np.array([[0.0, np.nan, 2], [-0.0, -np.nan, 2], [2, np.nan, 0], [0, 0, 0]])
    hashes = row_hashes(cells)
    assert hashes[0] == hashes[1]
    assert len(set(hashes)) == 3
    np.testing.assert_array_equal(row_hashes(sparse.csr_array(cells)), hashes)


def test_groups_cannot_be_scored_by_memory_in_inner_folds_either():
    X, y = blobs(80, 20, gap=0)
    groups = np.repeat(np.arange(100), 5)
    X, y = X[groups] + np.random.default_rng(0).normal(0, 1e-3, (500, 3)), y[groups]
    assert evaluate(MEMORISER, X, y)["roc-auc"].mean > 0.95
    grouped = evaluate(MEMORISER, X, y, groups=groups.astype(str), metrics=["roc-auc", "brier"])
    assert grouped["roc-auc"].mean < 0.65
    assert grouped["brier"].mean < 0.2 * 0.8 * 1.1


@given(st.integers(0, 99), st.sampled_from([30, 300, 5000]), st.integers(2, 5))
def test_grouped_folds_part_no_group_and_are_even(seed, n_groups, n_folds):
    rng = np.random.default_rng(seed)
    groups, y = rng.integers(n_groups, size=6000), (rng.random(6000) < 0.1).astype(int)
    folds = Splitter(y, groups).folds(n_folds, np.random.RandomState(seed))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(6000))
    for train, test in folds:
        assert not np.isin(groups[test], groups[train]).any()
        assert y[test].sum() == pytest.approx(y.sum() / n_folds, rel=0.2)


@given(st.integers(0, 99), st.integers(2, 5), st.integers(2, 4))
def test_plain_folds_are_those_of_scikit_learn(seed, n_folds, n_classes):
    y = np.random.default_rng(seed).permutation(np.arange(90) ** 2 // 1000 % n_classes)
    theirs = StratifiedKFold(n_folds, shuffle=True, random_state=seed).split(y, y)
    ours = Splitter(y).folds(n_folds, np.random.RandomState(seed))
    assert [test.tolist() for _, test in ours] == [test.tolist() for _, test in theirs]


def test_time_folds_train_on_the_past_alone():
    class Clock(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            self.classes_, self.latest_ = np.unique(y), X[:, 0].max()
            return self

        def predict(self, X):
            return (X[:, 0] > self.latest_).astype(int)

    X, y = blobs(300, 100)
    X[:, 0] = np.random.default_rng(0).integers(40, size=len(y))
    result = evaluate(Clock(), X, y, cv=4, times=X[:, 0], metrics="recall")
    assert len(result.folds) == 4
    assert result.outcome.decisions.all()


def test_weights_count_in_the_metrics():
    X, y = blobs(100, 50)
    result = evaluate(Pipeline(learner="logistic"), X, y, sample_weight=1 + 9 * y, metrics="accuracy")
    np.testing.assert_array_equal(result.outcome.support, [100, 500])


def test_importance_goes_to_the_original_columns():
    X, y = blobs(300, 100, gap=0)
    frame = pl.DataFrame({"noise": X[:, 0], "tells": np.where(y == (X[:, 1] < 1.5), "a", "b")})
    importances = evaluate(Pipeline(learner="logistic"), frame, y, explain=True).importances
    assert list(importances) == ["tells", "noise"]
    assert importances["tells"].mean > 0.3 > 0.05 > abs(importances["noise"].mean)


def test_given_folds_may_not_test_their_training_rows():
    with pytest.raises(imbcore.ImbcoreError, match="none of them may be among"):
        evaluate(MEMORISER, *blobs(20, 10), cv=[(np.arange(30), np.arange(10))])


def test_listeners_hear_of_each_fold():
    heard = []

    class Tracker:
        @imbcore.hookimpl
        def imbcore_fold_finished(self, fold, total):
            heard.append((fold.index, total))

    imbcore.register(Tracker)
    evaluate(MEMORISER, *blobs(30, 10), cv=3)
    imbcore.unregister(Tracker)
    assert sorted(heard) == [(0, 3), (1, 3), (2, 3)]


def test_shared_training_rows_share_their_draws_and_change_no_result():
    X, y = blobs(120, 30)
    experiment = imbcore.pipeline.Experiment.of(Pipeline().dataset(X, y))
    models = [
        experiment.prepared(Pipeline(sampler="smote", learner=name)) for name in ("logistic", "forest:n_estimators=5")
    ]
    split = experiment.folds()[0]
    rows, shared = experiment.training_rows(models[0], split), imbcore.components.SharedDraws()
    for model in models:
        np.testing.assert_array_equal(
            experiment.run(model, 0, split, rows, shared).outcome.scores, experiment.run(model, 0, split).outcome.scores
        )
    assert len(shared.draws) == 1


def test_copies_are_found_in_discrete_and_in_over_sampled_tables():
    rng = np.random.default_rng(0)
    assert copy_groups(np.tile(rng.integers(1, 11, (600, 12)), (2, 1)).astype(float)) is not None
    for X, y in (blobs(192, 8), (rng.integers(0, [60, 20, 3], (2000, 3)), np.arange(2000) < 100)):
        assert (
            evaluate(MEMORISER, *imbcore.sampler("random-over").fit_resample(rng.permutation(X), y))["roc-auc"].mean
            < 0.7
        )
    assert copy_groups(rng.normal(size=(500, 4)) * (np.arange(500) > 150)[:, None]) is None


def test_a_tiny_third_class_counts_in_every_fold():
    y = np.repeat([0, 1, 2], [60, 30, 2])
    X = np.where(y == 1, 9.0, 0.0)[:, None] + np.random.default_rng(0).normal(size=(92, 2))
    with pytest.warns(imbcore.Notice, match="Class 2 has only 2 rows, so there are 2 folds"):
        result = imbcore.evaluate(imbcore.Pipeline(learner="knn"), X, y)
    assert result["balanced-accuracy"].folds == pytest.approx([2 / 3] * 2)
    with pytest.warns(imbcore.Notice, match="4 of 5 folds test no row of class 2"):
        imbcore.evaluate(imbcore.Pipeline(learner="knn"), X[:-1], y[:-1])


def test_the_folds_give_each_notice_once(churn):
    with pytest.warns(imbcore.Notice) as caught:
        imbcore.evaluate(imbcore.Pipeline(learner="logistic"), churn.drop("Churn"), churn["Churn"])
    assert sum("CustomerID" in str(warning.message) for warning in caught) == 1


@pytest.mark.parametrize(("given", "cause"), [([0.2, 0.7], "predicted labels, as"), (["0", "1"], "both be text")])
def test_a_metric_of_decisions_names_what_is_wrong_with_other_predictions(given, cause):
    with pytest.raises(imbcore.ImbcoreError, match=cause):
        imbcore.metric("f1").compute([0, 1], given)


def test_a_bag_of_resampled_rows_holds_nothing_made_from_the_rows_outside_it():
    X, y = np.arange(40.0)[:, None], np.arange(40) >= 30
    data = imbcore.sampler("smote", k_neighbors=1).resample(imbcore.Dataset(X, y), np.random.default_rng(0))
    bag, outside = np.repeat(np.arange(35), 2), np.arange(35, 40)
    [(train, test)] = imbcore.data.split_real_rows(data, lambda _: [(bag, outside)])
    assert (train[:70].tolist(), test.tolist()) == (bag.tolist(), outside.tolist())
    assert train[70:].tolist() == [row for row in range(40, 60) if data.cells[row, 0] <= 34]


def test_equal_rows_whose_labels_differ_are_separate_cases_until_they_are_copied():
    rng = np.random.default_rng(0)
    product = rng.zipf(1.3, 20_000) % 3000
    baskets = np.column_stack([product, 7 * product % 1009, product % 13]).astype(float)
    y = (rng.random(len(product)) < 0.05).astype(np.intp)
    assert copy_groups(baskets, y) is None
    assert copy_groups(np.tile(baskets, (2, 1)), np.tile(y, 2)) is not None
    assert copy_groups(np.vstack([baskets, baskets[y == 1]]), np.append(y, y[y == 1])) is not None
