"""Target counts, and how a selection shares them out."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from imblearn.over_sampling import RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler

import imbcore
from imbcore import Dataset, ImbcoreError, Notice, Selection
from imbcore.components import apportion

quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def classes(*sizes):
    y = np.random.default_rng(0).permutation(np.repeat(list("abcdef")[: len(sizes)], sizes))
    return np.arange(len(y), dtype=float)[:, None], y


def counts_after(sampler, *sizes):
    return [count for _, count in sorted(Counter(sampler.fit_resample(*classes(*sizes))[1]).items())]


@quick
@given(
    st.integers(0, 500),
    st.lists(st.just(0.0) | st.floats(1e-9, 1e9), min_size=1, max_size=30).filter(any),
    st.integers(0, 99),
)
def test_apportion_is_within_one_of_each_share(total, weights, seed):
    weights = np.array(weights)
    counts = apportion(total, weights, np.random.default_rng(seed))
    assert counts.sum() == total
    assert (np.abs(counts - total * weights / weights.sum()) < 1 + 1e-9).all()
    assert not counts[weights == 0].any()


@quick
@given(st.integers(0, 90), st.lists(st.tuples(st.integers(0, 5), st.integers(0, 12)), min_size=1, max_size=9))
def test_apportion_fills_weighted_entries_to_their_limits_before_the_others(total, entries):
    weights, limits = np.array(entries).T
    counts = apportion(total, weights, np.random.default_rng(0), limits)
    assert counts.sum() == min(total, limits.sum())
    assert ((counts >= 0) & (counts <= limits)).all()
    assert not counts[weights == 0].any() or (counts == limits)[weights > 0].all()


def test_apportion_is_unbiased():
    rng, weights = np.random.default_rng(0), np.array([1.0, 2, 4, 13])
    means = np.mean([apportion(3, weights, rng) for _ in range(2000)], axis=0)
    np.testing.assert_allclose(means, 3 * weights / 20, atol=0.04)


@pytest.mark.filterwarnings("ignore::imbcore.Notice")
@quick
@given(st.integers(1, 100), st.integers(2, 400), st.integers(1, 60))
def test_a_ratio_is_read_as_the_decimal_that_was_typed(percent, larger, smaller):
    smaller, ratio = min(smaller, larger - 1), Fraction(percent, 100)
    over, under = (imbcore.sampler(name, sampling_strategy=percent / 100) for name in ("random-over", "random-under"))
    assert counts_after(over, larger, smaller) == [larger, max(smaller, int(larger * ratio))]
    assert counts_after(under, larger, smaller) == [min(larger, int(smaller / ratio)), smaller]


@pytest.mark.parametrize(
    ("name", "peer", "strategy"),
    [
        *(
            ("random-over", RandomOverSampler, word)
            for word in ("auto", "minority", "not minority", "not majority", "all")
        ),
        *(
            ("random-under", RandomUnderSampler, word)
            for word in ("auto", "majority", "not minority", "not majority", "all")
        ),
        ("random-over", RandomOverSampler, {"b": 70, "c": np.int64(12)}),
        ("random-under", RandomUnderSampler, Counter(a=7, c=3)),
        ("random-over", RandomOverSampler, lambda y: {label: 2 * count for label, count in Counter(y).items()}),
        ("random-under", RandomUnderSampler, lambda y: {label: count // 2 for label, count in Counter(y).items()}),
    ],
)
@pytest.mark.filterwarnings("ignore:After over-sampling")
def test_the_usual_strategies_give_imbalanced_learns_counts(name, peer, strategy):
    expected = counts_after(peer(sampling_strategy=strategy), 50, 20, 8, 31)
    assert counts_after(imbcore.sampler(name, sampling_strategy=strategy), 50, 20, 8, 31) == expected


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("random-over:sampling_strategy=minority", [40, 40, 20, 40, 40]),
        ("random-over:sampling_strategy=0.25", [40, 40, 20, 10, 10]),
        ("random-over:sampling_strategy=1", [40, 40, 40, 40, 40]),
        ("random-over:sampling_strategy={c:1.0,d:9,e:1}", [40, 40, 40, 9, 5]),
        ("random-over:sampling_strategy={}", [40, 40, 20, 5, 5]),
        ("random-under:sampling_strategy=majority", [5, 5, 20, 5, 5]),
        ("random-under:sampling_strategy=0.2", [25, 25, 20, 5, 5]),
        ("random-under:sampling_strategy=1e-320", [40, 40, 20, 5, 5]),
        ("random-under:sampling_strategy={a:0.5,b:1,c:99}", [10, 1, 20, 5, 5]),
    ],
)
def test_ratios_and_ties_among_many_classes(spec, expected):
    assert counts_after(imbcore.sampler(spec), 40, 40, 20, 5, 5) == expected


def test_a_count_shrinks_with_an_inner_fold_but_a_ratio_or_a_function_does_not():
    data = Dataset(*classes(80, 20))
    train = np.sort(np.concatenate([data.rows_of(0)[:40], data.rows_of(1)[:10]]))
    [fold] = imbcore.components.folds_of(imbcore.Training(data), [(train, np.arange(1))], np.random.default_rng(0))
    half = fold.training.data
    for strategy, expected in (({"b": 60}, 30), (0.5, 20), (lambda y: {"b": len(y)}, 50)):
        made = imbcore.sampler("random-over", sampling_strategy=strategy).resample(half, np.random.default_rng(0))
        assert made.counts.tolist() == [40, expected]


@pytest.mark.parametrize("name", ["random-over", "adasyn", "random-under"])
@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        *(
            (wrong, "sampling_strategy must be")
            for wrong in (0, 1.5, np.nan, True, "most", ["a"], {"a": 0}, {"a": "9"})
        ),
        ({"b": 2.5}, "whole number, or a ratio"),
        ({"z": 5}, "no class 'z'"),
        (lambda y: 0.5, "must return a dict"),
    ],
)
def test_a_wrong_strategy_gets_a_clear_error(name, strategy, message):
    with pytest.raises(ImbcoreError, match=message):
        counts_after(imbcore.sampler(name, sampling_strategy=strategy), 30, 10)


@pytest.mark.parametrize("stages", [["random-over"], ["smote"], ["rose"], ["random-under", "borderline-smote"]])
@pytest.mark.parametrize(("count", "width"), [(10**30, 1), (10**13, 1), (10**8, 20_000)])
def test_more_rows_than_fit_in_memory_are_refused(stages, count, width):
    *before, last = stages
    sampler = imbcore.sampler([*before, imbcore.sampler(last, sampling_strategy={1: count})])
    with pytest.raises(ImbcoreError, match=r"GB of memory.*Lower sampling_strategy"):
        sampler.fit_resample(np.zeros((6, width)), [0, 0, 0, 0, 1, 1])


def drawn(spec, selection, counts=None):
    """Rows 0 to 59 are the majority and 60 to 79 the minority, and a row's value is its number."""
    data = Dataset(np.arange(80.0)[:, None], np.arange(80) >= 60)
    return imbcore.sampler(spec).resample(data, np.random.default_rng(0), counts, selection)


