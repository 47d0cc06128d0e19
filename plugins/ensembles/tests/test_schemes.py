import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score, roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.tree import DecisionTreeClassifier

import imbcore
import imbcore_ensembles
from imbcore_ensembles import BalanceCascade, Boost, ClassWeight, SelfPaced, Vote
from imbcore_ensembles.self_paced import hardness_bins

ENSEMBLES = [name for name in imbcore_ensembles.__all__ if name != "ClassWeight"]


def blobs(*sizes, seed=0, gap=1.5):
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = np.random.default_rng(seed).normal(size=(len(y), 3))
    X[:, :2] += gap * y[:, None] / np.sqrt(2)
    return X, y


def fitted(learner, X, y, sampler=None, weights=None):
    model = imbcore.Pipeline(sampler=sampler, learner=learner, scale=False, calibrate=False, random_state=0)
    return model.fit(X, y, weights)


@imbcore.component()
class Spy(imbcore.Learner):
    """Keeps what it was given, and takes the first column for the probability of class 1."""

    @property
    def gives_probabilities(self):
        return True

    def learn(self, data, rng):
        self.rows_, self.counts_, self.weights_, self.y_ = data.sources, data.counts.tolist(), data.weights, data.y

    def scores(self, features):
        return np.column_stack([1 - features[:, 0], features[:, 0]])


@imbcore.component()
class Column(imbcore.Learner):
    """Members trained in turn read their margins from the columns in turn."""

    turns = None

    def learn(self, data, rng):
        self.column_ = next(Column.turns)

    def scores(self, features):
        return imbcore.from_margin(features[:, self.column_])


@imbcore.component()
class Thirds(imbcore.Sampler):
    @property
    def combiner(self):
        return "vote"

    def plan(self, data, counts, selection, rng):
        raise NotImplementedError

    def subsets(self, data, rng):
        return [data.take(np.arange(start, len(data), 3)) for start in range(3)]


def committee_of_columns(count, **params):
    Column.turns = iter(range(count))
    with imbcore.jobs(1):
        return Vote(learner=Column(), n_estimators=count, **params).fit(np.eye(count), np.arange(count) == 1)


class TestVote:
    def test_each_member_gets_a_fresh_draw(self):
        members = fitted(Vote(learner=Spy()), *blobs(90, 10), "random-under:sampling_strategy=0.5").learner_.members_
        assert [member.counts_ for member in members] == [[20, 10]] * 10
        assert len({tuple(member.rows_) for member in members}) == 10

    @pytest.mark.parametrize(("bootstrap", "counts"), [(None, [10, 10, 10]), ("before", [60, 30, 10])])
    def test_with_no_sampler_it_bootstraps_every_class(self, bootstrap, counts):
        X, y = blobs(60, 30, 10)
        members = Vote(learner=Spy(), n_estimators=100, bootstrap=bootstrap, random_state=0).fit(X, y).members_
        assert all(member.counts_ == counts for member in members)
        distinct = np.mean([len(set(member.rows_[member.y_ == 2])) for member in members])
        assert distinct == pytest.approx(10 * (1 - 0.9**10), abs=0.3)

    @pytest.mark.parametrize(("bootstrap", "distinct"), [("before", 6.5), ("after", 10)])
    def test_the_bootstrap_comes_before_or_after_the_sampler(self, bootstrap, distinct):
        model = fitted(Vote(learner=Spy(), n_estimators=50, bootstrap=bootstrap), *blobs(100, 10), "random-over")
        members = model.learner_.members_
        assert all(member.counts_ == [100, 100] for member in members)
        assert np.mean([len(set(m.rows_[m.y_ == 1])) for m in members]) == pytest.approx(distinct, abs=0.5)

    def test_subsets_cannot_be_bootstrapped_beforehand(self):
        with pytest.raises(imbcore.ImbcoreError, match="bootstrap=after"):
            fitted(Vote(bootstrap="before"), *blobs(21, 9), Thirds())

    def test_the_majority_beats_one_loud_member(self):
        margins = np.array([[1, 1, -9], [-1, -1, 9], [1, 1, -5], [2, 2, 2], [1, 1, 1], [-1, -1, -1]])
        hard = committee_of_columns(3)
        assert hard.predict(margins).tolist() == [1, 0, 1, 1, 1, 0]
        assert np.argsort(hard.decision_function(margins)).tolist() == [5, 1, 0, 2, 4, 3]
        np.testing.assert_allclose(committee_of_columns(3, voting="soft").decision_function(margins), margins.mean(1))

    def test_summed_scores_break_a_tie(self):
        margins = np.tile([[3, -1], [1, -3]], 10)  # More members than are heard at once.
        assert committee_of_columns(20).predict(margins).tolist() == [1, 0]

    @pytest.mark.parametrize("voting", ["soft", "hard"])
    def test_many_classes(self, voting):
        X, y = blobs(20, 60, 40)
        model = Vote(learner="tree:max_depth=2", n_estimators=4, voting=voting, random_state=0).fit(X, y)
        mean = np.mean([member.predict_proba(X) for member in model.members_], axis=0)
        votes = sum(np.eye(3)[member.predict(X)] for member in model.members_)
        np.testing.assert_array_equal(model.predict(X), (mean + 2 * votes * (voting == "hard")).argmax(axis=1))
        np.testing.assert_allclose(model.predict_proba(X).sum(axis=1), 1)

    def test_a_hard_vote_heeds_the_members_own_thresholds(self):
        X, y = blobs(60, 20)
        eager = FixedThresholdClassifier(LogisticRegression(), threshold=1e-9)
        assert Vote(learner=eager, n_estimators=3, voting="hard").fit(X, y).predict(X).all()

    @pytest.mark.parametrize("learner", [Spy(), Vote(learner=Spy(), n_estimators=7)])
    def test_each_subset_trains_one_member(self, learner):
        vote = fitted(learner, *blobs(21, 9), Thirds()).learner_
        assert [member.rows_.tolist() for member in vote.members_] == [list(range(i, 30, 3)) for i in range(3)]
        assert vote.by_majority_

    def test_weights_follow_their_rows_or_are_refused(self):
        X, y = blobs(30, 10)
        for member in fitted(Vote(learner=Spy(), bootstrap="after"), X, y, "smote", np.arange(1, 41)).learner_.members_:
            np.testing.assert_allclose(member.weights_ / (member.rows_ + 1), member.weights_[0] / (member.rows_[0] + 1))
        with pytest.raises(imbcore.ImbcoreError, match="cannot take sample weights"):
            fitted(Vote(learner="knn"), X, y, weights=np.ones(40))


