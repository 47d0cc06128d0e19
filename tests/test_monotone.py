import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

from imbcore import ImbcoreError, Pipeline, load
from imbcore.testing.data import blobs
from imbcore_learners import fit_with_signs

OURS = ["logistic", "boosting:max_iter=30", "oblivious-boosting:n_estimators=60", "scorecard"]
OTHERS = [
    "lightgbm.LGBMClassifier:n_estimators=20",
    "xgboost.XGBClassifier:n_estimators=20",
    "catboost.CatBoostClassifier:iterations=20",
    "sklearn.ensemble.HistGradientBoostingClassifier:max_iter=20",
]


def wavy(seed):
    """Each constrained column would bend: one acts as a code, one has words, and one is a date with a weekly cycle."""
    rng, n_rows = np.random.default_rng(seed), 1200
    debt, income, day, other = (
        rng.integers(40, size=n_rows),
        rng.normal(size=n_rows),
        rng.integers(60, size=n_rows),
        rng.normal(size=n_rows),
    )
    logits = debt / 15 + 2 * (debt % 2) - income + np.sin(3 * income) * other + (day % 7 < 2) - 3.5
    X = pd.DataFrame(
        {"debt": debt, "income": np.where(rng.random(n_rows) < 0.05, "unknown", income.round(2)), "other": other}
    )
    return X.assign(day=day.astype("M8[D]")), rng.random(n_rows) < 1 / (1 + np.exp(-logits))


def assert_monotone(model, X, column):
    grids = {"debt": np.arange(-2, 45), "income": -np.arange(-4, 4, 0.2), "day": np.arange(70).astype("M8[D]")}
    for name, grid in grids.items():
        rows = X[:12].loc[X.index[:12].repeat(len(grid))].assign(**{name: np.tile(grid, 12)})
        assert np.diff(model.predict_proba(rows)[:, column].reshape(12, -1)).min() >= -1e-9


@pytest.mark.filterwarnings("ignore::imbcore.Notice")
@settings(max_examples=12)
@given(
    seed=st.integers(0, 100),
    learner=st.sampled_from(OURS),
    sampler=st.sampled_from([None, "smote"]),
    positive=st.booleans(),
)
def test_a_direction_holds_through_encoding_sampling_and_calibration(seed, learner, sampler, positive):
    X, y = wavy(seed)
    signs = dict(zip(("debt", "income", "day"), "+-+" if positive else "-+-", strict=True))
    model = Pipeline(
        learner=learner, sampler=sampler, monotone=signs, positive=positive, inner_cv=2, random_state=0
    ).fit(X, y)
    assert_monotone(model, X, 1)
    assert roc_auc_score(y, model.predict_proba(X)[:, 1]) > 0.7


@pytest.mark.filterwarnings("ignore::imbcore.Notice")
@pytest.mark.parametrize("learner", ["auto:cv=2", "boosting:subsample=0.5,max_iter=30", "class-weight", *OTHERS])
def test_it_holds_through_a_blend_and_in_other_libraries(learner):
    if "." in learner.partition(":")[0]:
        pytest.importorskip(learner.partition(".")[0])
    X, y = wavy(0)
    model = Pipeline(learner=learner, monotone={"debt": "+", "income": -1, "day": 1}, inner_cv=2, random_state=0).fit(
        X, y
    )
    assert_monotone(model, X, 1)
    assert roc_auc_score(y, model.predict_proba(X)[:, 1]) > 0.7


def test_signs_that_do_not_bind_give_scikit_learns_coefficients_and_one_that_does_gives_0():
    X, y = blobs(300, 60)
    expected = LogisticRegression(C=0.5, tol=1e-9).fit(X, y)
    plane = fit_with_signs(X, y, np.ones(len(y)), np.array([1, 0, 0]), C=0.5)
    np.testing.assert_allclose(plane, np.append(expected.coef_, expected.intercept_), atol=1e-3)
    assert fit_with_signs(X, y, np.ones(len(y)), np.array([-1, 0, 0]), C=0.5)[0] == 0


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"learner": "svm"}, "svm cannot keep"),
        ({"learner": "auto:members=knn"}, "cannot keep"),
        ({"learner": "logistic", "sampler": "clus"}, "cannot keep"),
        ({"learner": "logistic", "encoder": StandardScaler()}, "through an encoder"),
        ({"learner": "logistic", "monotone": {"plan": "+"}}, "no order"),
        ({"learner": "logistic", "monotone": {"agee": "+"}}, "Did you mean 'age'"),
        ({"learner": "logistic", "monotone": {"age": "up"}}, "a dict from column to"),
    ],
)
def test_what_cannot_be_kept_is_refused(params, message):
    X = pd.DataFrame({"age": np.arange(60.0) / 3, "plan": ["a", "b", "c"] * 20})
    with pytest.raises(ImbcoreError, match=message):
        Pipeline(**{"monotone": {"age": "+"}, **params}).fit(X, np.arange(60) % 4 == 0)


def test_the_command_line_takes_names_in_any_spelling(cli, churn_csv):
    cli(
        "pipeline", churn_csv, "--learner", "boosting", "--monotone", "tenure:-, total charges:+", "--save", "model.imb"
    )
    assert load("model.imb").monotone == {"Tenure": "-", "TotalCharges": "+"}
    assert "with + or -" in cli.error("pipeline", churn_csv, "--monotone", "Tenure")
