import datetime

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import imbcore

BOOSTERS = [
    "lightgbm.LGBMClassifier:n_estimators=30",
    "xgboost.XGBClassifier:n_estimators=30",
    "catboost.CatBoostClassifier:iterations=30",
    "sklearn.ensemble.HistGradientBoostingClassifier:max_iter=30",
]


def signal_and_noise(n_rows=1500):
    rng = np.random.default_rng(0)
    signal = pd.DataFrame(rng.normal(size=(n_rows, 2)), columns=["a", "b"])
    words = ["".join(letters) for letters in rng.choice(list("abcdefghij"), (300, 5))]
    noise = {
        "shop": [f"s{code}" for code in rng.integers(300, size=n_rows)],
        "till": [f"t{code}" for code in rng.integers(60, size=n_rows)],
        "remark": list(map(" ".join, rng.choice(words, (n_rows, 6)))),
    }
    return signal, pd.DataFrame(noise), rng.random(n_rows) < 1 / (1 + np.exp(2.5 - 1.5 * signal["a"] - signal["b"]))


@pytest.mark.parametrize(
    ("learner", "sampler", "context"),
    [
        ("auto:cv=2", None, {}),
        ("boosting", None, {"groups": np.arange(1500) // 5}),
        ("boosting", "smote", {}),
        ("boosting", "random-over", {"times": np.arange(1500) // 10}),
        ("boosting", "sds", {}),
    ],
)
def test_random_ids_and_words_cost_little_and_tell_nothing(learner, sampler, context):
    signal, noise, y = signal_and_noise()

    def auc(X):
        return imbcore.evaluate(imbcore.Pipeline(sampler=sampler, learner=learner), X, y, 3, **context)["roc-auc"].mean

    assert auc(signal.join(noise)) > auc(signal) - 0.02
    assert auc(noise) == pytest.approx(0.5, abs=0.06)


def test_midnight_is_no_break_in_a_clock_time():
    rng = np.random.default_rng(0)
    minutes = rng.integers(1440, size=600)
    X = pd.DataFrame({"called": [str(datetime.time(minute // 60, minute % 60)) for minute in minutes]})
    y = (minutes < 120) | (minutes > 1320)
    assert imbcore.evaluate(imbcore.Pipeline(learner="logistic"), X, y, 3)["roc-auc"].mean > 0.99


def orders():
    rng, n_rows = np.random.default_rng(0), 1500
    plan, shop = rng.choice(["basic", "plus", "pro", None], n_rows), rng.integers(400, size=n_rows)
    amount = np.where(rng.random(n_rows) < 0.2, np.nan, rng.uniform(0, 900, n_rows))
    X = pd.DataFrame({'amount [€], "net"': amount, "plan": plan, "shop": [f"s{code}" for code in shop]})
    return X, (np.isnan(amount) & (plan != "pro")) ^ (rng.random(n_rows) < 0.02)


@pytest.mark.parametrize("sampler", [None, "smote", "clus"])
@pytest.mark.parametrize("booster", BOOSTERS)
def test_a_booster_gets_names_categories_and_missing_values(booster, sampler, monkeypatch, tmp_path):
    pytest.importorskip(booster.partition(".")[0])
    (X, y), seen, kind = orders(), [], type(imbcore.learner(booster))
    with monkeypatch.context() as patch:
        patch.setattr(kind, "fit", lambda self, X, y, fit=kind.fit, **rest: (seen.append(X), fit(self, X, y, **rest)))
        model = imbcore.Pipeline(sampler=sampler, learner=booster, calibrate=False, random_state=0).fit(
            X[:1000], y[:1000]
        )
    amount = seen[0].iloc[:, 0]
    assert amount.name.startswith("amount")
    assert amount.isna().any()
    assert amount.max() > 800
    assert list(seen[0]["plan"].cat.categories) == ["is_empty", "basic", "plus", "pro", "other"]
    assert roc_auc_score(y[1000:], model.decision_function(X[1000:])) > 0.9
    imbcore.save(model, tmp_path / "model")
    with pytest.raises(imbcore.ImbcoreError, match="vouches") as refusal:
        imbcore.load(tmp_path / "model")
    trusted = str(refusal.value).partition("vouches for: ")[2].partition(". If")[0].split(", ")
    np.testing.assert_allclose(
        imbcore.load(tmp_path / "model", trusted).predict_proba(X[:1]), model.predict_proba(X)[:1], 1e-6
    )


def test_a_boosters_parameters_may_name_columns():
    X = pd.DataFrame({"age": np.arange(600.0) / 7, "plan": ["a", "b", "c"] * 200})
    booster = HistGradientBoostingClassifier(monotonic_cst={"age": 1}, max_iter=10)
    model = imbcore.Pipeline(learner=booster, calibrate=False).fit(X, X["age"] % 40 > 30)
    assert (np.diff(model.decision_function(X.assign(plan="a"))) >= 0).all()


def test_a_booster_behind_other_steps_gets_finite_numbers():
    X, y = orders()
    steps = make_pipeline(StandardScaler(), HistGradientBoostingClassifier(max_iter=5))
    assert "plan_pro" in imbcore.Pipeline(learner=steps, calibrate=False).fit(X, y).get_feature_names_out()


@pytest.mark.parametrize(
    "spec",
    ["xgboost.XGBClassifier:booster=gblinear", "catboost.CatBoostClassifier:iterations=9,cat_features=('my plan',)"],
)
def test_a_boosters_own_settings_still_work(spec):
    pytest.importorskip(spec.partition(".")[0])
    X, y = orders()
    X = X.rename(columns={"plan": "my plan"})
    assert roc_auc_score(y, imbcore.Pipeline(learner=spec, calibrate=False).fit(X, y).decision_function(X)) > 0.9