def two_class_boosting(X, y, rounds, start, drift, when_right, when_wrong):
    """The textbook form, with labels and votes of -1 and 1. The other arguments hold a factor per row."""
    signs, weights, total = 2 * y - 1, start * 1.0, 0.0
    for _ in range(rounds):
        weights = weights * drift / (weights * drift).sum()
        votes = DecisionTreeClassifier(max_depth=1).fit(X, signs, weights).predict(X)
        error = weights[votes != signs].sum()
        alpha = np.log((1 - error) / error) / 2
        weights = weights * np.exp(-alpha * signs * votes * np.where(votes == signs, when_right, when_wrong))
        total = total + alpha * votes
    return total


class TestBoost:
    @pytest.mark.parametrize("sizes", [(150, 50), (40, 90, 70)])
    def test_with_no_sampler_it_is_scikit_learns_adaboost(self, sizes):
        X, y = blobs(*sizes)
        weights = np.random.default_rng(0).random(200)
        ours = Boost(n_estimators=15, learning_rate=0.7).fit(X, y, weights)
        theirs = AdaBoostClassifier(n_estimators=15, learning_rate=0.7).fit(X, y, weights)
        np.testing.assert_allclose(ours.member_weights_, theirs.estimator_weights_)
        np.testing.assert_allclose(ours.errors_, theirs.estimator_errors_)
        np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_)
        np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))

    @pytest.mark.parametrize(("costs", "ratio"), [("balanced", 3), ({1: 10, 0: 2}, 5)])
    @pytest.mark.parametrize("variant", ["adacost", "adauboost", "asymboost"])
    def test_variants_follow_their_rules(self, variant, costs, ratio):
        X, y = blobs(150, 50)
        cost, one = np.where(y, ratio, 1), np.ones(200)
        rule = {
            "adacost": (one, one, 0.5 - 0.5 * cost / ratio, 0.5 + 0.5 * cost / ratio),
            "adauboost": (cost, one, cost ** (-1 / 8), cost ** (-1 / 8)),
            "asymboost": (one, np.exp((2 * y - 1) * np.log(np.sqrt(ratio)) / 8), one, one),
        }[variant]
        model = Boost(variant=variant, costs=costs, n_estimators=8).fit(X, y)
        margins = (model.predict_proba(X)[:, 1] - 0.5) * model.member_weights_.sum()
        np.testing.assert_allclose(margins, two_class_boosting(X, y, 8, *rule), atol=1e-9)
        assert recall_score(y, model.predict(X)) > recall_score(y, Boost(n_estimators=8).fit(X, y).predict(X))

    def test_costs_without_a_variant_are_refused(self):
        with pytest.raises(imbcore.ImbcoreError, match="Set variant"):
            Boost(costs={1: 5}).fit(*blobs(20, 10))

    @pytest.mark.parametrize("sampler", ["random-under", "smote"])
    def test_errors_are_measured_on_all_real_rows_at_the_samplers_balance(self, sampler):
        X, y = blobs(200, 20)
        boost = fitted(Boost(n_estimators=6), X, y, sampler).learner_
        weights = np.where(y, 10.0, 1.0)
        for member, say, error in zip(boost.members_, boost.member_weights_, boost.errors_, strict=True):
            is_wrong = member.predict(X) != y
            assert error == pytest.approx(np.average(is_wrong, weights=weights))
            weights *= np.exp(say * is_wrong)

    def test_under_sampling_goes_on_after_bad_draws(self):
        model = imbcore.learner("rusboost", n_estimators=100, random_state=0).fit(*blobs(2000, 15, gap=2))
        boost, (X, y) = model.learner_, blobs(500, 500, gap=2, seed=1)
        assert len(boost.errors_) == 100
        assert 50 < len(boost.members_) == np.count_nonzero(boost.errors_ < 0.5 - 1e-9) < 100
        assert roc_auc_score(y, model.predict_proba(X)[:, 1]) > 0.85

    def test_a_learner_without_weights_gets_rows_drawn_by_weight(self):
        X, y = blobs(100, 100, gap=4)
        twice, both_labels, weights = np.vstack([X, X]), np.append(y, 1 - y), np.repeat([1, 1e-3], 200)
        assert Boost(learner="knn", n_estimators=3, random_state=0).fit(twice, both_labels, weights).score(X, y) > 0.9

    def test_a_faultless_member_ends_plain_boosting(self):
        X, y = blobs(30, 10, gap=30)
        model = Boost().fit(X, y)
        assert (len(model.errors_), model.score(X, y)) == (1, 1)

    def test_when_no_member_beats_chance_it_says_so(self):
        with pytest.warns(imbcore.Notice, match="better than chance"):
            assert len(Boost(n_estimators=3).fit(np.ones((10, 1)), np.arange(10) % 2).members_) == 1

    def test_a_huge_learning_rate_stays_finite(self):
        X, y = blobs(60, 20)
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            assert np.isfinite(Boost(learning_rate=1e4, n_estimators=10).fit(X, y).predict_proba(X)).all()


