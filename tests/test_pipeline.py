import numpy as np
import pandas as pd
import polars as pl
import pytest
from imblearn.over_sampling import SMOTE
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, f1_score, roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import imbcore
from imbcore import Pipeline
from imbcore.testing.data import blobs

pytestmark = pytest.mark.filterwarnings("ignore::imbcore.Notice")


@pytest.mark.parametrize(
    "model", [Pipeline(sampler="smote", learner="logistic", inner_cv=2), Pipeline(calibrate=False, learner="tree")]
)
def test_it_is_a_scikit_learn_classifier(model):
    check_estimator(model, expected_failed_checks=dict(model.exemptions), on_skip=None)


def test_with_no_sampler_it_is_scaling_and_the_learner():
    X, y = blobs(150, 30)
    X = X * [1, 100, 0.01] + 5
    ours = Pipeline(learner="logistic", calibrate=False).fit(X, y)
    theirs = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-9)


@pytest.mark.parametrize("sampler", ["smote", "random-under", SMOTE()])
@pytest.mark.parametrize("learner", ["logistic", "svm", "forest:n_estimators=25"])
def test_probabilities_are_at_the_real_rate_and_decisions_stay_rebalanced(sampler, learner):
    train, (X, y) = blobs(760, 40), blobs(3800, 200, seed=1)
    model = Pipeline(sampler=sampler, learner=learner, random_state=0).fit(*train)
    plain = Pipeline(sampler=sampler, learner=learner, random_state=0, calibrate=False).fit(*train)
    probabilities = model.predict_proba(X)[:, 1]
    assert probabilities.mean() == pytest.approx(0.05, rel=0.25)
    assert brier_score_loss(y, probabilities) < 0.05 * 0.95
    assert (model.predict(X) == plain.predict(X)).all()
    assert (rankdata(probabilities) == rankdata(plain.predictions(X).scores[:, 1])).all()
    is_clear = np.abs(probabilities - model.threshold_) > 1e-12
    assert ((probabilities > model.threshold_) == model.predict(X))[is_clear].all()


def test_many_classes_are_calibrated():
    model = Pipeline(sampler="smote", learner="logistic", random_state=0).fit(*blobs(240, 2000, 560))
    np.testing.assert_allclose(
        model.predict_proba(blobs(600, 5000, 1400, seed=1)[0]).mean(0), [6 / 70, 5 / 7, 0.2], atol=0.02
    )


@pytest.mark.parametrize(
    "nest", [lambda search: search, lambda search: imbcore.learner("vote", learner=search, n_estimators=2)]
)
def test_a_search_given_as_the_learner_sees_only_real_rows(nest):
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3]}, scoring="roc_auc", cv=3)
    model = Pipeline(sampler="random-over", learner=nest(search), calibrate=False, random_state=0)
    model.fit(*blobs(400, 60, width=8, gap=0))
    assert model.search_.best_score_ < 0.6


def test_it_works_in_a_grid_search():
    grid = {"sampler__k_neighbors": [1, 3], "learner__C": [1e-4, 1]}
    search = GridSearchCV(
        Pipeline(sampler="smote", learner="svm", calibrate=False, random_state=0),
        grid,
        scoring=imbcore.metric("g-mean"),
        cv=2,
    )
    assert search.fit(*blobs(120, 30, gap=3)).best_score_ > 0.85


def test_a_part_with_a_seed_makes_the_fit_repeatable():
    X, y = blobs(100, 20)
    first, second = (Pipeline(sampler="smote:random_state=3", learner="tree").fit(X, y) for _ in range(2))
    np.testing.assert_array_equal(first.predict_proba(X + 0.1), second.predict_proba(X + 0.1))


def test_a_selector_needs_a_sampler_that_can_use_it():
    X, y = blobs(40, 10)
    for params, message in [
        ({}, "needs a sampler"),
        ({"sampler": "tomek"}, "cannot use"),
        ({"sampler": "adasyn"}, "own"),
    ]:
        with pytest.raises(imbcore.ImbcoreError, match=message):
            Pipeline(selector="borderline", learner="tree", **params).fit(X, y)


