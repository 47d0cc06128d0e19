import numpy as np
import pytest
from scipy import sparse
from scipy.stats import kstest
from sklearn.metrics import roc_auc_score

import imbcore
from imbcore_learners import clip_outliers

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
rng = np.random.default_rng(0)
X, UNSEEN = rng.normal(size=(2, 600, 4))
Y, TRUTH = (rows[:, 0] + rng.normal(0, 0.5, 600) > 1 for rows in (X, UNSEEN))
SPECS = [
    "tree:max_depth=3",
    "forest:n_estimators=30,max_depth=4",
    "extra-trees:n_estimators=30,max_depth=3",
    "boosting:max_iter=20",
    "oblivious-boosting:n_estimators=60",
    "logistic",
    "naive-bayes",
    "knn:n_neighbors=15",
    "mlp:hidden_layer_sizes=8,learning_rate_init=0.05,max_iter=500",
]


def with_cell(value):
    spoilt = X.copy()
    spoilt[7, 0] = value
    return spoilt


def auc(model):
    score = getattr(model, "predict_proba", None)
    return roc_auc_score(TRUTH, score(UNSEEN)[:, 1] if score else model.decision_function(UNSEEN))


@pytest.mark.parametrize("value", [1e12, -1e20, 1e300])
@pytest.mark.parametrize("spec", SPECS)
def test_one_absurd_cell_costs_little_and_its_row_gets_a_score(spec, value):
    clean, spoilt = (imbcore.learner(spec, random_state=0).fit(rows, Y) for rows in (X, with_cell(value)))
    assert auc(spoilt) > auc(clean) - 0.015
    assert np.isfinite(spoilt.classify(with_cell(value)).scores).all()


@pytest.mark.parametrize("spec", SPECS)
def test_nor_does_it_in_a_pipeline_that_does_not_scale(spec):
    model = imbcore.Pipeline(learner=spec, scale=False, inner_cv=2, random_state=0)
    assert auc(model.fit(with_cell(1e20), Y)) > auc(model.fit(X, Y)) - 0.015


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_trees_clip_values_beyond_single_precision(layout):
    rows, y = layout([[-1e300], [0.0], [3e38], [1e300]]), [1, 0, 1, 0]
    assert imbcore.learner("tree").fit(rows, y).predict(rows).tolist() == y


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("value", [1e12, -1e300])
def test_extra_trees_draw_their_thresholds_from_the_range_without_the_outlier(value, layout):
    column = np.append(np.linspace(0, 1, 200), value)[:, None]
    model = imbcore.learner("extra-trees", n_estimators=300, max_depth=1, random_state=0)
    stumps = model.fit(layout(column), column[:, 0] > 0.5).trees_
    assert kstest(stumps.thresholds[stumps.starts], "uniform").pvalue > 0.01


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_clipping_moves_only_gross_outliers(layout):
    rare_amounts = 1e6 * (np.arange(600) == 3)
    table = np.column_stack([with_cell(1e20), 1.7e12 + X[:, 1], np.exp(8 + 2 * X[:, 2]), rare_amounts])
    given = layout(table.copy())
    clipped = sparse.csr_array(clip_outliers(given)).toarray()
    assert np.argwhere(clipped != table).tolist() == [[7, 0]]
    assert X[:, 0].max() < clipped[7, 0] < 8
    assert given[7, 0] == 1e20
    assert clip_outliers(X) is X
