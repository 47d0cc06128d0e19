import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

import imbcore

rng = np.random.default_rng(0)
X, UNSEEN, WEIGHTS = rng.normal(size=(240, 4)), rng.normal(size=(100, 4)), rng.random(240) + 0.1
# The order of the labels is not that of the classes' sizes.
Y = np.array(["b", "c", "a"])[np.digitize(X[:, 0] + X[:, 1] + rng.normal(size=240), [-0.8, 1.8])]
COSTS = {"a": 5.0, "b": 2.0}


@pytest.mark.parametrize(
    ("name", "wrapped", "params"),
    [
        ("logistic", LogisticRegression, {"C": 0.1, "tol": 1e-10, "class_weight": COSTS}),
        ("logistic", LogisticRegression, {"tol": 1e-10, "class_weight": "balanced", "fit_intercept": False}),
        ("tree", DecisionTreeClassifier, {"max_depth": 3, "min_samples_leaf": 12, "class_weight": COSTS}),
        ("tree", DecisionTreeClassifier, {"max_leaf_nodes": 4, "criterion": "entropy"}),
        ("naive-bayes", GaussianNB, {}),
        ("knn", KNeighborsClassifier, {"n_neighbors": 7}),
        ("knn", KNeighborsClassifier, {"weights": "distance"}),
    ],
)
def test_deterministic_learners_match_scikit_learn(name, wrapped, params):
    weights = () if name == "knn" else (WEIGHTS,)
    ours, theirs = imbcore.learner(name, **params).fit(X, Y, *weights), wrapped(**params).fit(X, Y, *weights)
    points = np.vstack([UNSEEN, X[:5]])
    np.testing.assert_allclose(ours.predict_proba(points), theirs.predict_proba(points), atol=1e-6)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_mlp_is_scikit_learns_under_the_same_seed():
    params = {"hidden_layer_sizes": (5, 3), "activation": "tanh", "max_iter": 5, "alpha": 0.1}
    y = X[:, 0] > 1
    ours = imbcore.learner("mlp", **params).fit(X, y, WEIGHTS)
    theirs = MLPClassifier(**params, random_state=ours.estimator_.random_state).fit(X.astype(np.float32), y, WEIGHTS)
    np.testing.assert_allclose(ours.predict_proba(UNSEEN), theirs.predict_proba(UNSEEN))


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("y", [Y, Y == "b", Y == "a", Y != "a"])
def test_logistic_has_scikit_learns_coefficients_and_scores_in_any_number_of_blocks(y, layout, monkeypatch):
    monkeypatch.setattr("imbcore_learners.logistic.CELLS_PER_TASK", 300)
    ours, theirs = (
        it.fit(layout(X), y) for it in (imbcore.learner("logistic:tol=1e-10"), LogisticRegression(tol=1e-10))
    )
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-6)
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-6)
    np.testing.assert_allclose(ours.predict_proba(layout(X)), theirs.predict_proba(X), atol=1e-6)


@pytest.mark.filterwarnings("error")
def test_logistic_converges_on_columns_in_their_own_units():
    rows, y = load_wine(return_X_y=True)
    exact = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(rows, y).predict_proba(rows)
    np.testing.assert_allclose(imbcore.learner("logistic").fit(rows, y).predict_proba(rows), exact, atol=0.05)


def test_logistic_says_when_it_stops_short():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        imbcore.learner("logistic", max_iter=1).fit(X, Y)


@pytest.mark.parametrize("min_samples_leaf", [1, 25])
def test_copies_of_rows_give_the_tree_that_they_would_if_written_out(min_samples_leaf):
    rows = np.sort(np.random.default_rng(0).integers(240, size=400))
    learner = imbcore.learner("tree", max_depth=2, min_samples_leaf=min_samples_leaf)
    data = imbcore.Dataset(X, Y, WEIGHTS)
    ours = imbcore.train(learner, data.take(np.arange(240)).take(rows), np.random.default_rng(0))
    theirs = DecisionTreeClassifier(max_depth=2, min_samples_leaf=min_samples_leaf)
    theirs.fit(data.features[rows], data.y[rows], WEIGHTS[rows])
    np.testing.assert_allclose(ours.classify(UNSEEN).scores, theirs.predict_proba(UNSEEN))


def test_naive_bayes_finds_nothing_in_constant_columns():
    def probabilities(train, test):
        return imbcore.learner("naive-bayes").fit(train, Y).predict_proba(test)

    stamped = (np.column_stack([rows, np.full(len(rows), 1.7e12)]) for rows in (X, UNSEEN))
    np.testing.assert_allclose(probabilities(*stamped), probabilities(X, UNSEEN))
    priors = np.unique(Y, return_counts=True)[1] / len(Y)
    np.testing.assert_allclose(probabilities(np.full((240, 3), 0.7), np.full((1, 3), 0.7)), [priors])


@pytest.mark.parametrize("name", ["logistic", "naive-bayes", "tree", "forest", "boosting"])
def test_a_class_of_weight_zero_is_not_predicted(name):
    model = imbcore.learner(name, class_weight={"a": 0}, random_state=0).fit(X + 100, Y)
    assert "a" not in model.predict(X + 100 if name == "logistic" else np.vstack([X + 100, X]))


@pytest.mark.parametrize("name", ["tree", "boosting"])
def test_limits_may_be_small_numpy_integers(name):
    limits = {"min_samples_leaf": 3, "max_depth": 4, "max_leaf_nodes": 100}
    narrow = {limit: np.int8(value) for limit, value in limits.items()}
    fitted = (imbcore.learner(name, random_state=0, **params).fit(X, Y) for params in (limits, narrow))
    np.testing.assert_array_equal(*(model.predict_proba(X) for model in fitted))


def test_naive_bayes_smooths_as_scikit_learn_does_without_weights():
    ours, theirs = imbcore.learner("naive-bayes", var_smoothing=0.1).fit(X, Y), GaussianNB(var_smoothing=0.1).fit(X, Y)
    np.testing.assert_allclose(ours.predict_proba(UNSEEN), theirs.predict_proba(UNSEEN), atol=1e-6)


def test_naive_bayes_learns_a_class_however_little_it_weighs():
    plain, light = (imbcore.learner("naive-bayes").fit(X, Y, WEIGHTS * scale) for scale in (1, 1e-20))
    np.testing.assert_allclose(light.predict_proba(UNSEEN), plain.predict_proba(UNSEEN))


@pytest.mark.filterwarnings("ignore")
def test_an_mlp_that_diverges_gives_an_error_that_names_it():
    with pytest.raises(imbcore.ImbcoreError, match="mlp failed"):
        imbcore.learner("mlp", solver="sgd", learning_rate_init=1e30, max_iter=5, random_state=0).fit(X * 1e10, Y)