class TestSelfPaced:
    @pytest.mark.parametrize("seed", range(3))
    def test_bins_are_each_class_histogram(self, seed):
        X, y = blobs(200, 60, 20)
        hardness = np.random.default_rng(seed).random(280) ** 3 * (y + 1) / 3
        selection = hardness_bins(imbcore.Dataset(X, y), hardness, k_bins=4, pace=0.3)
        for code in range(3):
            sizes, edges = np.histogram(hardness[y == code], 4)
            sums = np.histogram(hardness[y == code], edges, weights=hardness[y == code])[0]
            clusters, found = np.unique(selection.clusters[y == code], return_counts=True)
            np.testing.assert_array_equal(found, sizes[sizes > 0])
            np.testing.assert_allclose(selection.quotas[clusters], 1 / (sums[sizes > 0] / found + 0.3))

    @pytest.mark.parametrize("sampler", [None, "random-under"])
    def test_draws_move_from_the_easy_bin_towards_equal_shares(self, sampler):
        first_column, y = np.repeat([0.1, 0.9, 0.5], [900, 100, 100]), np.repeat([0, 1], [1000, 100])
        members = fitted(SelfPaced(learner=Spy(), n_estimators=6), first_column[:, None], y, sampler).learner_.members_
        hard = [np.count_nonzero(first_column[member.rows_] == 0.9) for member in members[1:]]
        pace = np.tan(np.pi / 2 * np.arange(1, 6) / 6)
        np.testing.assert_allclose(hard, 100 / (0.9 + pace) / (1 / (0.9 + pace) + 1 / (0.1 + pace)), atol=1)
        assert all(member.counts_ == [100, 100] for member in members)

    def test_a_sampler_that_cannot_use_bins_says_so(self):
        with pytest.raises(imbcore.ImbcoreError, match="random-under"):
            fitted(SelfPaced(), *blobs(60, 20), "tomek")


