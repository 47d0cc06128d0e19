import itertools
import math
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, special
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.preprocessing import OneHotEncoder

import imbcore
from imbcore.testing.data import blobs, frame_with_text
from imbcore_explain import effects


def customers(n_rows=400, seed=0, n_noise=1):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"age": rng.integers(18, 80, n_rows), "plan": rng.choice(["a", "b", "c"], n_rows)})
    X["debt"] = np.where(rng.random(n_rows) < 0.1, np.nan, rng.normal(size=n_rows))
    logits = (X["age"] - 50) / 15 * np.where(X["plan"] == "a", 2, 0.5) + 1.5 * X["debt"].fillna(1) - 1.5
    X = X.assign(**{f"noise{number}": rng.normal(size=n_rows) for number in range(n_noise)})
    return X, np.where(rng.random(n_rows) < special.expit(logits), "yes", "no")


def shapley(function, row, background):
    """By the definition, from whole tables that go through the public interface."""
    columns, worths = list(background), {}
    coalitions = [frozenset(it) for size in range(len(columns) + 1) for it in itertools.combinations(columns, size)]
    mixed = pd.concat([background.assign(**{name: row[name] for name in it}) for it in coalitions])
    worths = dict(zip(coalitions, function(mixed).reshape(len(coalitions), -1).mean(axis=1), strict=True))
    return [
        sum(
            (worths[it | {name}] - worths[it]) / math.comb(len(columns) - 1, len(it))
            for it in coalitions
            if name not in it
        )
        / len(columns)
        for name in columns
    ]


def log_odds(model, column=1):
    return lambda X: special.logit(model.predict_proba(X)[:, column])


@settings(max_examples=12)
@given(
    seed=st.integers(0, 100),
    learner=st.sampled_from(["logistic", "boosting:max_iter=10", "oblivious-boosting:n_estimators=20", "scorecard"]),
)
def test_sums_of_trees_and_of_terms_are_explained_exactly(seed, learner):
    X, y = customers(seed=seed)
    model = imbcore.Pipeline(learner=learner, calibrate=False, random_state=0).fit(X, y)
    function = (lambda X: 2 * model.decision_function(X)) if "oblivious" in learner else log_odds(model)
    why = model.explain(X[:2], background=X[10:17])
    assert why.is_exact
    np.testing.assert_allclose(why.values, [shapley(function, X.iloc[row], X[10:17]) for row in range(2)], atol=1e-6)


def test_a_deep_forest_is_exact_in_its_probability():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(3000, 12))).add_prefix("x")
    model = imbcore.Pipeline(learner="extra-trees:n_estimators=3,min_samples_leaf=2", calibrate=False, random_state=0)
    model.fit(X, rng.random(3000) < 0.4)
    truth = np.array(shapley(lambda X: model.predict_proba(X)[:, 1], X.iloc[0], X[1:4]))
    values = model.explain(X[:1], background=X[1:4]).values[0]
    np.testing.assert_allclose(values / values.sum(), truth / truth.sum(), atol=1e-6)


@pytest.mark.parametrize("n_noise", [1, 7])
@pytest.mark.parametrize("learner", ["auto:cv=2", "svm", "knn", "balanced-forest:n_estimators=10"])
def test_other_learners_are_within_5_percent(learner, n_noise):
    X, y = customers(n_noise=n_noise)
    model = imbcore.Pipeline(learner=learner, random_state=0).fit(X, y)
    why = model.explain(X[:2], background=X[10:22])
    truth = np.array([shapley(log_odds(model), X.iloc[row], X[10:22]) for row in range(2)])
    assert not why.is_exact
    assert (np.abs(why.values - truth).max(axis=1) <= 0.05 * np.abs(truth).max(axis=1)).all()


@pytest.mark.parametrize(
    "settings",
    [
        {"learner": "logistic"},
        {"learner": "forest:n_estimators=5", "sampler": "smote"},
        {"learner": "boosting:max_iter=10", "positive": 0},
        {"learner": "svm", "encoder": "tfidf"},
        {"learner": "logistic", "encoder": "tfidf"},
        {"learner": "lightgbm.LGBMClassifier:n_estimators=5"},
    ],
)
def test_values_add_up_and_stay_the_same_alone_and_after_saving(settings, tmp_path):
    X, y = frame_with_text()
    model = imbcore.Pipeline(keep="all", random_state=0, **settings).fit(X, y)
    why = model.explain(X[:9])
    assert why.columns == X.columns
    np.testing.assert_allclose(why.base + why.values.sum(axis=1), log_odds(model, model.positive_)(X[:9]), atol=1e-6)
    np.testing.assert_allclose(
        pickle.loads(pickle.dumps(model)).explain(X.row(8, named=True)).values[0], why.values[8], atol=1e-6
    )
    if "." not in settings["learner"]:
        imbcore.save(model, tmp_path / "model")
        np.testing.assert_allclose(imbcore.load(tmp_path / "model").explain(X[:9]).values, why.values, atol=1e-9)
        with zipfile.ZipFile(tmp_path / "model") as archive:
            assert not any(text.encode() in archive.read("model.json") for text in X["remark"].drop_nulls())