class TestColumns:
    def fit(self, X, y, **params):
        return Pipeline(learner="logistic", calibrate=False, **params).fit(X, y)

    def test_identifiers_and_constants_are_left_out_unless_kept(self, churn):
        X, y = churn.drop("Churn"), churn["Churn"]
        with pytest.warns(imbcore.Notice, match="identifier: 'CustomerID'"):
            assert self.fit(X, y).schema_.names == ["Tenure", "Plan", "TotalCharges", "Joined"]
        assert "Country" in self.fit(X, y, keep=["Country"]).schema_.names

    @pytest.mark.parametrize(
        ("name", "low", "high", "is_identifier"),
        [
            ("Sample code number", 10**6, 10**6 + 4000, True),
            (0, 10**6, 10**6 + 4000, True),
            ("patient_id", 1, 60_000_000, True),
            ("CLIENTNUM", 708_000_000, 829_000_000, True),
            ("merchant_id", 1, 41, False),
            ("price_index", 100, 90_000, False),
            ("sent", 1_600_000_000, 1_700_000_000, False),
            ("MonthlyRate", 2000, 27000, False),
            ("amount paid", 10**6, 10**7, False),
            ("store_id", 1, 9, False),
        ],
    )
    def test_uniqueness_alone_makes_no_identifier(self, name, low, high, is_identifier):
        X, y = blobs(300, 100)
        frame = pd.DataFrame(
            {name: np.random.default_rng(0).integers(low, high, len(y)), 1 if name == 0 else "x": X[:, 0]}
        )
        assert (0 not in self.fit(frame, y).schema_.used) == is_identifier

    def test_text_is_typed_as_a_file_would_be(self, churn):
        X, y = churn.drop("Churn"), churn["Churn"]
        as_text = X.cast(pl.String).with_columns(pl.col("TotalCharges").fill_null(" "))
        expected = self.fit(X, y).predict_proba(X)
        for trained, scored in [(as_text, as_text), (as_text.to_pandas(), X), (X.to_pandas(), as_text)]:
            np.testing.assert_allclose(self.fit(trained, y).predict_proba(scored), expected, atol=1e-9)

    def test_columns_are_matched_by_name_and_levels_by_any_spelling(self, churn):
        model = self.fit(churn.drop("Churn"), churn["Churn"])
        restyled = churn.select(reversed(churn.columns)).rename({"TotalCharges": "total charges"})
        restyled = restyled.with_columns(pl.col("Plan").str.to_uppercase())
        np.testing.assert_array_equal(model.predict_proba(restyled), model.predict_proba(churn))
        assert np.isfinite(model.predict_proba(churn.with_columns(Plan=pl.lit("Weekly")))).all()
        with pytest.raises(imbcore.ImbcoreError, match="missing here: 'Tenure'"):
            model.predict(churn.drop("Tenure"))
        with pytest.raises(imbcore.ImbcoreError, match="'Joined' held dates"):
            model.predict(churn.with_columns(Joined=5))

    def test_a_date_tells_its_weekday(self):
        days = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=700)})
        is_weekend = days["day"].dt.day_of_week >= 5
        assert (self.fit(days[:500], is_weekend[:500]).predict(days[500:]) == is_weekend[500:]).all()

    def test_thousands_of_levels_make_few_features(self):
        towns = pl.DataFrame({"town": [f"town {row // 3}" for row in range(9000)]})
        assert self.fit(towns, np.arange(9000) % 5 == 0).n_features_out_ == 3


class TestDecisions:
    train, test = blobs(1800, 200), blobs(18000, 2000, seed=1)

    def fit(self, **goal):
        return Pipeline(sampler="random-under", learner="logistic", random_state=0, **goal).fit(*self.train)

    def test_a_tuned_threshold_is_near_the_best_one(self):
        (X, y), model = self.test, self.fit(optimise="f1")
        probabilities = model.predict_proba(X)[:, 1]
        best = max(f1_score(y, probabilities > cut) for cut in np.linspace(0.1, 0.5, 9))
        assert f1_score(y, model.predict(X)) > max(best - 0.015, f1_score(y, self.fit().predict(X)) + 0.04)
        assert ((probabilities > model.threshold_) == model.predict(X)).all()
        assert ((model.decision_function(X) > 0) == model.predict(X)).all()
        assert roc_auc_score(y, model.decision_function(X)) == roc_auc_score(y, probabilities)

    def test_costs_give_the_bayes_threshold(self):
        assert self.fit(costs={1: 4}).threshold_ == pytest.approx(1 / 5)

    @pytest.mark.parametrize(
        ("floor", "measure", "level"), [("min_recall", "recall", 0.8), ("min_precision", "precision", 0.4)]
    )
    def test_a_floor_holds_at_its_confidence(self, floor, measure, level):
        models = [Pipeline(learner="naive-bayes", random_state=0, **{floor: level}) for _ in range(30)]
        values = [
            imbcore.metric(measure)(m.fit(*blobs(700, 100, seed=seed)), *blobs(14000, 2000, seed=99))
            for seed, m in enumerate(models)
        ]
        assert np.mean(np.array(values) >= level) >= 0.8
        assert np.mean(values) < level + 0.1

    def test_a_floor_that_cannot_be_vouched_for_says_so(self):
        with pytest.warns(imbcore.Notice, match="cannot vouch for a recall of 95%"):
            Pipeline(learner="logistic", min_recall=0.95).fit(*blobs(100, 12))

    def test_many_classes_are_tuned_too(self):
        train, test, goal = blobs(1500, 150, 60), blobs(6000, 600, 240, seed=1), imbcore.metric("balanced-accuracy")
        plain, tuned = (Pipeline(learner="logistic", optimise=it, random_state=0).fit(*train) for it in (None, goal))
        assert goal(tuned, *test) > goal(plain, *test) + 0.05

    @pytest.mark.parametrize(
        ("goal", "message"),
        [({"optimise": "roc-auc"}, "No threshold"), ({"optimise": "f1", "min_recall": 0.5}, "one goal")],
    )
    def test_a_goal_must_make_sense(self, goal, message):
        with pytest.raises(imbcore.ImbcoreError, match=message):
            self.fit(**goal)


