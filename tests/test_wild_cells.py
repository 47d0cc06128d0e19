import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import imbcore
from imbcore.testing.data import blobs

SHAPES = ["normal", "exponential", "lognormal", "poisson"]


def table(shape, seed, n_rows=500):
    return getattr(np.random.default_rng(seed), shape)(size=(n_rows, 4)).astype(float), np.arange(n_rows) % 5 == 0


@given(st.sampled_from(SHAPES), st.integers(0, 999), st.sampled_from([30, 500, 5000]))
def test_a_table_without_wild_cells_is_standardised_as_usual(shape, seed, n_rows):
    X, y = table(shape, seed, n_rows)
    np.testing.assert_allclose(imbcore.Dataset(X, y).features, (X - X.mean(axis=0)) / X.std(axis=0), atol=1e-9)


@given(st.sampled_from(SHAPES), st.lists(st.sampled_from([999, -1e4, 1e12, -1e200, 1e308]), min_size=1, max_size=20))
def test_wild_cells_hardly_move_the_others_and_keep_their_order(shape, values):
    X, y = table(shape, 0)
    X[9, 1] = np.nan
    clean = imbcore.Dataset(X, y).features
    X[: len(values), 1] = values
    for container in (np.asarray, sparse.csr_array):
        data = imbcore.Dataset(container(X), y)
        assert list(data.statistics.fences) == [1]
        assert data.statistics.spreads[1] == pytest.approx(np.nanstd(X[len(values) :, 1]), rel=0.9)
    wild = imbcore.Dataset(X, y).features
    assert np.corrcoef(wild[len(values) :, 1], clean[len(values) :, 1])[0, 1] > 0.999
    assert np.argsort(wild[: len(values), 1], kind="stable").tolist() == np.argsort(values, kind="stable").tolist()


@pytest.mark.parametrize("spec", ["enn", "tomek", "nearmiss"])
def test_a_wild_cell_changes_few_of_a_samplers_rows_and_is_returned_as_it_was(spec):
    X, y = blobs(400, 80)
    clean = imbcore.sampler(spec).fit(X, y).sample_indices_
    X[y.argmax(), 0] = 1e12
    rows, _ = (sampler := imbcore.sampler(spec)).fit_resample(X, y)
    assert np.isin(sampler.sample_indices_, clean).mean() > 0.9
    assert rows.max() == 1e12


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_scaling_does_not_make_the_rarest_words_count_most(container):
    rng = np.random.default_rng(0)
    y, rates = rng.random(1200) < 0.15, np.tile(0.3 / np.arange(1, 1501) ** 0.7, (1200, 1))
    rates[y, 10:30] *= 4
    words = rng.poisson(rates).astype(float)
    words = container(words / np.linalg.norm(words, axis=1, keepdims=True).clip(1))
    scaled, unscaled = (
        imbcore.evaluate(imbcore.Pipeline(learner="logistic", scale=scale), words, y, cv=3)["average-precision"].mean
        for scale in (True, False)
    )
    assert scaled > unscaled - 0.04


@pytest.mark.parametrize("spec", ["svm-smote", "cluster-centroids:voting=hard"])
def test_sparse_and_dense_input_give_the_same_rows(spec):
    X, y = blobs(200, 40, width=6)
    X *= X > 0.2
    dense, stored = (imbcore.sampler(spec, random_state=0).fit_resample(it, y)[0] for it in (X, sparse.csr_array(X)))
    np.testing.assert_allclose(stored.toarray(), dense)