def test_a_feature_of_several_columns_is_shared_among_them():
    X, y = customers()
    X = X.fillna(0)
    encoder = make_column_transformer((PCA(2), ["age", "debt", "noise0"]), (OneHotEncoder(), ["plan"]))
    model = imbcore.Pipeline(encoder=encoder, learner="logistic", random_state=0).fit(X, y)
    truth = shapley(log_odds(model), X.iloc[0], X[10:17])
    np.testing.assert_allclose(model.explain(X[:1], background=X[10:17]).values[0], truth, atol=1e-6)


def test_a_linear_model_starts_from_the_training_means():
    X, y = blobs(900, 100)
    X[:, 1] = np.exp(X[:, 1] / 2)
    model = imbcore.Pipeline(learner="logistic", calibrate=False).fit(X, y)
    expected = (X[:5] - X.mean(axis=0)) / X.std(axis=0) * model.learner_.coef_
    np.testing.assert_allclose(model.explain(X[:5]).values, expected, atol=1e-6)
    assert not np.isin(model.reference_.cells, X).any()


@pytest.mark.parametrize("learner", ["logistic", "boosting:max_iter=10", "tree", "svm"])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_with_many_classes_the_predicted_or_the_named_one_is_explained(learner, container):
    X, y = blobs(60, 200, 30, gap=3)
    model = imbcore.Pipeline(learner=learner, random_state=0).fit(container(X), y)
    rows, odds = container(X[:30]), special.logit(model.predict_proba(container(X[:30])))
    predicted, named = model.explain(rows), model.explain(rows, label=2)
    assert predicted.labels.tolist() == model.predict(rows).tolist()
    np.testing.assert_allclose(
        predicted.base + predicted.values.sum(axis=1), odds[np.arange(30), predicted.labels], atol=1e-5
    )
    np.testing.assert_allclose(named.base + named.values.sum(axis=1), odds[:, 2], atol=1e-5)


@pytest.mark.parametrize("learner", ["logistic", "boosting"])
def test_a_reason_names_the_value_or_the_words(learner):
    X, y = frame_with_text()
    model = imbcore.Pipeline(learner=learner, random_state=0).fit(X.select("remark", "size"), y)
    [reasons] = model.explain({"remark": "Call me, Refund the box", "size": None}).reasons(5)
    assert reasons[0].startswith('remark has "Refund"')
    assert reasons[0].endswith("(raises)")
    X, y = customers(2000)
    model = imbcore.Pipeline(learner=learner, random_state=0).fit(X, y)
    [reasons] = model.explain({"age": 18, "plan": "b", "debt": None, "noise0": 0.0}).reasons(2)
    assert set(reasons) == {"age = 18 (lowers)", "debt is missing (raises)"}


def test_predict_writes_reasons_for_all_rows_and_for_the_top(cli, churn_csv, monkeypatch):
    cli("pipeline", churn_csv, "--learner", "logistic", "--save", "model.imb")
    monkeypatch.setattr("imbcore_formats.streams.BLOCK", 4000)
    cli("predict", "model.imb", churn_csv, "--reasons", 2, "--output", "all.csv")
    cli("predict", "model.imb", churn_csv, "--reasons", 2, "--top", 7, "--output", "top.csv")
    every, top = pl.read_csv("all.csv"), pl.read_csv("top.csv")
    assert top.drop("rank").equals(every.sort("probability_Yes", descending=True).head(7))
    assert "Plan = Monthly (raises)" in (*top["reason_1"], *top["reason_2"])


def test_a_model_of_the_first_release_gets_reasons_too():
    model = imbcore.load(Path(__file__).parents[3] / "tests/model-format-1.imb")
    schema = model.schema_
    row = {name: schema.levels[at][0] if at in schema.levels else None for at, name in enumerate(schema.names)}
    with pytest.warns(imbcore.Notice, match="keeps no typical rows"):
        why = model.explain(row)
    assert why.base + why.values.sum() == pytest.approx(
        special.logit(model.predict_proba(row).max(where=model.classes_ == model.positive_, initial=0))
    )


def test_shap_can_plot_the_values():
    shap = pytest.importorskip("shap")
    X, y = customers()
    converted = imbcore.Pipeline(learner="logistic", random_state=0).fit(X, y).explain(X[:50]).to_shap()
    assert converted[0].display_data[1] == X["plan"][0]
    assert "age" in [label.get_text() for label in shap.plots.beeswarm(converted, show=False).get_yticklabels()]
    assert any(axes.patches for axes in shap.plots.waterfall(converted[0], show=False).figure.axes)


def test_effects_give_each_columns_size_and_direction():
    X, y = customers(3000)
    found = {it.column: it for it in effects(imbcore.Pipeline(learner="logistic", random_state=0).fit(X, y), code=1)}
    assert list(found)[:2] == ["debt", "age"]
    assert found["age"].direction == "more raises it"
    assert found["noise0"].size < found["age"].size / 5