class TestCascade:
    def test_the_pool_shrinks_to_the_hardest_rows(self):
        hardness, y = np.random.default_rng(0).random(170), np.repeat([0, 1], [160, 10])
        whole_pool = "random-under:sampling_strategy=0.001"
        members = fitted(
            BalanceCascade(learner=Spy(), n_estimators=5), hardness[:, None], y, whole_pool
        ).learner_.members_
        for member, size in zip(members, [160, 80, 40, 20, 10], strict=True):
            assert set(member.rows_) == {*np.argsort(-hardness[:160])[:size], *range(160, 170)}

    def test_ties_do_not_go_by_row_order(self):
        model = BalanceCascade(learner=Spy(), n_estimators=3, random_state=0)
        last = model.fit(np.zeros((1040, 1)), np.arange(1040) >= 1000).members_[-1]
        assert last.rows_[last.y_ == 0].mean() == pytest.approx(500, abs=170)


class TestClassWeight:
    @pytest.mark.parametrize("class_weight", ["balanced", {2: 7.0}])
    def test_it_matches_a_learners_own_parameter(self, class_weight):
        X, y = blobs(30, 60, 10)
        ours = ClassWeight(learner=LogisticRegression(tol=1e-10), class_weight=class_weight).fit(X, y)
        theirs = LogisticRegression(tol=1e-10, class_weight=class_weight).fit(X, y)
        np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6)

    def test_it_balances_what_the_sampler_left(self):
        spy = fitted(ClassWeight(learner=Spy()), *blobs(90, 10), "random-under:sampling_strategy=0.5").learner_.learner_
        np.testing.assert_allclose(spy.weights_, np.where(spy.y_, 1.5, 0.75))

    def test_around_a_scheme_it_warns_of_correcting_twice(self):
        with pytest.warns(imbcore.Notice, match="twice"):
            vote = fitted(ClassWeight(learner=Vote(learner=Spy())), *blobs(90, 10), "random-under").learner_.learner_
        assert [member.counts_ for member in vote.members_] == [[10, 10]] * 10

    @pytest.mark.parametrize("learner", ["knn", "under-bagging:learner=knn"])
    def test_a_learner_without_weights_is_refused(self, learner):
        with pytest.raises(imbcore.ImbcoreError, match="takes weights"):
            ClassWeight(learner=learner).fit(*blobs(20, 10))


@pytest.mark.parametrize(
    ("preset", "sampler", "scheme"),
    [
        ("rusboost:learning_rate=0.5,replacement=true", "random-under:replacement=true", "boost:learning_rate=0.5"),
        ("smoteboost:k_neighbors=2", "smote:k_neighbors=2", "boost"),
        ("under-bagging", None, "vote"),
        ("under-bagging:bootstrap=false,sampling_strategy=0.5", "random-under:sampling_strategy=0.5", "vote"),
        ("smote-bagging:sampling_strategy=0.5", "smote:sampling_strategy=0.5", "vote:bootstrap=after"),
        ("easy-ensemble", "random-under", "vote:learner=boost"),
        ("balanced-forest", None, "vote:learner=(tree:max_features=sqrt)"),
    ],
)
def test_a_preset_is_a_sampler_and_a_scheme(preset, sampler, scheme):
    X, y = blobs(90, 15)
    short = fitted(imbcore.learner(preset, n_estimators=3), X, y)
    spelt_out = fitted(imbcore.learner(scheme, n_estimators=3), X, y, sampler)
    np.testing.assert_array_equal(short.predict_proba(X), spelt_out.predict_proba(X))


@pytest.mark.parametrize("sampler", ["random-over", "kmeans-smote", "sds"])
@pytest.mark.parametrize("scheme", ["vote", "boost", "self-paced", "balance-cascade"])
@pytest.mark.filterwarnings("ignore::imbcore.Notice")
def test_schemes_compose_with_other_samplers_and_margin_learners(scheme, sampler):
    learner = imbcore.learner(scheme, learner="sklearn.linear_model.RidgeClassifier", n_estimators=3)
    X, y = blobs(200, 200, gap=3, seed=1)
    assert roc_auc_score(y, fitted(learner, *blobs(120, 30, gap=3), sampler).decision_function(X)) > 0.88


@pytest.mark.parametrize("name", ENSEMBLES)
@pytest.mark.filterwarnings("ignore::imbcore.Notice")
def test_nested_parameters_reach_the_members_and_cores_change_nothing(name):
    X, y = blobs(80, 20)
    model = getattr(imbcore_ensembles, name)(n_estimators=3, random_state=0)
    key = "learner__learner__min_samples_leaf" if name == "EasyEnsemble" else "learner__min_samples_leaf"
    search = GridSearchCV(model, {key: [1000, 2]}, scoring="roc_auc", cv=2, error_score="raise").fit(X, y)
    assert search.cv_results_["mean_test_score"][0] == 0.5
    assert search.best_params_ == {key: 2}
    with imbcore.jobs(1):
        alone = clone(search.best_estimator_).fit(X, y).predict_proba(X)
    np.testing.assert_array_equal(alone, search.predict_proba(X))
