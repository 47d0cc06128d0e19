import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

import imbcore
from imbcore_learners import Boosting, binning, histogram_layout


def table(seed, n=900):
    """Columns of under 255 values, so that bins are the same in any library; one is nearly all zeros."""
    rng = np.random.default_rng(seed)
    X = (rng.normal(size=(n, 6)) * 25).round()
    X[:, 1] *= rng.random(n) < 0.2
    X[:, 2], X[:, 3] = X[:, 2] > -20, 7
    signal = X[:, 0] + X[:, 1] * 2 + 30 * X[:, 2] + 20 * rng.normal(size=n)
    return X, np.digitize(signal, [[60], [0, 50]][seed % 2]), rng.random(n) + 0.1


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "params",
    [
        {"max_leaf_nodes": 6},
        {"max_depth": 3, "l2_regularization": 2.0, "learning_rate": 0.3},
        {"max_leaf_nodes": None, "min_samples_leaf": 70},
    ],
)
def test_it_is_scikit_learns_histogram_boosting(seed, params, monkeypatch):
    monkeypatch.setattr(histogram_layout, "BINS_PER_BAND", [100, 8192][seed // 2])
    X, y, weights = table(seed)
    ours, theirs = (it(max_iter=8, **params).fit(X, y, weights) for it in (Boosting, HistGradientBoostingClassifier))
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-5)


def test_searches_that_are_shared_among_cores_give_the_same_trees():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(8000, 40))
    y = X[:, 0] + X[:, 39] + rng.normal(size=8000) > 1
    ours = Boosting(max_iter=3, max_leaf_nodes=8).fit(X, y).predict_proba(X)
    with imbcore.jobs(1):
        np.testing.assert_array_equal(Boosting(max_iter=3, max_leaf_nodes=8).fit(X, y).predict_proba(X), ours)
    theirs = HistGradientBoostingClassifier(max_iter=3, max_leaf_nodes=8).fit(X, y).predict_proba(X)
    assert np.abs(ours - theirs).mean() < 0.002


@pytest.mark.parametrize("seed", range(5))
def test_bins_keep_the_order_of_values_and_hold_about_as_many_rows_each(seed):
    rng = np.random.default_rng(seed)
    ties = rng.integers(200, size=5000)
    X = np.column_stack([rng.standard_cauchy(5000) * 1e300 ** rng.uniform(-1, 1), ties, 1 + ties * np.spacing(1.0)])
    binned = binning.bin_columns(X, rng)
    for values, bins, edges in zip(X.T, binned.bins, binned.edges, strict=True):
        np.testing.assert_array_equal(bins, np.searchsorted(edges, values))
    assert set(np.bincount(binned.bins[0])) == {19, 20}
    np.testing.assert_array_equal(binned.bins[1:], [np.unique(ties, return_inverse=True)[1]] * 2)


def test_max_features_tries_that_share_of_the_columns():
    X, y = np.random.default_rng(0).normal(size=(200, 9)), np.arange(200) % 2
    X[:, 4] += 20 * y
    stumps = (
        Boosting(max_iter=300, max_depth=1, max_features=1 / 3, learning_rate=1e-4, random_state=0).fit(X, y).trees_
    )
    assert np.mean(stumps.columns[stumps.starts] == 4) == pytest.approx(1 / 3, abs=0.08)


def test_rows_of_weight_zero_are_as_if_absent():
    X, y, weights = table(0)
    weights[::3] = 0
    whole, part = (
        Boosting(max_iter=3).fit(X, y, weights),
        Boosting(max_iter=3).fit(*(it[weights > 0] for it in (X, y, weights))),
    )
    np.testing.assert_allclose(whole.predict_proba(X), part.predict_proba(X))


def test_separable_classes_stay_finite_however_long_it_goes_on():
    X, y = np.arange(100.0)[:, None], np.arange(100) >= 70
    model = Boosting(max_iter=300, learning_rate=1.0).fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], y, atol=1e-3)
