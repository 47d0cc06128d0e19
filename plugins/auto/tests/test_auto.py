import itertools
from typing import ClassVar

import numpy as np
import pytest
from scipy import sparse, special
from sklearn.metrics import f1_score, recall_score, roc_auc_score

import imbcore
from imbcore.pipeline.tuning import training_of
from imbcore.testing.data import blobs
from imbcore.testing.probes import Thin
from imbcore_auto import Auto, budget, member
from imbcore_auto.blend import PRIOR_STRENGTH, blend_weights
from imbcore_auto.portfolio import portfolio
from imbcore_auto.shares import fair_rows, telling_columns

QUICK = ["logistic", "kernel-ridge"]


@imbcore.component()
class Guesser(imbcore.Learner):
    """Scores that have nothing to do with the class. It notes the class counts of every fit."""

    seen: ClassVar[list] = []

    def learn(self, data, rng):
        self.seen.append(data.counts.tolist())

    def scores(self, features):
        return imbcore.from_margin(np.sin(1e4 * features[:, 0]))


@pytest.fixture(autouse=True)
def forget():
    Guesser.seen.clear()


def pipeline(sampler=None, **params):
    return imbcore.Pipeline(sampler=sampler, learner=Auto(**params), random_state=0)


def test_the_usual_members_learn_save_and_ignore_the_number_of_cores(tmp_path):
    (X, y), (new, truth) = blobs(90, 30, gap=2), blobs(300, 100, gap=2, seed=1)
    alone, shared = (pipeline(cv=2).set_params(n_jobs=count).fit(X, y) for count in (1, 3))
    imbcore.save(alone, tmp_path / "model")
    scores = alone.decision_function(new)
    assert roc_auc_score(truth, scores) > 0.85
    assert len(np.unique(scores)) == len(scores)
    assert np.array_equal(scores, shared.decision_function(new))
    assert np.array_equal(scores, imbcore.load(tmp_path / "model").decision_function(new))


def test_a_useless_member_gets_little_say_and_the_choice_is_told():
    model = pipeline(members=[Guesser(), "logistic"]).fit(*blobs(300, 60, gap=3))
    assert model.learner_.names_[0] == "logistic"
    assert model.learner_.shares_[0] > 0.85
    assert f"{model.learner_.shares_[0]:.0%} logistic" in model.choices()[0]


def test_members_get_the_sampler_and_the_pipeline_makes_no_more_folds():
    model = pipeline(Thin(), members=Guesser()).fit(*blobs(200, 50))
    assert Guesser.seen == [[40, 40]] * 5
    assert model.calibration_ is not None


def test_a_scheme_is_given_the_real_rows():
    pipeline(Thin(), members=imbcore.learner("vote", learner=Guesser(), n_estimators=3), cv=2).fit(*blobs(200, 50))
    assert Guesser.seen == [[25, 25]] * 6


def test_the_threshold_follows_the_metric_and_probabilities_do_not():
    (X, y), (new, truth) = blobs(1900, 100, gap=1.5), blobs(3800, 200, gap=1.5, seed=1)
    for_f1, for_rates = (Auto(members="logistic", optimise=goal, random_state=0).fit(X, y) for goal in ("f1", "g-mean"))
    assert f1_score(truth, for_f1.predict(new)) > f1_score(truth, for_rates.predict(new))
    assert recall_score(truth, for_rates.predict(new)) > recall_score(truth, for_f1.predict(new)) + 0.1
    np.testing.assert_allclose(for_f1.predict_proba(new), for_rates.predict_proba(new))
    assert for_f1.predict_proba(new)[:, 1].mean() == pytest.approx(0.05, abs=0.01)


def test_a_metric_of_rankings_is_refused():
    with pytest.raises(imbcore.ImbcoreError, match="No threshold changes"):
        Auto(optimise="roc-auc").fit(*blobs(20, 10))


def test_groups_are_held_out_whole():
    """Each group is a tight clump with a random class, which a leak would predict perfectly."""
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(120), 4)
    X, y = rng.normal(size=(120, 4))[groups] + rng.normal(0, 1e-3, (480, 4)), groups % 4 == 0
    sureness = [
        pipeline(members="kernel-ridge").fit(X, y, groups=g).predict_proba(X)[y, 1].mean() for g in (groups, None)
    ]
    assert sureness[0] < 0.6 < 0.9 < sureness[1]


def test_a_large_table_needs_fewer_folds():
    pipeline(members=Guesser()).fit(*blobs(36_000, 4000))
    assert len(Guesser.seen) == 3


@pytest.mark.parametrize(("seconds", "n_tried"), [(1e-3, 1), (1e4, 2)])
def test_a_budget_leaves_out_later_members_but_never_all(monkeypatch, seconds, n_tried):
    monkeypatch.setattr(budget, "monotonic", itertools.count().__next__)
    model = pipeline(members=QUICK, seconds=seconds).fit(*blobs(60, 20))
    assert model.learner_.n_tried_ == n_tried
    assert any("time for 1 of 2" in sentence for sentence in model.choices()) == (n_tried == 1)


