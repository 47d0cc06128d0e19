import numpy as np
import pytest

import imbcore
from imbcore import Dataset, ImbcoreError, Notice, Pipeline
from imbcore.testing.data import blobs
from imbcore_clus import CLUS


def islands(*counts):
    """Islands far apart, each with these rows per class."""
    counts = np.array(counts)
    island, y = (np.repeat(index.ravel(), counts.ravel()) for index in np.indices(counts.shape))
    return 100 * np.eye(len(counts))[island] + np.random.default_rng(0).normal(size=(len(y), len(counts))), y, island


def subsets(X, y, **params):
    sampler = CLUS(**params)
    sampler.validate()
    return sampler.subsets(Dataset(X, y), np.random.default_rng(0))


def real_rows(made):
    return sorted(subset.sources[~subset.is_new].tolist() for subset in made)


@pytest.mark.parametrize(
    ("pairing", "rule"),
    [
        ("leave-out", lambda inside, minority: minority | (~minority & ~inside)),
        ("cross", lambda inside, minority: (minority & inside) | (~minority & ~inside)),
        ("per-cluster", lambda inside, minority: minority | (~minority & inside)),
    ],
)
@pytest.mark.parametrize("counts", [[(40, 8), (30, 9), (50, 7)], [(40, 35, 8, 7), (30, 40, 9, 6), (50, 30, 7, 6)]])
def test_each_cluster_has_the_subset_of_its_pairing_made_level(pairing, rule, counts):
    X, y, island = islands(*counts)
    made, is_minority = subsets(X, y, n_clusters=3, pairing=pairing), y >= len(counts[0]) / 2
    assert real_rows(made) == sorted(np.flatnonzero(rule(island == index, is_minority)).tolist() for index in range(3))
    for subset in made:
        assert np.ptp(subset.counts) == 0
        assert set(subset.sources[subset.is_new]) <= set(subset.sources[~subset.is_new])


def test_a_subset_that_lacks_a_class_is_dropped():
    X, y, _ = islands((40, 8), (30, 0), (50, 7))
    with pytest.warns(Notice, match="drops the subsets that lack a class"):
        assert len(subsets(X, y, n_clusters=3, pairing="cross")) == 2


def test_of_many_classes_one_that_is_left_out_joins_whole():
    X, y, _ = islands((40, 8, 0), (30, 0, 7))
    made = subsets(X, y, n_clusters=2, pairing="cross")
    assert sorted(np.bincount(y[rows]).tolist() for rows in real_rows(made)) == [[30, 8, 7], [40, 8, 7]]


def test_with_no_subset_left_all_rows_are_one():
    with pytest.warns(Notice, match="one model is trained on all rows"):
        assert real_rows(subsets(np.ones((30, 2)), np.arange(30) < 10)) == [list(range(30))]


@pytest.mark.parametrize("learner", ["svm-vote", "svm", "logistic", "sklearn.tree.DecisionTreeClassifier"])
@pytest.mark.parametrize("sizes", [(150, 30), (150, 30, 20)])
def test_each_subset_trains_one_member_and_the_majority_decides(learner, sizes):
    (X, y), (queries, _) = blobs(*sizes), blobs(*sizes, seed=1)
    model = Pipeline(sampler="clus:n_clusters=7", learner=learner, calibrate=False, random_state=0).fit(X, y)
    members = getattr(model.learner_, "learner_", model.learner_).members_
    assert len(members) == len(model.diagnostics()["real rows per subset"]) == 7
    features = (queries - X.mean(axis=0)) / X.std(axis=0)
    votes = sum(np.eye(len(sizes))[member.classify(features).decisions] for member in members)
    assert (votes.max(axis=1) < 7).any()
    assert np.array_equal(votes[np.arange(len(votes)), model.predict(queries)], votes.max(axis=1))


def test_a_selector_and_another_sampler_apply_within_each_subset():
    X, y = blobs(200, 50)
    for subset in subsets(X, y, selector="borderline", sampler="random-over"):
        real = subset.sources[~subset.is_new]
        inner = Dataset(X, y).take(real)
        weights = imbcore.selector("borderline").select(inner, {1: 999}, np.random.default_rng(0)).weights
        assert set(subset.sources[subset.is_new]) == set(real[weights > 0])
        assert np.array_equal(subset.cells, X[subset.sources])


def test_what_cannot_work_is_refused():
    X, y = blobs(60, 20)
    with pytest.raises(ImbcoreError, match="Pipeline"):
        CLUS().fit_resample(X, y)
    with pytest.raises(ImbcoreError, match="one training set"):
        subsets(X, y, sampler="clus")
    with pytest.raises(ImbcoreError, match="several training sets"):
        CLUS().resample(Dataset(X, y), np.random.default_rng(0))
