import attrs
import numpy as np
import pytest
from scipy import sparse

import imbcore
from imbcore.testing.data import blobs
from imbcore_learners import TreeEnsemble

SPECS = ["tree", "forest:n_estimators=3", "extra-trees:n_estimators=3", "boosting:max_iter=3,min_samples_leaf=5"]
OBLIVIOUS = "oblivious-boosting:n_estimators=4,depth=3"


def outputs_by_definition(trees, row):
    outputs, row = trees.baseline.copy(), row.astype(np.float32) if trees.is_single_precision else row
    for tree, start in enumerate(trees.starts):
        node = start
        while child := trees.children[node]:
            node = start + child + (row[trees.columns[node]] > trees.thresholds[node])
        if trees.values.shape[1] == len(outputs):
            outputs += trees.values[node]
        else:
            outputs[tree % len(outputs)] += trees.values[node, 0]
    return outputs


@pytest.mark.parametrize("sizes", [(70, 30), (50, 30, 20)])
@pytest.mark.parametrize("spec", [*SPECS, OBLIVIOUS])
def test_every_tree_learner_scores_as_a_walk_through_its_nodes_does(spec, sizes):
    trees = imbcore.learner(spec, random_state=0).fit(*blobs(*sizes)).trees_
    rows = blobs(400, 200, seed=1)[0]
    expected = np.array([outputs_by_definition(trees, row) for row in rows])
    assert type(trees) is TreeEnsemble
    for layout in (np.asarray, np.asfortranarray, sparse.csr_array):
        np.testing.assert_allclose(trees.outputs(layout(rows)), expected)
    np.testing.assert_allclose(trees.outputs(rows[:1]), expected[:1])


def test_oblivious_trees_are_ordinary_trees_too():
    X, y = blobs(3000, 1500, 500)
    trees = imbcore.learner(OBLIVIOUS, random_state=0).fit(X, y).trees_
    np.testing.assert_array_equal(attrs.evolve(trees, is_oblivious=False).outputs(X), trees.outputs(X))


def test_the_inner_nodes_of_an_oblivious_tree_hold_their_own_newton_steps():
    X, y = blobs(70, 30)
    trees = imbcore.learner(OBLIVIOUS, learning_rate=1.0, random_state=0).fit(X, y).trees_
    chance, left = 1 / (1 + np.exp(-trees.baseline[0])), X[:, trees.columns[0]] <= trees.thresholds[0]
    steps = [(y[side] - chance).sum() / (side.sum() * chance * (1 - chance) + 3) for side in (left, ~left)]
    np.testing.assert_allclose(trees.values[1:3, 0], steps, rtol=1e-5)
