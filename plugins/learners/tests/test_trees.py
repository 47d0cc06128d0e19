import tracemalloc

import attrs
import numpy as np
import pytest
from scipy import sparse
from scipy.stats import kstest
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from imbcore_learners import ExtraTrees, Forest, Tree


def awkward(seed, n=150):
    """Signed, tied, mostly zero, constant and tiny columns; two to four classes; weights, some of them zero."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 7))
    y = np.digitize(X[:, :4].sum(axis=1) + rng.normal(size=n), [[0.5], [-1, 1], [-1, 0, 2]][seed % 3])
    X[:, 1] = X[:, 1].round()
    X[:, 2] *= rng.random(n) < 0.3
    X[:, 3] = X[:, 3] > 0.5
    X[:, 4] = 3
    X[:, 5] *= 1e6
    return X.astype(np.float32).astype(float), y, rng.random(n) * (rng.random(n) < 0.9)


def impurity_after(goes_left, y, weights, criterion):
    total = 0.0
    for side in (goes_left, ~goes_left):
        masses = np.bincount(y[side], weights[side])
        shares = masses[masses > 0] / masses.sum()
        total += masses.sum() * (1 - shares @ shares if criterion == "gini" else -shares @ np.log(shares))
    return total


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("seed", range(6))
def test_every_split_is_as_good_as_scikit_learns_and_no_leaf_could_be_split(seed, layout):
    X, y, weights = awkward(seed)
    params = {"criterion": ["gini", "entropy"][seed % 2], "min_samples_leaf": [1, 4][seed // 3], "min_samples_split": 5}
    model = Tree(random_state=seed, **params).fit(layout(X), y, weights)
    tree = model.trees_
    waiting = [(0, np.flatnonzero(weights))]
    while waiting:
        node, rows = waiting.pop()
        shares = np.bincount(y[rows], weights[rows], y.max() + 1) / weights[rows].sum()
        assert tree.values[node, model.class_codes_] == pytest.approx(shares)
        stump = DecisionTreeClassifier(max_depth=1, random_state=0, **params).fit(X[rows], y[rows], weights[rows])
        if not (child := tree.children[node]):
            assert stump.tree_.node_count == 1 or len(set(y[rows])) == 1
            np.testing.assert_allclose(model.predict_proba(layout(X[rows])), [shares] * len(rows))
            continue
        left = X[rows, tree.columns[node]] <= tree.thresholds[node]
        ours, theirs = (
            impurity_after(side, y[rows], weights[rows], params["criterion"])
            for side in (left, stump.apply(X[rows]) == 1)
        )
        assert ours == pytest.approx(theirs, abs=1e-9)
        waiting += [(child, rows[left]), (child + 1, rows[~left])]


@pytest.mark.parametrize(
    "limit",
    [{"min_samples_leaf": 15}, {"min_weight_fraction_leaf": 0.05}, {"min_samples_leaf": 15, "max_leaf_nodes": 7}],
)
@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_without_ties_it_is_scikit_learns_tree(criterion, limit):
    X, y, weights = awkward(1, n=600)
    params = {"criterion": criterion, "max_depth": 4, "class_weight": {0: 3.0}, **limit}
    ours, theirs = Tree(**params).fit(X, y, weights), DecisionTreeClassifier(**params).fit(X, y, weights)
    unseen = awkward(4, n=9000)[0]
    assert np.sort(ours.trees_.thresholds[ours.trees_.children > 0]) == pytest.approx(
        np.sort(theirs.tree_.threshold[theirs.tree_.children_left > 0])
    )
    np.testing.assert_allclose(ours.predict_proba(unseen), theirs.predict_proba(unseen), atol=1e-12)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-12)


def test_max_features_tries_that_many_columns_at_random():
    y = np.arange(40) % 2
    X = np.random.default_rng(0).normal(size=(40, 9))
    X[:, 4] += 20 * y
    for max_features in ("sqrt", 3, 0.34):
        stumps = [Tree(max_depth=1, max_features=max_features, random_state=seed).fit(X, y) for seed in range(150)]
        assert np.mean([stump.trees_.columns[0] == 4 for stump in stumps]) == pytest.approx(1 / 3, abs=0.1)


def test_it_looks_past_constant_columns():
    X, y = np.zeros((20, 30)), np.arange(20) % 2
    X[:, 17] = y
    assert Tree(max_features=1, random_state=0).fit(X, y).score(X, y) == 1


def test_neighbouring_floats_and_both_zeros():
    X = np.array([[-1e-45], [-0.0], [0.0], [1.0], [np.nextafter(np.float32(1), 2)]])
    assert Tree().fit(X, [1, 0, 0, 0, 1]).predict(X).tolist() == [1, 0, 0, 0, 1]
    assert len(Tree().fit(X[1:3], [0, 1]).trees_.children) == 1


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_the_scale_of_the_weights_changes_nothing(scale):
    X, y, weights = awkward(0)
    plain, scaled = (Tree(max_depth=2, random_state=0).fit(X, y, weights * factor) for factor in (1, scale))
    np.testing.assert_allclose(plain.predict_proba(X), scaled.predict_proba(X))


def test_wide_sparse_input_stays_sparse():
    X = sparse.random_array((1000, 200_000), density=5e-5, format="csr", rng=0)
    y = np.arange(1000) % 5 == 0
    Tree().fit(X[:10], y[:10]).predict(X[:10])
    tracemalloc.start()
    accuracy = Tree(random_state=0).fit(X, y).score(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert accuracy == 1
    assert peak < 30 << 20  # Dense, it would take 800 MB.


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("low", [-3.0, 0.0, 2.0])
def test_extra_trees_cut_evenly_over_a_range_and_count_both_sides_rightly(low, layout):
    X, y = np.array([[low], [low + 1], [low + 3], [low + 4]]), np.array([0, 0, 1, 0])
    stumps = ExtraTrees(n_estimators=400, max_depth=1, random_state=0).fit(layout(X), y).trees_
    cuts = stumps.thresholds[stumps.starts]
    assert kstest((cuts - low) / 4, "uniform").pvalue > 0.01
    assert stumps.values[stumps.starts + 1, 1] == pytest.approx([y[X[:, 0] <= cut].mean() for cut in cuts])


def test_extra_trees_take_the_best_of_their_cuts_and_respect_the_least_leaf():
    X, y, _ = awkward(0, n=200)
    X[:, 6] = y
    stumps = ExtraTrees(n_estimators=20, max_features=None, max_depth=1, random_state=0).fit(X, y).trees_
    assert set(stumps.columns[stumps.starts]) == {6}
    tree = ExtraTrees(n_estimators=1, min_samples_leaf=15, max_features=None, random_state=0).fit(X[:, :6], y).trees_
    numbered = attrs.evolve(tree, values=np.arange(len(tree.children))[:, None] * 1.0, baseline=np.zeros(1))
    assert 15 <= np.unique(numbered.outputs(X[:, :6]), return_counts=True)[1].min() < 30


@pytest.mark.parametrize(("ours", "theirs"), [(Forest, RandomForestClassifier), (ExtraTrees, ExtraTreesClassifier)])
def test_forests_agree_with_scikit_learns_up_to_chance(ours, theirs):
    (X, y, _), unseen = awkward(1, n=300), awkward(4)[0]
    X[:, 4] = X[:, 6] ** 2  # A constant column is one of scikit-learn's tries only at times.
    ours, theirs = (forest(n_estimators=300, max_depth=5, random_state=0).fit(X, y) for forest in (ours, theirs))
    assert np.abs(ours.predict_proba(unseen) - theirs.predict_proba(unseen)).mean() < 0.02
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=0.03)


@pytest.mark.parametrize("n_leaves", [2, 3, 10, 25, 40])
def test_a_limit_on_leaves_keeps_the_best_splits(n_leaves):
    X, y, weights = awkward(1, n=2000)
    params = {"max_leaf_nodes": n_leaves, "min_samples_leaf": 15}
    ours, theirs = (tree(**params).fit(X, y, weights) for tree in (Tree, DecisionTreeClassifier))
    np.testing.assert_allclose(ours.predict_proba(X[weights > 0]), theirs.predict_proba(X[weights > 0]), atol=1e-12)
