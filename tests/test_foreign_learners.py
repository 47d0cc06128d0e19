import numpy as np
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import imbcore

rng = np.random.default_rng(0)
X, WEIGHTS = rng.normal(size=(150, 3)), rng.random(150) ** 4
SIGNAL = X[:, 0] + rng.normal(size=150)
TWO = np.where(SIGNAL > 1, "fraud", "honest")
FOUR = np.array(["b", "d", "a", "c"])[np.digitize(SIGNAL, [-1, 0.5, 1.5])]


def fitted(learner, y, weights=None, table=X):
    return imbcore.Pipeline(learner=learner, scale=False, calibrate=False).fit(table, y, weights)


@pytest.mark.parametrize(
    ("classifier", "y"),
    [
        (LogisticRegression(class_weight={"fraud": 9}), TWO),
        (LogisticRegression(class_weight={7: 9, 0: 2}), np.where(TWO == "fraud", 7, 0)),
        (make_pipeline(StandardScaler(), LogisticRegression(class_weight={"c": 9})), FOUR),
        (LinearDiscriminantAnalysis(priors=[0.1, 0.2, 0.3, 0.4]), FOUR),
        (FixedThresholdClassifier(LogisticRegression(), threshold=0.1, pos_label="fraud"), TWO),
        (FixedThresholdClassifier(LogisticRegression(), threshold=0.9), TWO),
        (DummyClassifier(strategy="constant", constant="fraud"), TWO),
        (RidgeClassifier(), TWO),
        (SVC(), FOUR),
    ],
)
def test_a_classifier_behaves_as_it_does_alone(classifier, y):
    ours, alone = fitted(classifier, y), clone(classifier).fit(X, y)
    np.testing.assert_array_equal(ours.predict(X), alone.predict(X))
    assert hasattr(ours, "predict_proba") == hasattr(alone, "predict_proba")
    method = "predict_proba" if hasattr(alone, "predict_proba") else "decision_function"
    np.testing.assert_allclose(getattr(ours, method)(X), getattr(alone, method)(X), atol=1e-9)
    assert not hasattr(classifier, "classes_")


def test_scores_by_pair_of_classes_become_scores_by_class():
    ours = fitted(SVC(decision_function_shape="ovo"), FOUR)
    np.testing.assert_allclose(ours.decision_function(X), SVC().fit(X, FOUR).decision_function(X))


def test_a_class_with_only_fit_and_predict():
    class Sign:
        def fit(self, X, y):
            self.above, self.below = y[X[:, 0].argmax()], y[X[:, 0].argmin()]

        def predict(self, X):
            return np.where(X[:, 0] > 1, self.above, self.below)

    y = np.where(X[:, 0] > 1, "fraud", "honest")
    model = fitted(Sign(), y, table=sparse.csr_array(X))
    np.testing.assert_array_equal(model.predict(X), y)
    np.testing.assert_array_equal(model.decision_function(X) > 0, y == "honest")


def test_weights_reach_the_last_step_of_nested_pipelines():
    scaled = StandardScaler().fit_transform(X)
    expected = LogisticRegression().fit(scaled, TWO, WEIGHTS / WEIGHTS.mean()).predict_proba(scaled)
    nested = make_pipeline(StandardScaler(), make_pipeline(LogisticRegression()))
    np.testing.assert_allclose(fitted(nested, TWO, WEIGHTS).predict_proba(X), expected)
    with config_context(enable_metadata_routing=True):
        routed = make_pipeline(
            StandardScaler().set_fit_request(sample_weight=False),
            LogisticRegression().set_fit_request(sample_weight=True),
        )
        np.testing.assert_allclose(fitted(routed, TWO, WEIGHTS).predict_proba(X), expected)


@pytest.mark.parametrize(
    ("classifier", "words"),
    [
        (KNeighborsClassifier(), "cannot take sample weights"),
        (make_pipeline(StandardScaler(), KNeighborsClassifier()), "cannot take sample weights"),
        (LogisticRegression(class_weight={"frod": 2}), "fraud"),
        (LogisticRegression(C=-1), "LogisticRegression failed"),
        (LinearRegression(), "must be a classifier"),
    ],
)
def test_mistakes_are_named(classifier, words):
    with pytest.raises(imbcore.ImbcoreError, match=words):
        fitted(classifier, TWO, WEIGHTS)
