"""Samplers after samplers, other libraries' samplers among ours, and ours in other libraries."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from imblearn import FunctionSampler, combine, over_sampling, under_sampling
from imblearn.pipeline import Pipeline, make_pipeline
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import imbcore
from imbcore import Dataset, ImbcoreError, Plan, Selection
from imbcore.testing.data import blobs, mixed_frame, mixed_pandas_frame

STAGES = [
    "smote:sampling_strategy=0.6",
    "random-over:sampling_strategy=0.8",
    "rose",
    "adasyn:sampling_strategy=0.7",
    "random-under:sampling_strategy=0.5",
    "random-under:replacement=true",
]


class Watcher(imbcore.Sampler):
    def plan(self, data, counts, selection, rng):
        self.seen_ = data
        return Plan.keep(range(len(data)))


class Positive(imbcore.Selector):
    def select(self, data, targets, rng):
        return Selection(data.cells[:, 1] > 0)


@pytest.mark.parametrize("seed", range(12))
def test_any_chain_keeps_real_rows_first_and_traces_the_rest(seed):
    rng, (frame, y) = np.random.default_rng(seed), mixed_frame()
    chain, weights = imbcore.sampler(rng.choice(STAGES, 3).tolist(), random_state=seed), rng.random(len(y))
    made, labels, followed = chain.fit_resample(frame, y, weights)
    sources, n_kept = chain.sample_indices_, np.count_nonzero(~chain.is_synthetic_)
    assert made.schema == frame.schema
    assert made[:n_kept].equals(frame[sources[:n_kept]])
    assert (np.diff(sources[:n_kept]) > 0).all()
    assert made["colour", "grade", "member"].equals(frame["colour", "grade", "member"][sources])
    assert np.array_equal(labels, y[sources])
    assert np.array_equal(followed, weights[sources])
    assert made.equals(clone(chain).fit_resample(frame, y)[0])


def test_a_stage_sees_the_rows_really_made_and_the_scale_of_the_real_ones():
    X, y = blobs(60, 12)
    frame = pl.DataFrame({"size": X[:, 0], "count": (X[:, 1] * 9).astype(int)})
    chain = imbcore.sampler(["random-under:sampling_strategy=0.3", "smote", Watcher()])
    made, _ = chain.fit_resample(frame, y)
    seen = chain.stages_[-1].seen_
    assert seen.counts.tolist() == [40, 40]
    assert np.array_equal(seen.cells, made.to_numpy())
    np.testing.assert_allclose(seen.statistics.spreads, frame.to_numpy().std(axis=0))


def test_a_column_may_lose_all_its_values_between_stages():
    X = np.array([[7, 0.5], [None, 1.5], [None, 2.5], [None, 3.5], [None, 4.5]], object)
    drop_first = FunctionSampler(func=lambda X, y: (X[1:], y[1:]), validate=False)
    made, _ = imbcore.sampler([drop_first, "smote:k_neighbors=1,sampling_strategy={1:5}"]).fit_resample(
        X, [0, 0, 0, 1, 1]
    )
    assert made[:, 0].tolist() == [None] * 7


def test_scale_false_reaches_every_stage():
    chain = imbcore.sampler([Watcher(), "smote", [Watcher()]], scale=False)
    chain.fit_resample(*blobs(30, 8))
    assert not chain.stages_[0].seen_.scale
    assert not chain.stages_[2].stages_[0].seen_.scale


def test_a_selector_applies_to_the_next_sampler_only():
    X, y = blobs(100, 20)
    chain = imbcore.sampler([Positive(), "random-over:sampling_strategy=0.5", "random-over"], random_state=0)
    made, _ = chain.fit_resample(X, y)
    assert (made[120:150, 1] > 0).all()
    assert (made[150:, 1] < 0).any()


def test_a_schemes_selection_joins_the_samplers_own():
    X, y = blobs(100, 30)
    sampler = imbcore.sampler("random-over", selector=Positive())
    made = sampler.resample(Dataset(X, y), np.random.default_rng(0), {1: 70}, Selection(X[:, 2] > 0))
    assert made.counts.tolist() == [100, 70]
    assert (made.cells[made.is_new, 1:] > 0).all()


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (["smote", "borderline"], "needs a sampler after it"),
        (["borderline", "density", "smote"], "cannot take"),
        (["borderline", "adasyn"], "selector of its own"),
        ("adasyn:selector=borderline", "selector of its own"),
        (["borderline", "smote:selector=density"], "selector of its own"),
        (["borderline", Watcher()], "cannot use a selector"),
        (["borderline", over_sampling.SMOTE()], "cannot use a selector"),
        (["smote", "smote:k_neighbors=0"], "k_neighbors must be"),
        ("kmeans-smote:k_neighbors=many", "kmeans-smote: k_neighbors must be"),
        (["smote", "logistic"], "is a learner"),
        (StandardScaler(), "no fit_resample"),
        (over_sampling.SMOTE(k_neighbors=50), "SMOTE failed"),
        (FunctionSampler(func=lambda X, y: (X[:, :1], y)), "columns that it was given"),
        (FunctionSampler(func=lambda X, y: (X[y == 0], y[y == 0])), "left no row of class 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_a_wrong_composition_is_refused(spec, message):
    with pytest.raises(ImbcoreError, match=message):
        imbcore.sampler(spec).fit_resample(*blobs(40, 10))


def test_the_parts_given_are_neither_fitted_nor_changed():
    part = imbcore.sampler("smote")
    imbcore.sampler(["borderline", part], scale=False).fit_resample(*blobs(40, 20))
    assert vars(part) == vars(imbcore.sampler("smote"))


@pytest.mark.parametrize("peer", [under_sampling.TomekLinks(), under_sampling.NearMiss()], ids=str)
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_a_foreign_under_sampler_keeps_the_rows_that_it_would_of_standardised_data(peer, container):
    X, y = blobs(80, 25)
    wrapped = imbcore.sampler(peer)
    wrapped.fit_resample(container(X * [1, 1000, 1]), y)
    expected = clone(peer)
    expected.fit_resample(StandardScaler().fit_transform(X), y)
    assert wrapped.sample_indices_.tolist() == sorted(expected.sample_indices_)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_a_foreign_samplers_new_rows_come_back_in_the_users_units(container):
    def add_mean(X, y):
        stack = sparse.vstack if sparse.issparse(X) else np.vstack
        return stack([container(X[y == "1"].mean(axis=0).reshape(1, -1)), X]), np.append("1", y)

    X, y = blobs(30, 10)
    X = X * [1, 1000, 1] + 50
    wrapped = imbcore.sampler(FunctionSampler(func=add_mean, validate=False))
    made, labels = wrapped.fit_resample(container(X), y.astype(str))
    np.testing.assert_allclose(sparse.csr_array(made).toarray(), np.vstack([X, X[y == 1].mean(axis=0)]))
    assert (labels[-1], wrapped.sample_indices_[-1], wrapped.is_synthetic_[-1]) == ("1", -1, True)


@pytest.mark.parametrize(
    "peer", [over_sampling.SMOTE(), combine.SMOTEENN(), over_sampling.RandomOverSampler()], ids=str
)
def test_a_foreign_sampler_gets_mixed_types_for_nothing(peer):
    frame, y = mixed_pandas_frame()
    chain = imbcore.sampler([peer, "random-under"], random_state=0)
    made, labels = chain.fit_resample(frame, pd.Series(y, frame.index, "category"))
    kept = chain.sample_indices_[~chain.is_synthetic_]
    pd.testing.assert_frame_equal(made.iloc[: len(kept)], frame.iloc[kept])
    assert "red" not in made["colour"][labels.to_numpy() == 1].tolist()
    assert labels.value_counts().nunique() == 1
    assert made.equals(chain.fit_resample(frame, y)[0])


def test_a_foreign_sampler_takes_a_schemes_counts():
    X, y = blobs(60, 15)
    made = imbcore.sampler(over_sampling.SMOTE()).resample(Dataset(X, 1 - y), np.random.default_rng(0), {1: 33})
    assert made.counts.tolist() == [60, 33]


@pytest.mark.parametrize("spec", ["smote", "borderline-smote", ["random-under:sampling_strategy=0.5", "rose"]], ids=str)
def test_imbalanced_learns_pipeline_trains_on_the_resampled_rows(spec):
    X, y = blobs(100, 20)
    frame, sampler = pd.DataFrame(X, columns=["a", "b", "c"]), imbcore.sampler(spec, random_state=0)
    pipeline = make_pipeline(StandardScaler(), sampler, LogisticRegression()).set_output(transform="pandas")
    pipeline = pickle.loads(pickle.dumps(clone(pipeline).fit(frame, y)))
    by_hand = LogisticRegression().fit(*sampler.fit_resample(StandardScaler().fit_transform(X), y))
    np.testing.assert_allclose(pipeline[-1].coef_, by_hand.coef_, rtol=1e-6)
    assert len(pipeline.predict(frame)) == len(y)
    assert pipeline[:-1].get_feature_names_out().tolist() == ["a", "b", "c"]


def test_a_grid_search_reaches_the_parameters_of_selectors_and_stages():
    chain = imbcore.sampler(["random-under:sampling_strategy=0.4", "smote:selector=density"], random_state=0)
    grid = {"chain__steps__1__sampling_strategy": [0.5, 1.0], "chain__steps__1__selector__n_neighbors": [3]}
    pipeline = Pipeline([("chain", chain), ("tree", DecisionTreeClassifier())])
    search = GridSearchCV(pipeline, grid, cv=2, scoring=lambda model, *_: model[-1].tree_.n_node_samples[0])
    search.fit(*blobs(100, 20))
    assert search.cv_results_["mean_test_score"].tolist() == [25 + 12, 25 + 25]
    assert search.best_estimator_["chain"].stages_[1].selector.n_neighbors == 3


def test_imbalanced_learns_ensembles_take_our_samplers():
    from imblearn.ensemble import BalancedBaggingClassifier

    bag = BalancedBaggingClassifier(sampler=imbcore.sampler("smote"), n_estimators=2, random_state=0)
    for member in bag.fit(*blobs(60, 15)).estimators_:
        assert member[-1].tree_.value[0, 0].tolist() == [0.5, 0.5]