def test_a_budget_cuts_the_rows_to_what_the_pilot_says_will_fit(monkeypatch):
    monkeypatch.setattr(budget, "monotonic", lambda: sum(map(sum, Guesser.seen)) / 1000)
    model = pipeline(members=Guesser(), seconds=25).fit(*blobs(9900, 100))
    assert 15 < budget.monotonic() <= 25
    assert Guesser.seen[-1][1] == 80
    assert "fewer rows" in model.choices()[-1]


def test_wide_sparse_rows_reach_a_dense_member_as_their_telling_columns(monkeypatch):
    monkeypatch.setattr(member, "MOST_DENSE_COLUMNS", 5)
    X, y = blobs(150, 50, gap=4)
    wide = sparse.hstack([sparse.random_array((200, 300), density=0.05, rng=0), sparse.csr_array(X)], format="csr")
    model = pipeline(members="kernel-ridge").fit(wide, y)
    assert all(len(fitted.columns_) == 5 and 300 in fitted.columns_ for fitted in model.learner_.members_[0])
    assert f1_score(y, model.predict(wide)) > 0.85


@pytest.mark.parametrize("seed", range(5))
def test_blend_weights_beat_every_point_of_a_grid(seed):
    rng = np.random.default_rng(seed)
    y, weights, prior = rng.integers(3, size=80), rng.random(80), np.array([0.75, 0.25])
    logits = [rng.normal(size=(80, 3)) + rng.random() * 2 * np.eye(3)[y] for _ in prior]

    def loss(shares):
        logs = special.log_softmax(np.tensordot(shares, logits, 1), axis=1)[np.arange(80), y]
        return -logs @ weights / weights.mean() - PRIOR_STRENGTH * prior @ np.log(shares)

    best = min(loss([share, 1 - share]) for share in np.linspace(0.001, 0.999, 200))
    assert loss(blend_weights(logits, y, weights, prior)) <= best + 1e-6


@pytest.mark.parametrize("seed", range(20))
def test_fair_rows_cut_the_largest_classes_to_the_highest_level_that_fits(seed):
    rng = np.random.default_rng(seed)
    sizes, most = rng.integers(1, 60, rng.integers(2, 6)), rng.integers(1, 150)
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    level = max([1] + [level for level in range(1, 61) if np.minimum(sizes, level).sum() <= most])
    rows = fair_rows(y, most, rng)
    assert np.array_equal(np.bincount(y[rows]), np.minimum(sizes, level))
    assert (np.diff(rows) > 0).all()


def test_telling_columns_are_those_with_the_largest_f_statistic():
    from sklearn.feature_selection import f_classif

    X, y = blobs(50, 30, 20, width=12, gap=0.5)
    assert set(telling_columns(imbcore.Dataset(X, y), 4)) == set(np.argsort(-f_classif(X, y)[0])[:4])


def test_sampled_counts_are_of_all_the_training_rows():
    model = imbcore.Pipeline(sampler="smote", learner="auto:members=naive-bayes").fit(*blobs(100, 20))
    assert model.sampled_counts_ == pytest.approx([100, 100])


def test_held_out_scores_owe_nothing_to_rates_that_saw_their_labels():
    rng = np.random.default_rng(0)
    shop = rng.integers(40, size=4000)
    X = [{"shop": f"s{code}"} for code in shop]
    y = rng.random(len(shop)) < np.where(shop < 2, 0.9, 0.2)
    model, data = pipeline(members="tree"), pipeline().training_set(X, y)
    training = training_of(model, data)
    rows, _, scores = training.train(model.learner, rng).held_out_
    is_plain = shop[rows] >= 2
    assert roc_auc_score(y[rows][is_plain], scores[is_plain, 1]) < 0.53


@pytest.mark.parametrize(
    ("counts", "names"),
    [
        ((900, 100), {"logistic", "kernel-ridge", "oblivious-boosting", "svm"}),
        ((27_000, 3000), {"logistic", "kernel-ridge", "oblivious-boosting", "boosting"}),
        ((190_000, 10_000), {"logistic", "boosting"}),
        ((20,) * 30, {"logistic", "kernel-ridge", "extra-trees"}),
    ],
)
def test_the_members_depend_on_the_size_of_the_table(counts, names):
    assert {it.learner.partition(":")[0] for it in portfolio(imbcore.Dataset(*blobs(*counts)))} == names


@pytest.mark.parametrize("times", [None, np.arange(110_000)])
def test_a_huge_table_takes_one_fold_whose_boosting_stops_early(times):
    (X, y), (new, truth) = blobs(100_000, 10_000), blobs(5000, 500, seed=1)
    model = pipeline().fit(X, y, times=times)
    assert model.learner_.n_held_out_ in (10_000, 11_000)
    assert all(np.max(it.learner_.n_iter_) < 500 for members in model.learner_.members_ for it in members)
    assert roc_auc_score(truth, model.decision_function(new)) > 0.84


def test_with_many_classes_the_rare_ones_are_still_favoured():
    X, y = blobs(*[200, 15] * 7, gap=1.5)
    model = pipeline(members="naive-bayes", optimise="balanced-accuracy").fit(X, y)
    plain = model.predict_proba(X).argmax(axis=1)
    assert recall_score(y, model.predict(X), average="macro") > recall_score(y, plain, average="macro") + 0.05
