import numpy as np
import pytest
from sklearn.metrics import log_loss

import imbcore
from imbcore.testing.data import blobs
from imbcore_learners.boosting import _hard_rows


def test_boosting_keeps_the_rounds_after_which_the_held_out_loss_is_least():
    data, held_out = imbcore.Dataset(*blobs(800, 200)), imbcore.Dataset(*blobs(800, 200, seed=1))
    watched = data.replace(held_out=held_out.with_settings(encoder=data.encoder))

    def trained(**params):
        return imbcore.train(
            imbcore.learner("boosting", learning_rate=0.03, **params), watched, np.random.default_rng(0)
        )

    losses = {
        n: log_loss(held_out.y, trained(max_iter=n).scores(watched.held_out.features)) for n in range(10, 130, 10)
    }
    stopped = trained(max_iter=1000, n_iter_no_change=30)
    assert stopped.n_iter_ == min(losses, key=losses.get) < 100
    assert log_loss(held_out.y, stopped.scores(watched.held_out.features)) == pytest.approx(min(losses.values()))


def test_copies_of_training_rows_do_not_keep_boosting_going():
    X, y = blobs(900, 100, gap=0)
    model = imbcore.Pipeline(
        sampler="random-over", learner="boosting:max_iter=500,n_iter_no_change=20", calibrate=False
    )
    assert model.set_params(random_state=0).fit(X, y).learner_.n_iter_ <= 20


def test_a_sample_of_hard_rows_has_their_size_and_unbiased_sums():
    rng = np.random.default_rng(0)
    y, weights = (rng.random(20_000) < 0.02).astype(int), rng.uniform(1, 2, 20_000)
    rows, factors = _hard_rows(np.full((1, len(y)), -4.0), y, weights, 0.2, rng)
    assert len(rows) == pytest.approx(4000, rel=0.05)
    assert np.isin(np.flatnonzero(y), rows).mean() > 0.9
    assert factors @ weights[rows] == pytest.approx(weights.sum(), rel=0.05)


@pytest.mark.parametrize("counts", [(9000, 500), (6000, 1500, 500)])
def test_boosting_on_samples_is_as_well_calibrated_as_on_all_rows(counts):
    (X, y), (new, truth) = blobs(*counts), blobs(*counts, seed=1)
    models = (imbcore.learner("boosting:max_leaf_nodes=4,max_iter=60", subsample=it, random_state=0) for it in (1, 0.3))
    whole, sampled = (log_loss(truth, model.fit(X, y).predict_proba(new)) for model in models)
    assert sampled == pytest.approx(whole, rel=0.02)


def test_classes_that_lie_apart_do_not_keep_boosting_going():
    model = imbcore.learner("boosting:max_iter=2000,n_iter_no_change=20,l2_regularization=5", random_state=0)
    assert model.fit(*blobs(900, 100, gap=30)).n_iter_ < 200
