"""Each over-sampler against a brute-force reading of its definition."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from imblearn import over_sampling
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

import imbcore
from imbcore import Dataset, ImbcoreError, Notice
from imbcore.testing.data import blobs

SEEDS = range(3)


def standardised(*sizes, **shape):
    X, y = blobs(*sizes, **shape)
    return (X - X.mean(axis=0)) / X.std(axis=0), y


def new_rows(spec, X, y, **params):
    sampler = imbcore.sampler(spec, **{"random_state": 0} | params)
    made = sampler.fit_resample(X, y)[0]
    return made[len(y) :], sampler.sample_indices_[len(y) :]


def nearest(X, row, is_candidate, k):
    candidates = np.flatnonzero(is_candidate & (np.arange(len(X)) != row))
    return candidates[np.argsort(cdist(X[[row]], X[candidates])[0])[:k]]


def enemies(X, y, row, k):
    return np.count_nonzero(y[nearest(X, row, np.True_, k)] != y[row])


def lines_of(X, made, seeds):
    """For each new row, the row that lies on the line from its seed through it, and the share of the way there."""
    partners, steps = [], []
    for row, seed in zip(made, seeds, strict=True):
        others = np.delete(np.arange(len(X)), seed)
        ways = X[others] - X[seed]
        shares = ways @ (row - X[seed]) / (ways**2).sum(axis=1)
        misses = np.abs(X[seed] + shares[:, None] * ways - row).max(axis=1)
        assert misses.min() < 1e-12
        partners.append(others[misses.argmin()])
        steps.append(shares[misses.argmin()])
    return np.array(partners), np.array(steps)


def assert_uniform(values, low, high):
    quantiles = (np.sort(values) - low) / (high - low)
    assert 0 <= quantiles[0] <= quantiles[-1] <= 1
    assert np.abs(quantiles - np.linspace(0, 1, len(values))).max() < 2 / np.sqrt(len(values))


def assert_among_nearest(X, seeds, partners, is_candidate, k):
    for seed, partner in set(zip(seeds, partners, strict=True)):
        assert partner in nearest(X, seed, is_candidate(seed), k)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_over_repeats_each_row_evenly(seed):
    X, y = blobs(50, 7, 20, seed=seed)
    made, seeds = new_rows("random-over", X, y, random_state=seed)
    uses = np.bincount(seeds, minlength=len(y))
    assert np.array_equal(made, X[seeds])
    assert [sorted(Counter(uses[y == label]).items()) for label in range(3)] == [
        [(0, 50)],
        [(6, 6), (7, 1)],
        [(1, 10), (2, 10)],
    ]


@pytest.mark.parametrize(("seed", "k"), [(0, 1), (1, 3), (2, 5)])
def test_smote_goes_a_uniform_way_to_a_uniform_one_of_the_nearest(seed, k):
    X, y = standardised(300, 20, 40, seed=seed)
    units = np.array([1, 1000, 0.001])
    made, seeds = new_rows("smote", X * units, y, k_neighbors=k)
    partners, steps = lines_of(X, made / units, seeds)
    ranks = [nearest(X, seed, y == y[seed], k).tolist().index(row) for seed, row in zip(seeds, partners, strict=True)]
    np.testing.assert_allclose(np.bincount(ranks) / len(ranks), np.full(k, 1 / k), atol=0.07)
    assert_uniform(steps, 0, 1)


def test_smote_without_scaling_measures_in_the_columns_units():
    X, y = blobs(100, 30)
    X[:, 1] *= 30
    made, seeds = new_rows("smote:scale=false,k_neighbors=2", X, y)
    assert_among_nearest(X, seeds, lines_of(X, made, seeds)[0], lambda _: y == 1, 2)


def test_smote_says_when_a_class_is_too_small():
    with pytest.warns(Notice, match="too few rows for 5 neighbours"):
        new_rows("smote", *blobs(20, 3))
    X, y = blobs(20, 1)
    with pytest.warns(Notice, match="has one row"):
        assert (new_rows("smote", X, y)[0] == X[y == 1]).all()


def test_later_draws_from_one_data_set_equal_first_ones():
    X, y = blobs(80, 30, 12)
    shared = Dataset(X, y)
    for seed, (k, count) in enumerate([(3, 33), (3, 34), (3, 90), (5, 90), (5, 31), (3, 35)]):
        sampler, counts = imbcore.sampler("smote", k_neighbors=k), {1: count, 2: count}
        again, first = (sampler.resample(data, np.random.default_rng(seed), counts) for data in (shared, Dataset(X, y)))
        assert np.array_equal(again.cells, first.cells)


def coded(n_categories):
    """Standardised numbers, then the codes of categories."""
    X, y = standardised(150, 30)
    return np.hstack([X, np.random.default_rng(0).choice([3.0, 40.5, 500.0], (len(y), n_categories))]), y


def test_a_category_adds_one_to_a_squared_distance_and_votes_pick_the_commonest():
    X, y = coded(2)
    frame = pd.DataFrame(X).astype({3: "category", 4: str})
    squares = cdist(X[:, :3], X[:, :3], "sqeuclidean") + (X[:, None, 3:] != X[:, 3:]).sum(axis=2)
    squares[:, y == 0] = np.inf
    neighbours = np.argsort(squares, axis=1)[:, 1:6]
    for categorical in ("donor", "vote"):
        made, seeds = new_rows("smote", frame, y, categorical=categorical)
        made = made.to_numpy(float)
        for row, seed, partner in zip(made, seeds, lines_of(X[:, :3], made[:, :3], seeds)[0], strict=True):
            assert partner in neighbours[seed]
            for column in (3, 4):
                votes = Counter(X[neighbours[seed] if categorical == "vote" else [seed], column])
                assert votes[row[column]] == max(votes.values())


def test_a_table_of_categories_gets_rows_that_are_not_copies():
    X, y = coded(8)
    made, _ = new_rows("smote", X[:, 3:].astype(str), y)
    assert len({*map(tuple, made)} - {*map(tuple, X[:, 3:].astype(str))}) > 20


@pytest.mark.parametrize("categorical", ["donor", "vote"])
@pytest.mark.parametrize("declared", [[3, 4], (-1, 3), ["d", "e"], np.arange(5) > 2, pd.Index(["d", "e"])], ids=str)
def test_declared_categories_act_as_typed_ones(declared, categorical):
    X, y = coded(2)
    X[::9, 4] = np.nan
    frame = pd.DataFrame(X, columns=list("abcde"))
    expected, _ = new_rows("smote", frame.astype({"d": "category", "e": "category"}), y, categorical=categorical)
    made, _ = new_rows("smote", frame, y, categorical_features=declared, categorical=categorical)
    np.testing.assert_array_equal(made, expected.to_numpy(float))


@pytest.mark.filterwarnings("ignore::imbcore.Notice")
def test_declared_positions_count_the_columns_that_a_pipeline_leaves_out():
    X, y = coded(1)
    data = imbcore.Pipeline().dataset(pd.DataFrame(np.column_stack([np.ones(len(y)), X]), columns=list("kabcd")), y)
    made = imbcore.sampler("smote", categorical_features=[0, 4]).resample(data, np.random.default_rng(0))
    assert made.cells.shape[1] == 4
    assert set(made.cells[:, 3]) == set(X[:, 3])


def test_all_columns_can_be_declared():
    X, y = coded(4)
    made, _ = new_rows("smote:categorical_features=all", X[:, 3:], y)
    assert np.array_equal(made, new_rows("smote", X[:, 3:].astype(str), y)[0].astype(float))


@pytest.mark.parametrize(
    ("declared", "message"), [([9], "no column 9"), (["a"], "no column 'a'"), ([True], "needs 3"), (2, "must be")]
)
def test_wrong_declarations_are_refused(declared, message):
    with pytest.raises(ImbcoreError, match=message):
        new_rows("smote", *blobs(30, 10), categorical_features=declared)


@pytest.mark.parametrize("seed", SEEDS)
def test_borderline_smote_seeds_from_the_rows_that_imbalanced_learn_finds_in_danger(seed):
    X, y = standardised(200, 40, 30, seed=seed)
    peer = over_sampling.BorderlineSMOTE(m_neighbors=8).fit(X, y)
    peer.fit_resample(X, y)
    made, seeds = new_rows("borderline-smote:m_neighbors=8,k_neighbors=3", X, y)
    assert set(seeds) == set(np.concatenate(list(peer.in_danger_indices.values())))
    assert_among_nearest(X, seeds, lines_of(X, made, seeds)[0], lambda seed: y == y[seed], 3)


def test_borderline_2_also_goes_under_half_way_to_the_nearest_enemy():
    X, y = standardised(500, 50)
    made, seeds = new_rows("borderline-smote", X, y, kind="borderline-2", k_neighbors=3)
    partners, steps = lines_of(X, made, seeds)
    reaches = y[partners] == 0
    assert reaches.mean() == pytest.approx(1 / 4, abs=0.06)
    assert_among_nearest(X, seeds[reaches], partners[reaches], lambda _: y == 0, 1)
    assert_among_nearest(X, seeds[~reaches], partners[~reaches], lambda _: y == 1, 3)
    assert_uniform(steps[reaches], 0, 0.5)
    assert_uniform(steps[~reaches], 0, 1)


@pytest.mark.parametrize("seed", SEEDS)
def test_adasyn_seeds_in_proportion_to_the_enemies_around(seed):
    X, y = standardised(200, 40, seed=seed)
    made, seeds = new_rows("adasyn:n_neighbors=4", X, y)
    weights = np.array([enemies(X, y, row, 4) * y[row] for row in range(len(y))])
    assert np.abs(np.bincount(seeds, minlength=len(y)) - 160 * weights / weights.sum()).max() < 1
    assert_among_nearest(X, seeds, lines_of(X, made, seeds)[0], lambda _: y == 1, 4)


def test_kmeans_smote_fills_the_clusters_where_the_class_is_at_home_by_sparsity():
    rng = np.random.default_rng(0)
    clusters = np.repeat([0, 1, 2, 2], [12, 20, 5, 300])
    y = np.repeat([1, 0], [37, 300])
    X = rng.normal(size=(len(y), 2)) * np.array([1.5, 1, 1])[clusters, None] + 100 * clusters[:, None]
    made, seeds = new_rows("kmeans-smote:kmeans_estimator=3,density_exponent=2,scale=false", X, y)
    sparsities = np.array(
        [(cdist(rows, rows).sum() / len(rows) / (len(rows) - 1)) ** 2 / len(rows) for rows in (X[:12], X[12:32])]
    )
    assert np.abs(np.bincount(clusters[seeds]) - 263 * sparsities / sparsities.sum()).max() < 1
    assert_among_nearest(X, seeds, lines_of(X, made, seeds)[0], lambda seed: clusters == clusters[seed], 2)


def test_svm_smote_goes_inwards_from_crowded_support_vectors_and_outwards_from_safe_ones():
    X, y = standardised(400, 80, gap=2)
    made, seeds = new_rows("svm-smote:out_step=0.3", X, y, svm_estimator=SVC())
    crowds = np.array([enemies(X, y, row, 10) for row in range(len(y))])
    assert set(seeds) == {row for row in SVC().fit(X, y).support_ if y[row] and crowds[row] < 10}
    partners, steps = lines_of(X, made, seeds)
    assert_among_nearest(X, seeds, partners, lambda _: y == 1, 5)
    assert_uniform(steps[crowds[seeds] >= 5], 0, 1)
    assert_uniform(steps[crowds[seeds] < 5], -0.3, 0)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.filterwarnings("ignore::imbcore.Notice")
def test_rose_adds_noise_of_silvermans_bandwidth(container):
    X, y = blobs(60, 20, 30)
    X = np.column_stack([X * [1, 50, 0.1], y % 2 * X[:, 0] > 1])
    X[::5, 2] = np.nan
    shrinkage = {1: 2.0, 2: 0.5}
    made, seeds = new_rows("rose", container(X), y, sampling_strategy={1: 5000, 2: 5000}, shrinkage=shrinkage)
    noise = sparse.csr_array(made).toarray() - X[seeds]
    for label, factor in shrinkage.items():
        bandwidths = factor * (4 / (5 * (y == label).sum())) ** (1 / 7) * np.nanstd(X[y == label, :3], axis=0)
        standard = noise[y[seeds] == label, :3] / bandwidths
        standard = standard[~np.isnan(standard[:, 2])]
        np.testing.assert_allclose(standard.T @ standard / len(standard), np.eye(3), atol=0.08)
    assert not noise[:, 3].any()


def test_rose_keeps_zeros_of_a_sparse_matrix_and_copies_without_shrinkage():
    X, y = blobs(60, 20)
    X[X < 0] = 0
    with pytest.warns(Notice, match="stays sparse"):
        made, seeds = new_rows("rose", sparse.csr_array(X), y)
    assert np.array_equal(made.toarray() != 0, X[seeds] != 0)
    made, seeds = new_rows("rose:shrinkage=0", X, y)
    assert np.array_equal(made, X[seeds])
    with pytest.raises(ImbcoreError, match="needs a factor"):
        new_rows("rose", X, y, shrinkage={0: 1.0})


def test_rose_does_not_depend_on_the_cores_and_repeats_no_noise():
    X, y = blobs(20, 10, width=64)
    with imbcore.jobs(1):
        alone, seeds = new_rows("rose:sampling_strategy={1:6000}", X, y)
    with imbcore.jobs(3):
        assert np.array_equal(alone, new_rows("rose:sampling_strategy={1:6000}", X, y)[0])
    assert len(np.unique((alone - X[seeds])[:, 0].round(11))) == len(seeds)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_a_star_spaces_rows_evenly_on_the_way_to_the_mean(container):
    X, y = blobs(40, 10)
    X[X < -0.5], X[::4, 1] = 0, np.nan
    rows, mean = X[y == 1], np.nanmean(X[y == 1], axis=0)
    expected = [row + step / 4 * (mean - row) for row in rows for step in (1, 2, 3)]
    np.testing.assert_allclose(sparse.csr_array(new_rows("polynom-fit", container(X), y)[0]).toarray(), expected)


def test_a_star_that_would_fill_a_wide_sparse_matrix_is_refused():
    X = sparse.csr_array((np.arange(2.0, 300_002), np.arange(300_000), np.arange(0, 300_001, 300)))
    with pytest.raises(ImbcoreError, match="topology=mesh"):
        new_rows("polynom-fit:sampling_strategy={1:1000000}", X, np.arange(1000) % 2)


def test_a_bus_spaces_rows_evenly_on_the_way_to_the_next_row():
    X, y = blobs(30, 10)
    rows = X[y == 1]
    following = np.vstack([rows[1:], rows[-2]])
    expected = [row + step / 3 * (other - row) for row, other in zip(rows, following, strict=True) for step in (1, 2)]
    np.testing.assert_allclose(new_rows("polynom-fit:topology=bus", X, y)[0], expected)


def test_a_mesh_joins_every_pair():
    X, y = blobs(400, 5)
    made, seeds = new_rows("polynom-fit:topology=mesh", X, y)
    partners, steps = lines_of(X, made, seeds)
    rows = np.flatnonzero(y)
    assert set(zip(seeds, partners, strict=True)) == {(one, other) for one in rows for other in rows if one != other}
    assert_uniform(steps, 0, 1)


@pytest.mark.parametrize("seed", SEEDS)
def test_prowsyn_joins_rows_of_one_level_and_weighs_levels_exponentially(seed):
    X, y = standardised(300, 80, gap=4, seed=seed)
    levels, is_left = np.full(len(y), 3), y == 1
    for level in range(3):
        claimed = np.concatenate([nearest(X, row, is_left, 2) for row in np.flatnonzero(y == 0)])
        levels[claimed], is_left[claimed] = level, False
    made, seeds = new_rows("prowsyn:n_neighbors=2,n_levels=4,theta=0.7", X, y)
    weights = np.bincount(levels, np.exp(-0.7 * levels) * y)
    assert np.abs(np.bincount(levels[seeds]) - 220 * weights / weights.sum()).max() < 1
    partners = lines_of(X, made, seeds)[0]
    assert y[partners].all()
    assert np.array_equal(levels[partners], levels[seeds])