class TestTuning:
    def test_values_in_brackets_are_chosen_on_inner_folds(self, tmp_path):
        model = Pipeline(sampler="smote:k_neighbors=[3,5]", learner="svm:gamma=[1e+3,0.1]", random_state=0)
        X, y = blobs(200, 40, gap=3)
        assert model.fit(X, y).best_params_["learner__gamma"] == 0.1
        assert "gamma=0.1" in model.choices()[0]
        imbcore.save(model, tmp_path / "model")
        assert (imbcore.load(tmp_path / "model").predict(X) == model.predict(X)).all()

    def test_a_part_in_brackets_may_have_brackets(self):
        learner = "vote:n_estimators=2,learner=[(knn:n_neighbors=1),(logistic:C=[1,2])]"
        model = Pipeline(learner=learner, optimise="f1", random_state=0).fit(*blobs(400, 80))
        assert set(model.best_params_) == {"learner__learner", "learner__learner__C"}

    def test_tuning_finds_nothing_in_noise(self):
        model = Pipeline(sampler="smote", learner="knn:n_neighbors=[1,3,9]")
        assert imbcore.evaluate(model, *blobs(400, 100, width=8, gap=0), cv=3)["roc-auc"].mean < 0.58

    def test_every_value_is_checked_before_any_fit(self):
        with pytest.raises(imbcore.ImbcoreError, match="C must be a number above 0, not -1"):
            Pipeline(learner="svm:C=[1,-1]").validate()


def test_repeated_column_names_go_by_position():
    X, y = blobs(100, 30)
    frame = pd.DataFrame(X, columns=["a", "a", "c"])
    model = Pipeline(learner="logistic", calibrate=False)
    np.testing.assert_allclose(model.fit(frame, y).predict_proba(frame), model.fit(X, y).predict_proba(X))


def test_a_foreign_threshold_shows_in_the_decision_function():
    X, y = blobs(200, 40)
    model = Pipeline(learner=FixedThresholdClassifier(LogisticRegression(), threshold=0.1), calibrate=False).fit(X, y)
    assert ((model.decision_function(X) > 0) == model.predict(X)).all()
    assert (rankdata(model.decision_function(X)) == rankdata(model.predict_proba(X)[:, 1])).all()


def test_inner_folds_of_resampled_rows_hold_out_real_rows_and_their_offspring():
    rng = np.random.default_rng(0)
    drawn = imbcore.sampler("smote").resample(imbcore.Dataset(*blobs(500, 90, width=8, gap=0)), rng)
    rows, _, scores = imbcore.components.held_out_of(
        imbcore.Training(drawn), "knn", imbcore.data.inner_folds(drawn, 4, rng), rng
    )
    assert sorted(rows) == list(range(590))
    assert roc_auc_score(drawn.y[rows], scores[:, 1]) < 0.6


def test_a_search_in_a_list_of_members_is_moved_out_too():
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3]}, scoring="roc_auc", cv=2)
    model = Pipeline(sampler="random-over", learner=imbcore.learner("auto", members=[search], cv=2), random_state=0)
    assert model.fit(*blobs(400, 60, width=8, gap=0)).search_.best_score_ < 0.62


@pytest.mark.parametrize("positive", [0, 1])
def test_the_threshold_agrees_with_predict_on_ties(positive):
    X, y = blobs(300, 100)
    model = Pipeline(learner="knn:n_neighbors=4", positive=positive, random_state=0).fit(X, y)
    assert ((model.predict_proba(X)[:, positive] > model.threshold_) == (model.predict(X) == positive)).all()


def test_moving_the_threshold_of_an_ensemble_does_not_flag_everything():
    model = Pipeline(learner="threshold-moving:learner=(boost:n_estimators=20)", calibrate=False, random_state=0)
    assert model.fit(*blobs(240, 60)).predict(blobs(240, 60, seed=1)[0]).mean() < 0.6