def test_seeds_follow_the_weights():
    weights = np.arange(80) % 4
    made = drawn("smote", Selection(weights), {1: 20 + 90})
    assert np.bincount(made.sources[made.is_new], minlength=80)[60:].tolist() == (3 * weights[60:]).tolist()


@pytest.mark.parametrize(("quotas", "expected"), [(None, [10, 10, 10, 10]), ([1, 0, 3, 4], [5, 0, 15, 20])])
def test_new_rows_stay_inside_their_clusters_and_follow_the_quotas(quotas, expected):
    made = drawn("smote:k_neighbors=19", Selection(np.ones(80), np.arange(80) // 5 % 4, quotas))
    values, seeds = made.cells[made.is_new, 0], made.sources[made.is_new]
    assert np.bincount((seeds - 60) // 5).tolist() == expected
    assert ((seeds // 5 * 5 <= values) & (values <= seeds // 5 * 5 + 4)).all()


def test_a_cluster_without_weight_gets_no_quota():
    made = drawn("random-over", Selection(np.arange(80) >= 70, np.arange(80) // 70, np.array([9, 1])))
    assert made.counts.tolist() == [60, 60]
    assert made.sources[made.is_new].min() >= 70


def test_what_a_small_cluster_cannot_keep_goes_to_the_others():
    clusters = np.repeat([0, 1, 2, 0], [4, 26, 30, 20])
    made = drawn("random-under", Selection(np.ones(80), clusters, np.array([1e6, 1, 0])))
    assert np.bincount(clusters[made.sources[made.y == 0]], minlength=3).tolist() == [4, 16, 0]


@pytest.mark.parametrize(("spec", "expected"), [("smote", [60, 60]), ("random-under", [20, 20])])
def test_an_empty_selection_stands_for_all_rows(spec, expected):
    with pytest.warns(Notice, match="uses all of them"):
        assert drawn(spec, Selection(np.zeros(80))).counts.tolist() == expected


@pytest.mark.parametrize(
    "selection",
    [
        Selection(np.ones(79)),
        Selection(np.full(80, -1)),
        Selection(np.full(80, np.nan)),
        Selection(np.ones(80), np.full(80, -1)),
        Selection(np.ones(80), np.arange(80) % 3, np.ones(2)),
        Selection(np.ones(80), np.arange(80) % 2, np.array([1, -1])),
    ],
)
@pytest.mark.parametrize("spec", ["smote", "adasyn", "random-under"])
def test_a_faulty_selection_is_refused(spec, selection):
    with pytest.raises(ImbcoreError, match="selection"):
        drawn(spec, selection)
