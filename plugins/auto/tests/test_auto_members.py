import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import kernel_ridge
from sklearn.metrics import roc_auc_score

import imbcore
from imbcore.testing.data import blobs
from imbcore_auto import Auto, KernelRidge
from imbcore_auto.member import Member
from imbcore_auto.shares import telling_columns


def ridge_by_definition(X, y, scales, weights=None):
    scales = scales / (2 * np.sqrt(np.mean(cdist(X * scales, X * scales) ** 2)))
    indicators = np.eye(3)[y] - np.average(np.eye(3)[y], axis=0, weights=weights)
    fitted = kernel_ridge.KernelRidge(alpha=0.1, kernel="precomputed")
    fitted.fit(np.exp(-cdist(X * scales, X * scales)), indicators, weights)
    return lambda new: fitted.predict(np.exp(-cdist(new * scales, X * scales)))


@pytest.mark.parametrize("seed", range(3))
def test_kernel_ridge_agrees_with_scikit_learn(seed):
    (X, y), (new, _) = blobs(50, 30, 20, seed=seed), blobs(10, 10, 10, seed=9)
    weights = np.random.default_rng(seed).uniform(0.2, 3, len(y))
    expected = ridge_by_definition(X, y, np.ones(3), weights / weights.mean())(new)
    np.testing.assert_allclose(KernelRidge(n_rounds=0).fit(X, y, weights).decision_function(new), expected, atol=1e-3)


def test_kernel_ridge_scales_columns_by_their_squared_slopes():
    X, y = blobs(25, 15, 10, gap=4)
    plain = ridge_by_definition(X, y, np.ones(3))
    squares = np.array([np.sum((plain(X + step) - plain(X - step)) ** 2) for step in 1e-5 * np.eye(3)])
    scales = KernelRidge().fit(X, y).scales_
    np.testing.assert_allclose(scales / scales.max(), squares / squares.max(), atol=0.02)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("value", [1e12, -1e20, 1e300])
@pytest.mark.parametrize(
    "learner",
    [KernelRidge(), Member(learner="kernel-ridge", evened=True), Member(learner="svm", evened=True), Auto(cv=2)],
    ids=["kernel-ridge", "evened kernel-ridge", "evened svm", "auto"],
)
def test_one_absurd_cell_costs_little(learner, value):
    X, new = np.random.default_rng(0).normal(size=(2, 400, 4))
    y, truth = (rows[:, 0] + np.random.default_rng(1).normal(0, 0.5, 400) > 1 for rows in (X, new))

    def auc():
        return roc_auc_score(truth, learner.set_params(random_state=0).fit(X, y).decision_function(new))

    clean = auc()
    X[7, 0] = value
    assert auc() > clean - 0.015


def test_one_absurd_cell_does_not_hide_a_telling_column():
    X, y = blobs(300, 100, width=12, gap=4)
    expected = telling_columns(imbcore.Dataset(X, y), 1)
    X[7, expected] = 1e20
    assert telling_columns(imbcore.Dataset(X, y).with_features(X), 1) == expected
