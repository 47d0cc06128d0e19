import numpy as np
import pytest
from scipy import special
from sklearn.metrics import roc_auc_score

from imbcore.testing.data import blobs
from imbcore_learners import ObliviousBoosting


@pytest.mark.parametrize("sizes", [(70, 30), (50, 30, 20)])
def test_oblivious_leaves_take_newton_steps(sizes):
    X, y = blobs(*sizes)
    weights = np.random.default_rng(0).uniform(0.2, 3, len(y))
    model = ObliviousBoosting(n_estimators=6, depth=3, learning_rate=0.5, random_state=0).fit(X, y, weights)
    weights, is_binary = weights / weights.mean(), len(sizes) == 2
    logits = np.tile(np.log(np.bincount(y, weights) + 0.5), (len(y), 1))
    for firsts in model.trees_.starts[:, None] + [0, 1, 3]:
        columns, thresholds = model.trees_.columns[firsts], model.trees_.thresholds[firsts]
        leaves, chances = (X.astype(np.float32)[:, columns] > thresholds) @ [4, 2, 1], special.softmax(logits, axis=1)
        for code in range(is_binary, len(sizes)):
            gradients = np.bincount(leaves, weights * ((y == code) - chances[:, code]))
            curvatures = np.bincount(leaves, weights * chances[:, code] * (1 - chances[:, code]))
            logits[:, code] += 0.5 * (gradients / (curvatures + 3))[leaves]
    expected = (logits[:, 1] - logits[:, 0]) / 2 if is_binary else logits
    np.testing.assert_allclose(model.decision_function(X), expected, atol=1e-5)


def test_oblivious_trees_find_an_interaction_of_flags_among_noise():
    rng = np.random.default_rng(0)
    X = np.hstack([rng.random((1200, 2)) < 0.3, rng.normal(size=(1200, 10))])
    y = X[:, 0] != X[:, 1]
    model = ObliviousBoosting(n_estimators=60, depth=3, learning_rate=0.2, random_state=0).fit(X[:600], y[:600])
    assert roc_auc_score(y[600:], model.decision_function(X[600:])) > 0.99


def test_a_threshold_parts_neighbours_in_single_precision_and_constant_columns_part_nothing():
    low = np.nextafter(np.float32(1), np.float32(2))  # Its midpoint with the next one rounds up.
    y = np.arange(40) % 4 == 0
    X = np.column_stack([np.where(y, np.nextafter(low, np.float32(2)), low), np.full(40, 3.0)])
    assert ObliviousBoosting(n_estimators=50, depth=2, random_state=0).fit(X, y).score(X, y) == 1
    blind = ObliviousBoosting(n_estimators=5, random_state=0).fit(X[:, 1:], y)
    assert len(set(blind.decision_function(np.array([[-1e300], [3], [4], [1e300]])))) == 1
