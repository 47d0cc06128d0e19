"""Checks of learners, alone and in a pipeline."""

import pickle

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import check_estimator

from imbcore.components.foreign_learner import ForeignLearner
from imbcore.components.learner import Learner
from imbcore.components.scheme import Scheme
from imbcore.pipeline.model import Pipeline
from imbcore.testing.cases import check, expect, refusal
from imbcore.testing.data import awkward_shapes, blobs, mixed_frame
from imbcore.testing.probes import Misleading, Repeat, Thin
from imbcore.testing.runs import expect_no_leak, fitted, reloaded


def balancer(learner: Learner) -> Repeat | Thin:
    return Repeat() if isinstance(learner, Scheme) and learner.needs_over_sampler else Thin()


@check(Learner)
def scikit_learn(learner: Learner) -> None:
    """A learner passes scikit-learn's `check_estimator`. If a check cannot hold, give the reason in `exemptions`."""
    check_estimator(learner, expected_failed_checks=dict(learner.exemptions), on_skip=None)


def _takes_many_classes(learner: Learner) -> bool:
    return bool(get_tags(learner).classifier_tags.multi_class)


@check(Learner)
def learning(learner: Learner) -> None:
    """A learner ranks easy rows well, for two classes and for many. `scores` has a column per class code."""
    for sizes in [(90, 30), (30, 80, 50)] if _takes_many_classes(learner) else [(90, 30)]:
        model, (X, y) = fitted(learner, *blobs(*sizes, gap=4)), blobs(*sizes, gap=4, seed=1)
        scores = model.predictions(X).scores
        auc = np.mean([roc_auc_score(y == label, scores[:, label]) for label in (0, len(sizes) - 1)])
        expect(auc > 0.85, f"{len(sizes)} classes far apart score an AUC of {auc:.2f}")
        expect(np.array_equal(pickle.loads(pickle.dumps(model)).predictions(X).scores, scores), "pickling changes it")


@check(Learner)
def containers(learner: Learner) -> None:
    """Mixed columns, missing values and sparse input work. Set `accepts_sparse` only if sparse features do."""
    X, y = blobs(60, 20)
    for table, labels in (mixed_frame(), (sparse.csr_array(X * (X > 0)), y)):
        expect(np.isfinite(fitted(learner, table, labels).decision_function(table)).all(), "scores are not finite")


@check(Learner)
def tiny_classes(learner: Learner) -> None:
    """Classes of one or two rows, and identical rows, give finite scores. Keep every class in every bag."""
    shapes = {
        "one row": blobs(30, 1),
        "two rows": blobs(30, 20, 2) if _takes_many_classes(learner) else blobs(30, 2),
        "identical rows": awkward_shapes()["identical rows"],
    }
    for shape, (X, y) in shapes.items():
        for sampler in (None, balancer(learner)):
            expect(np.isfinite(fitted(learner, X, y, sampler).decision_function(X)).all(), f"{shape} gave NaN")


@check(Learner)
def labels(learner: Learner) -> None:
    """Under one seed, renaming the labels changes nothing else. Work with `data.y`, and draw from `rng` alone."""
    X, y = blobs(60, 20)
    names = np.array(["b", "a"])
    plain, renamed = fitted(learner, X, y), fitted(learner, X, names[y])
    expect((names[plain.predict(X)] == renamed.predict(X)).all(), "the decisions differ")


@check(Learner)
def units(learner: Learner) -> None:
    """In a pipeline, a column's unit and offset change nothing. Learn from `data.features`."""
    X, y = blobs(60, 20)
    X = (X * 2**10).round() / 2**10
    converted = X * [1, 1024, 1] + [0, 0, 1e9]
    agreement = np.mean(fitted(learner, X, y).predict(X) == fitted(learner, converted, y).predict(converted))
    expect(agreement > 0.95, f"{1 - agreement:.0%} of the decisions change")


@check(Learner)
def weights(learner: Learner) -> None:
    """Sample weights count, or are refused. Read `data.weights`, or derive from `Unweighted`."""
    X, y = blobs(120, 80, gap=4)
    if not learner.accepts_weights:
        with refusal(naming="weights"):
            fitted(learner, X, y, weights=np.ones(len(y)))
        return
    twice, both_labels, is_true = np.vstack([X, X]), np.append(y, 1 - y), np.arange(2 * len(y)) < len(y)
    heavy_truth, heavy_lies = (
        roc_auc_score(y, fitted(learner, twice, both_labels, Repeat(), np.where(heavy, 1, 1e-3)).decision_function(X))
        for heavy in (is_true, ~is_true)
    )
    expect(heavy_truth > heavy_lies + 0.15, "opposite weights give much the same model")


@check(Learner)
def leakage(learner: Learner) -> None:
    """Pure noise scores an AUC near 0.5. Keep no rows from one fit to the next."""
    expect_no_leak(Pipeline(sampler=Repeat(), learner=learner))


@check(Learner)
def probabilities(learner: Learner) -> None:
    """After resampling, the mean probability on held-out rows is near the true rate.

    Make `gives_probabilities` say what `scores` returns.
    """
    model = Pipeline(sampler=balancer(learner), learner=learner, inner_cv=3, random_state=0).fit(*blobs(540, 60))
    mean = model.predict_proba(blobs(1800, 200, seed=1)[0])[:, 1].mean()
    expect(0.06 < mean < 0.15, f"a true rate of 10% is predicted as {mean:.0%}")


@check(Scheme, only_if=lambda scheme: "n_estimators" in scheme.get_params(deep=False) and not scheme.needs_over_sampler)
def bad_draws(scheme: Scheme) -> None:
    """One bad draw ends nothing. Leave its member out or give it no say, and go on."""
    Misleading.draws.clear()
    model = fitted(clone(scheme).set_params(n_estimators=8), *blobs(400, 30, gap=2), Misleading())
    X, y = blobs(400, 100, gap=2, seed=1)
    expect(len(Misleading.draws) >= 7, f"it stopped after {len(Misleading.draws)} of 8 draws")
    expect((auc := roc_auc_score(y, model.decision_function(X))) > 0.78, f"the AUC fell to {auc:.2f}")


@check(Learner, only_if=lambda learner: not isinstance(learner, ForeignLearner))
def saving(learner: Learner) -> None:
    """A saved model loads without `trust`, and predicts exactly as before.

    Keep the fitted state to arrays, plain values and components, and declare any other class: one of your own
    in `stored_records`, and another library's in `stored_types`.
    """
    for X, y in [blobs(40, 20), blobs(30, 20, 10)] if _takes_many_classes(learner) else [blobs(40, 20)]:
        model = fitted(learner, X, y)
        loaded = reloaded(model, learner)
        expect(np.array_equal(loaded.decision_function(X), model.decision_function(X)), "the loaded model differs")
