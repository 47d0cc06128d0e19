import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import imbcore
from imbcore.data import inner_folds
from imbcore.testing.data import blobs


def test_a_dataset_changes_only_by_making_another():
    data = imbcore.Dataset(*blobs(6, 3))
    with pytest.raises(AttributeError, match="replace"):
        data.weights = np.ones(9)
    view = data.replace(weights=np.arange(9.0))
    assert (data.weights, view.weights[-1], view.features is data.features) == (None, 8, True)


def test_weights_groups_and_times_follow_a_new_rows_donor():
    (X, y), values = blobs(30, 8), np.arange(38)
    made = imbcore.sampler("smote").resample(
        imbcore.Dataset(X, y, values + 1, values, values), np.random.default_rng(0)
    )
    assert made.sources.tolist() == (made.weights - 1).tolist() == made.groups.tolist() == made.times.tolist()


@given(st.integers(0, 99), st.booleans(), st.booleans())
def test_inner_folds_train_on_the_past_and_part_no_group(seed, is_grouped, is_resampled):
    rng = np.random.default_rng(seed)
    times = rng.integers(40, size=150)
    data = imbcore.Dataset(*blobs(110, 40, seed=seed), groups=times // 3 if is_grouped else None, times=times)
    if is_resampled:
        data = imbcore.sampler("smote").resample(data, rng)
    folds = inner_folds(data, 4, rng)
    assert folds
    for train, test in folds:
        assert data.times[train].max() < data.times[test].min()
        assert not is_grouped or not np.isin(data.groups[test], data.groups[train]).any()


def test_equal_rows_of_a_few_dependent_columns_are_natural_and_doubled_answers_are_not():
    rng = np.random.default_rng(0)
    dummies = np.hstack([np.eye(4)[rng.integers(4, size=2000)] for _ in range(3)])
    assert imbcore.Dataset(dummies, rng.random(2000) < 0.2).copies is None
    answers, y = rng.integers(1, 6, (500, 7)), rng.random(500) < 0.2
    assert imbcore.Dataset(answers, y).copies is None
    assert imbcore.Dataset(np.tile(answers, (2, 1)), np.tile(y, 2)).copies is not None


def test_a_class_that_is_one_group_is_still_calibrated():
    X, y = blobs(200, 50, gap=6)
    model = imbcore.Pipeline(learner="logistic").fit(X, y, groups=np.where(y, -1, np.arange(250)))
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(0.2, abs=0.02)
