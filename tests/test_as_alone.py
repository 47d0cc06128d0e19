"""Other libraries' learners and scikit-learn's tools work with ours as they do without."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import IsolationForest, StackingClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer, recall_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, GroupKFold, TunedThresholdClassifierCV, cross_val_score
from sklearn.naive_bayes import GaussianNB

import imbcore
from imbcore.testing.data import blobs

X, CODES = blobs(400, 50, gap=2)
Y = np.array(["ok", "fraud"])[CODES]
WEIGHTS = np.tile([0.5, 1.5], 225)
PARTS = [("linear", LogisticRegression()), ("bayes", GaussianNB())]


def inside(learner, *arguments, **context):
    return imbcore.Pipeline(learner=learner, scale=False, calibrate=False, random_state=0).fit(
        X, Y, *arguments, **context
    )


@pytest.mark.parametrize(
    "learner",
    [
        StackingClassifier(PARTS),
        VotingClassifier(PARTS, voting="soft"),
        TunedThresholdClassifierCV(LogisticRegression(), scoring=make_scorer(f1_score, pos_label="fraud")),
        LogisticRegression(class_weight={"fraud": 9, "ok": 1}),
    ],
)
@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_a_learner_predicts_as_it_does_alone(learner, weights):
    if weights is not None and isinstance(learner, TunedThresholdClassifierCV):
        learner = CalibratedClassifierCV(GaussianNB())
    model = inside(learner, weights)
    alone = learner.fit(X, Y) if weights is None else learner.fit(X, Y, sample_weight=weights)
    np.testing.assert_allclose(model.predict_proba(X), alone.predict_proba(X))
    np.testing.assert_array_equal(model.predict(X), alone.predict(X))


@pytest.mark.filterwarnings("error")
def test_a_frozen_estimator_gets_its_own_labels_and_columns():
    frame = pd.DataFrame(X * 9 + 40, columns=list("abc"))
    fitted = LogisticRegression().fit(frame, Y)
    model = imbcore.Pipeline(learner=FrozenEstimator(fitted), calibrate=False).fit(frame, Y)
    np.testing.assert_allclose(model.predict_proba(frame), fitted.predict_proba(frame))
    with pytest.raises(imbcore.ImbcoreError, match="in that order"):
        model.fit(frame[["b", "a", "c"]], Y)


@pytest.mark.parametrize("labels", [("ok", "fraud"), (0, 1), ("a", "b")])
def test_an_anomaly_detector_ranks_anomalies_first(labels):
    far, codes = blobs(400, 12, gap=6)
    y = np.array(labels)[codes]
    model = imbcore.Pipeline(learner=IsolationForest(n_estimators=20), random_state=0).fit(far, y)
    assert roc_auc_score(codes, model.predict_proba(far)[:, model.classes_.tolist().index(labels[1])]) > 0.9
    assert (model.predict(far)[codes == 1] == labels[1]).all()


def test_a_splitter_of_groups_gets_them():
    groups, search = np.arange(450) // 9, GridSearchCV(LogisticRegression(), {"C": [1]}, cv=GroupKFold(2))
    calibrated = CalibratedClassifierCV(GaussianNB(), cv=GroupKFold(2))
    for model in (search, imbcore.Pipeline(learner=search), imbcore.Pipeline(learner=calibrated)):
        assert imbcore.evaluate(model, X, Y, cv=2, groups=groups)["roc-auc"].mean > 0.85


def test_a_boosters_class_1_is_the_positive_class_and_it_is_quiet(capfd):
    lightgbm = pytest.importorskip("lightgbm")
    settings = {"scale_pos_weight": 10, "n_estimators": 20, "max_depth": 2}
    model = inside(lightgbm.LGBMClassifier(**settings))
    assert capfd.readouterr().out == ""
    alone = lightgbm.LGBMClassifier(**settings).fit(X, CODES)
    np.testing.assert_allclose(model.predict_proba(X)[:, 0], alone.predict_proba(X)[:, 1])
    assert recall_score(Y, model.predict(X), pos_label="fraud") > 0.8


def test_catboost_is_quiet_seeded_and_leaves_no_folder(capfd, tmp_path, monkeypatch):
    catboost = pytest.importorskip("catboost")
    monkeypatch.chdir(tmp_path)

    def scores(seed, n_jobs):
        model = imbcore.Pipeline(learner=catboost.CatBoostClassifier(5), random_state=seed, n_jobs=n_jobs)
        return model.fit(X, Y).predict_proba(X).tolist()

    assert scores(0, 1) == scores(0, 2) != scores(1, 1)
    assert (capfd.readouterr().out, list(Path().iterdir())) == ("", [])


def test_a_metric_tunes_a_threshold_as_a_scorer_does():
    ours, theirs = (
        TunedThresholdClassifierCV(LogisticRegression(), scoring=scoring).fit(X, CODES)
        for scoring in (imbcore.metric("f1"), "f1")
    )
    assert (ours.best_threshold_, ours.best_score_) == pytest.approx((theirs.best_threshold_, theirs.best_score_))


def test_metrics_take_the_weights_of_a_search():
    scoring = {"ours": imbcore.metric("f1"), "theirs": "f1"}
    search = GridSearchCV(LogisticRegression(), {"C": [1]}, scoring=scoring, refit=False)
    results = search.fit(X, CODES, sample_weight=WEIGHTS).cv_results_
    assert results["mean_test_ours"] == pytest.approx(results["mean_test_theirs"])


@pytest.mark.parametrize("is_requested", [True, False])
def test_metrics_take_routed_weights(is_requested):
    with config_context(enable_metadata_routing=True):
        ours = imbcore.metric("f1") if is_requested else imbcore.metric("f1").set_score_request(sample_weight=False)
        theirs = make_scorer(f1_score).set_score_request(sample_weight=is_requested)
        model, params = LogisticRegression().set_fit_request(sample_weight=True), {"sample_weight": WEIGHTS}
        scores = [cross_val_score(model, X, CODES, scoring=scoring, params=params) for scoring in (ours, theirs)]
    np.testing.assert_allclose(*scores)


@pytest.mark.filterwarnings("ignore")
def test_a_search_whose_scores_all_fail_chooses_nothing():
    with pytest.raises(imbcore.ImbcoreError, match="Every score of the GridSearchCV failed"):
        inside(GridSearchCV(LogisticRegression(), {"C": [1e-6, 1]}, cv=2, scoring="f1"))


def test_a_learner_that_scikit_learn_cannot_clone_is_copied():
    class Changing(GaussianNB):
        def __init__(self, priors=None):
            super().__init__(priors=list(priors))

    assert imbcore.evaluate(imbcore.Pipeline(learner=Changing([0.5, 0.5])), X, Y, cv=2)["roc-auc"].mean > 0.85
