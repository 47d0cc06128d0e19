import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special
from sklearn.metrics import roc_auc_score

import imbcore
from imbcore.data import Splitter, as_table


def shops(n_rows=3000, n_shops=150, seed=0, n_classes=2):
    rng = np.random.default_rng(seed)
    shop = rng.integers(n_shops, size=n_rows)
    logits = 1.5 * rng.normal(size=(n_shops, n_classes))[shop] - np.arange(n_classes)
    return pl.DataFrame({"shop": [f"s{code}" for code in shop]}), (logits + rng.gumbel(size=logits.shape)).argmax(1)


def encoded(X, y, weights=None, **params):
    data, encoder = imbcore.Dataset(X, y), imbcore.encoder("rates", **params)
    folds = Splitter(data.y).whole_class_folds(5, np.random.default_rng(0))
    return data, encoder, folds, encoder.learn_and_encode(data.typed, data.y, weights, folds)


def shift(is_own, weights, is_level, strength):
    prior = np.average(is_own, weights=weights)
    rate = (weights[is_level] @ is_own[is_level] + strength * prior) / (weights[is_level].sum() + strength)
    return special.logit(rate) - special.logit(prior)


@given(seed=st.integers(0, 1000), n_classes=st.integers(2, 4), is_weighted=st.booleans())
def test_a_rate_is_the_shrunk_share_of_the_other_folds(seed, n_classes, is_weighted):
    X, y = shops(900, 40, seed, n_classes)
    weights = np.random.default_rng(seed).uniform(0.5, 2, len(y)) if is_weighted else np.ones(len(y))
    data, encoder, folds, features = encoded(X, y, weights := weights / weights.mean())
    names, strength, is_last = X["shop"].to_numpy(), encoder.tables_[0].strength, data.y == n_classes - 1
    for train, test in folds:
        expected = shift(is_last[train], weights[train], names[train] == names[test[0]], strength)
        assert features[test[0], -2] == pytest.approx(expected, abs=2e-3)
    later = encoder.encode(data.typed)
    assert later[0, -2] == pytest.approx(shift(is_last, weights, names == names[0], strength), abs=2e-3)


def test_a_held_out_label_changes_no_feature_of_a_fold():
    data, encoder, folds, features = encoded(*shops())
    train, test = folds[0]
    inner = [(train[a], train[b]) for a, b in Splitter(data.y[train]).whole_class_folds(3, np.random.default_rng(0))]
    flipped = data.y.copy()
    flipped[test] = 1 - flipped[test]
    before, after = (encoder.refolded(data.typed, y, None, features, [[folds[0], *inner]]) for y in (data.y, flipped))
    np.testing.assert_array_equal(before[0], after[0])
    assert np.ptp(before[0][:, 0]) > 1


def test_levels_that_tell_nothing_and_unseen_ones_get_0():
    X, y = shops()
    assert not encoded(X, np.random.default_rng(1).permutation(y))[3][:, 0].any()
    data, encoder, *_ = encoded(X, y)
    assert encoder.encode(data.typed.schema.read(as_table({"shop": "new"})))[0, 0] == 0


def test_a_pair_that_tells_only_together_is_found_and_the_others_are_not():
    rng = np.random.default_rng(0)
    a, b, c = rng.integers(35, size=(3, 12_000))
    y = rng.random(len(a)) < np.where(rng.random((35, 35)) < 0.2, 0.8, 0.05)[a, b]
    X = pl.DataFrame({"a": a, "b": b, "c": c}).cast(pl.String).cast(pl.Categorical)
    model = imbcore.Pipeline(learner="logistic", calibrate=False).fit(X[:9000], y[:9000])
    assert [name for name in model.get_feature_names_out() if "_and_" in name] == ["a_and_b_rate", "a_and_b_count"]
    assert roc_auc_score(y[9000:], model.decision_function(X[9000:])) > 0.82


@pytest.mark.parametrize("learner", ["logistic", "boosting", "svm"])
def test_every_one_of_600_shops_counts(learner):
    X, y = shops(6000, 600)
    assert imbcore.evaluate(imbcore.Pipeline(learner=learner), X, y, cv=3)["roc-auc"].mean > 0.76


def test_a_day_has_a_rate_unless_the_rows_are_tested_in_time_order():
    rng = np.random.default_rng(0)
    day = np.sort(rng.integers(100, size=4000))
    X, y = pl.DataFrame({"date": day.astype("M8[D]")}), rng.random(len(day)) < rng.beta(1, 4, 100)[day]

    def rates(**times):
        model = imbcore.Pipeline(learner="logistic", calibrate=False).fit(X, y, **times)
        return model.encoder_.encode(model.schema_.read(as_table(X)))[:, -1]

    assert roc_auc_score(y, rates()) > 0.7
    assert not rates(times=day).any()


def test_a_level_that_lies_in_one_group_gives_nothing_to_learn_by_heart():
    X, y = shops()
    model = imbcore.Pipeline(learner="logistic", calibrate=False).fit(X, y, groups=X["shop"])
    assert np.ptp(model.decision_function(X)) == 0
