import warnings
from typing import ClassVar

import numpy as np
import pytest
from imblearn.over_sampling import BorderlineSMOTE, KMeansSMOTE
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import KMeans
from sklearn.svm import SVC

import imbcore
from imbcore import Dataset, ImbcoreError, Notice
from imbcore.testing.data import blobs
from imbcore_selectors import support_vectors


def select(spec, data, targets, seed=0, **params):
    return imbcore.selector(spec, **params).select(data, targets, np.random.default_rng(seed))


def standardised(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


def enemies(X, y, k):
    distances = cdist(standardised(X), standardised(X)).round(9)
    np.fill_diagonal(distances, np.inf)
    return (y[np.argsort(distances, axis=1, kind="stable")[:, :k]] != y[:, None]).sum(axis=1)


@pytest.mark.parametrize("sizes", [(300, 30), (80, 60), (400, 30, 20), (90, 80, 5), (60, 2)])
@pytest.mark.parametrize("has_ties", [False, True])
def test_borderline_and_density_match_their_definitions_for_every_class(sizes, has_ties):
    for seed, k in enumerate((1, 2, 5, 10)):
        X, y = blobs(*sizes, width=2, seed=seed)
        X = X.round() if has_ties else X
        data, every, count = Dataset(X, y), dict.fromkeys(range(len(sizes)), 1), enemies(X, y, k)
        assert np.array_equal(select("borderline", data, every, m_neighbors=k).weights, (k / 2 <= count) & (count < k))
        assert np.allclose(select("density", data, every, n_neighbors=k).weights, count / k)


def test_borderline_finds_the_rows_that_imbalanced_learn_calls_in_danger():
    X, y = blobs(200, 50, 30)
    peer = BorderlineSMOTE(random_state=0)
    peer.fit_resample(standardised(X), y)
    found = np.flatnonzero(select("borderline", Dataset(X, y), {1: 200, 2: 200}).weights)
    assert found.tolist() == sorted(np.concatenate(list(peer.in_danger_indices.values())))


def test_the_majority_is_not_searched_against_itself(monkeypatch):
    pairs, nearest = [], imbcore.compute.Space.nearest

    def counting(space, rows, among, k):
        pairs.append(len(rows) * len(among))
        return nearest(space, rows, among, k)

    monkeypatch.setattr(imbcore.compute.Space, "nearest", counting)
    select("density", Dataset(*blobs(5000, 20)), {0: 20})
    assert sum(pairs) < 5000 * 20 * 10


@pytest.fixture
def islands():
    """Far apart: a tight and a loose island of minority rows, one of the majority with 4 strays, and a pure one."""
    rng = np.random.default_rng(0)
    island = np.repeat([0, 1, 2, 2, 3], [20, 10, 4, 100, 50])
    y = np.repeat([1, 0], [34, 150])
    corners, spreads = np.array([[0, 0], [0, 90], [90, 0], [90, 90]]), np.array([1, 2, 1, 3])
    return corners[island] + rng.normal(size=(len(y), 2)) * spreads[island, None], y, island


@pytest.mark.parametrize(
    ("params", "used", "exponent"),
    [({}, [0, 1], 2), ({}, [0, 1], 0), ({"cluster_balance_threshold": 0.03}, [0, 1, 2], 2)],
)
def test_a_growing_class_gets_quotas_by_sparsity_where_it_is_at_home(islands, params, used, exponent):
    X, y, island = islands
    weights = select("cluster", Dataset(X, y), {1: 150}, n_clusters=4, density_exponent=exponent, **params).weights
    expected = np.zeros(4)
    for index in used:
        points = standardised(X)[(island == index) & (y == 1)]
        expected[index] = pdist(points).mean() ** exponent / len(points)
    assert np.allclose(np.bincount(island, weights) / weights.sum(), expected / expected.sum())


def test_the_default_quotas_are_those_of_imbalanced_learn(islands):
    X, y, island = islands
    peer = KMeansSMOTE(sampling_strategy={1: 5034}, kmeans_estimator=KMeans(4, random_state=0), random_state=0)
    peer_new = peer.fit_resample(X, y)[0][len(y) :]
    weights = select("cluster", Dataset(X, y).unscaled(), {1: 5034}, n_clusters=4).weights
    expected = np.bincount(island[cdist(peer_new, X).argmin(axis=1)], minlength=4)
    assert np.abs(5000 * np.bincount(island, weights) / weights.sum() - expected).max() <= 1


def test_a_shrinking_class_keeps_rows_by_size_times_spread(islands):
    X, y, island = islands
    sampler = imbcore.sampler("random-under", selector="cluster:n_clusters=4", random_state=0).fit(X, y)
    kept = np.bincount(island[sampler.sample_indices_[y[sampler.sample_indices_] == 0]])[2:]
    members = [standardised(X)[(island == index) & (y == 0)] for index in (2, 3)]
    quotas = np.array([len(points) * pdist(points).mean() for points in members])
    assert np.abs(kept - 34 * quotas / quotas.sum()).max() < 1


def test_a_class_at_home_nowhere_grows_where_it_is_commoner_than_overall():
    X, y = blobs(900, 30, gap=1)
    selection = select("cluster", Dataset(X, y), {1: 900})
    counts, sizes = np.bincount(selection.clusters, y), np.bincount(selection.clusters)
    assert (counts / sizes).max() < 0.5
    is_used = np.bincount(selection.clusters, selection.weights) > 0
    assert is_used.any()
    assert np.array_equal(is_used, (counts >= 3) & (counts / sizes >= y.mean()))


def test_a_large_exponent_does_not_overflow(islands):
    X, y, island = islands
    weights = select("cluster", Dataset(X * 1e6, y).unscaled(), {1: 150}, n_clusters=4, density_exponent=5000).weights
    assert set(island[weights > 0]) == {1}


@pytest.mark.parametrize(("n_rows", "layout"), [(300, np.array), (300, sparse.csr_array), (9000, np.array)])
def test_clusters_are_as_tight_as_scikit_learns(n_rows, layout):
    X, y = blobs(n_rows, n_rows // 3, n_rows // 5, gap=5)
    points, clusters = standardised(X), select("cluster", Dataset(layout(X), y), {}).clusters
    inertia = sum(points[clusters == index].var(axis=0).sum() * (clusters == index).sum() for index in range(8))
    assert inertia < 1.06 * KMeans(8, random_state=0).fit(points).inertia_


@pytest.mark.parametrize("learner", ["svm:tol=1e-7", SVC(tol=1e-7)])
@pytest.mark.parametrize("sizes", [(150, 25), (100, 30, 20)])
def test_support_vectors_are_those_of_libsvm_less_the_noise(learner, sizes):
    X, y = blobs(*sizes, gap=1)
    is_support = np.isin(np.arange(len(y)), SVC(tol=1e-7).fit(standardised(X), y).support_)
    is_noise, data, every = enemies(X, y, 4) == 4, Dataset(X, y), dict.fromkeys(range(len(sizes)), 1)
    assert (is_support & is_noise).any()
    for m_neighbors, expected in ((4, is_support & ~is_noise), (None, is_support)):
        weights = select("support-vectors", data, every, learner=learner, m_neighbors=m_neighbors).weights
        assert np.array_equal(weights, expected)


@pytest.mark.parametrize("sizes", [(3000, 40), (3000, 20, 20)])
def test_chunking_finds_the_support_vectors_of_one_whole_fit(monkeypatch, sizes):
    monkeypatch.setattr(support_vectors, "ALWAYS_WHOLE", 0)
    data, spec = Dataset(*blobs(*sizes, gap=3)), "support-vectors:learner=(svm:gamma=0.3),m_neighbors=None"
    chunked, whole = (select(spec, data, {0: 40, 1: 99}, max_ratio=ratio).weights > 0 for ratio in (20, None))
    assert np.array_equal(chunked[data.y == 1], whole[data.y == 1])
    # The largest class's are approximate.
    assert (chunked & whole)[data.y == 0].sum() > 0.75 * (chunked | whole)[data.y == 0].sum()


def test_a_learner_without_support_vectors_is_refused():
    with pytest.raises(ImbcoreError, match="support_"):
        select("support-vectors:learner=tree", Dataset(*blobs(30, 10)), {1: 30})


@imbcore.component()
class Witness(imbcore.Learner):
    """Reads a row's number from its one column, answers at random, and records both."""

    log: ClassVar[list] = []

    def learn(self, data, rng):
        self.seen_, self.n_classes_, self.seed_ = (
            data.features[:, 0].astype(int),
            len(data.classes),
            rng.integers(2**32),
        )
        assert data.counts.all()

    def scores(self, features):
        scores = np.random.default_rng(self.seed_).random((len(features), self.n_classes_))
        self.log.append((self.seen_, features[:, 0].astype(int), scores))
        return scores


def witnessed(data, targets, **params):
    Witness.log.clear()
    return select("misclassified", data.unscaled(), targets, learner=Witness(), **params).weights


def numbered(*sizes, groups=None):
    _, y = blobs(*sizes)
    return Dataset(np.arange(len(y), dtype=float)[:, None], y, groups=groups)


@pytest.mark.parametrize("n_estimators", [None, 7])
@pytest.mark.parametrize("group_size", [1, 6])
@pytest.mark.parametrize("sizes", [(90, 30), (70, 47, 3)])
def test_misclassified_is_the_vote_of_learners_that_saw_neither_row_nor_group(n_estimators, group_size, sizes):
    groups = np.arange(120) // group_size
    data = numbered(*sizes, groups=groups if group_size > 1 else None)
    weights = witnessed(data, {1: 90}, n_estimators=n_estimators)
    classifications = {}
    for seen, judged, scores in Witness.log:
        assert not set(groups[seen]) & set(groups[judged])
        for row, score in zip(judged, scores, strict=True):
            classifications.setdefault(row, []).append(score)
    assert set(data.y[list(classifications)]) == {1}
    assert len(classifications) >= (0.8 if n_estimators else 1) * sizes[1]
    expected = np.zeros(len(data))
    for row, scores in classifications.items():
        votes, totals = np.bincount(np.argmax(scores, axis=1), minlength=len(sizes)), np.sum(scores, axis=0)
        expected[row] = max(range(len(sizes)), key=lambda code: (votes[code], totals[code])) != 1
    assert np.array_equal(weights, expected)


@pytest.mark.parametrize("n_estimators", [None, 7])
@pytest.mark.parametrize("group_copies", [False, True])
def test_copies_from_an_earlier_sampler_are_held_out_with_their_seed(n_estimators, group_copies):
    real = numbered(60, 10).with_settings(group_copies=group_copies)
    copied = imbcore.sampler("random-over").resample(real, np.random.default_rng(0))
    witnessed(copied, {1: 90}, n_estimators=n_estimators)
    assert Witness.log
    assert not any(set(seen) & set(judged) for seen, judged, _ in Witness.log)


@pytest.mark.parametrize(("max_ratio", "majority"), [(3, 24), (None, 400)])
def test_max_ratio_bounds_what_a_learner_sees_and_every_row_is_still_judged(max_ratio, majority):
    data = numbered(500, 10)
    witnessed(data, {0: 10}, max_ratio=max_ratio)
    assert [np.bincount(data.y[seen]).tolist() for seen, _, _ in Witness.log] == [[majority, 8]] * 5
    assert sorted(np.concatenate([judged for _, judged, _ in Witness.log])) == data.rows_of(0).tolist()


@pytest.mark.parametrize("learner", ["knn", "tree", "sklearn.svm.SVC"])
def test_misclassified_finds_planted_errors_which_a_learner_would_memorise(learner):
    X, y = blobs(200, 40, gap=12)
    planted = np.flatnonzero(y == 0)[:3]
    y[planted] = 1
    data = Dataset(X, y, sample_weight=np.ones(len(y)))
    assert np.flatnonzero(select("misclassified", data, {1: 200}, learner=learner).weights).tolist() == planted.tolist()


SELECTORS = ["borderline", "cluster", "density", "misclassified", "support-vectors"]


def counts_by_selection(name):
    sampler = imbcore.sampler(name)
    return isinstance(sampler, imbcore.OverSampler | imbcore.UnderSampler) and sampler.uses_selection


@pytest.mark.parametrize("name", list(filter(counts_by_selection, imbcore.names("sampler"))))
def test_every_sampler_that_counts_takes_every_selector(name):
    plain = imbcore.sampler(name, random_state=0)
    X, y = blobs(70, 30, 12)
    wanted = [70 if isinstance(plain, imbcore.OverSampler) else 12] * 3
    with warnings.catch_warnings(action="ignore", category=Notice):
        unselected = plain.fit_resample(X, y)[0]
        for selector in SELECTORS:
            rows, labels = plain.set_params(selector=selector).fit_resample(X, y)
            assert np.bincount(labels).tolist() == wanted
            assert not np.array_equal(rows, unselected)


@pytest.mark.parametrize("spec", SELECTORS)
def test_the_number_of_cores_changes_nothing(spec):
    X, y = blobs(1500, 100, width=8)
    found = []
    for cores in (1, 3):
        with imbcore.jobs(cores):
            found.append(select(spec, Dataset(X, y), {0: 100, 1: 200}).weights)
    assert np.array_equal(*found)
