import numpy as np
import polars as pl
import pytest
from scipy import special

import imbcore
from imbcore import ImbcoreError, Pipeline


def accounts(n_rows=2000, seed=0):
    rng = np.random.default_rng(seed)
    X = pl.DataFrame({"risk": rng.normal(size=n_rows), "worth": rng.lognormal(4, 1, n_rows).round(2)})
    return X, np.where(rng.random(n_rows) < special.expit(1.5 * X["risk"].to_numpy() - 2), "left", "stayed")


def fitted(**params):
    return Pipeline(learner="logistic", random_state=0, **params).fit(*accounts())


@pytest.mark.parametrize("sampler", [None, "random-under"])
def test_a_row_is_flagged_where_its_expected_value_is_positive(sampler, tmp_path):
    imbcore.save(fitted(value="worth", action_cost=10, sampler=sampler), tmp_path / "model")
    model, X = imbcore.load(tmp_path / "model"), accounts(seed=1)[0].with_columns(pl.col("worth") - 20)
    expected = model.predict_proba(X)[:, 0] * X["worth"].to_numpy() - 10
    np.testing.assert_allclose(model.expected_value(X), expected)
    assert ((model.predict(X) == "left") == (expected > 0)).all()
    assert ((model.decision_function(X) < 0) == (expected > 0)).all()
    assert not hasattr(model, "threshold_")


def test_one_value_for_all_gives_one_threshold():
    assert fitted(value=200, action_cost=50).threshold_ == 0.25


@pytest.mark.parametrize(
    "params", [{"capacity": 100}, {"capacity": "5%"}, {"capacity": 0.05, "value": "worth", "action_cost": 1}]
)
def test_a_capacity_flags_that_share_of_new_rows(params):
    assert np.mean(fitted(**params).predict(accounts(20_000, seed=1)[0]) == "left") == pytest.approx(0.05, abs=0.012)
    result = imbcore.evaluate(Pipeline(learner="logistic", **params), *accounts())
    assert result.outcome.confusion[:, 0].sum() == pytest.approx(100, abs=12)


def test_a_capacity_is_not_filled_with_rows_that_do_not_pay():
    model, (X, _) = fitted(capacity="90%", value="worth", action_cost=30), accounts(seed=1)
    assert ((model.predict(X) == "left") == (model.expected_value(X) > 0)).all()


@pytest.mark.parametrize("repeats", [1, 2])
def test_the_profit_is_that_of_the_held_out_decisions(repeats):
    X, y = accounts()
    result = imbcore.evaluate(Pipeline(learner="logistic", value="worth", action_cost=10), X, y, 3, repeats=repeats)
    gains, is_flagged = (y == "left") * X["worth"].to_numpy() - 10, result.outcome.decisions == 0
    profit = result.profit
    assert profit.model == pytest.approx(gains[result.test_rows] @ is_flagged / repeats)
    assert (profit.all, profit.none) == (pytest.approx(gains.sum()), 0)
    assert profit.random == pytest.approx(gains.sum() * is_flagged.mean())
    assert max(profit.all, profit.random) < profit.interval[0] < profit.model < profit.interval[1]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"action_cost": 5}, "needs a value"),
        ({"value": "wort"}, "Did you mean 'worth'"),
        ({"capacity": "120%"}, "a number of rows, or a share"),
        ({"capacity": 10, "min_recall": 0.5}, "one goal"),
    ],
)
def test_wrong_stakes_are_refused(params, message):
    with pytest.raises(ImbcoreError, match=message):
        fitted(**params)


class TestCommands:
    @pytest.fixture(autouse=True)
    def _files(self, cli):
        X, y = accounts()
        X.with_columns(y=y).write_csv("data.csv")
        later = accounts(300, seed=1)[0]
        later.with_columns(margin="$" + (later["worth"] * 2).cast(pl.String)).write_csv("later.csv")

    def scored(self, cli, *options):
        cli("predict", "model.imb", "later.csv", "--id", "worth", "--output", "scored.csv", *options)
        return pl.read_csv("scored.csv")

    def test_the_model_remembers_its_value_and_ranks_by_it(self, cli):
        result = cli.json(
            "pipeline",
            "data.csv",
            "--learner",
            "logistic",
            "--value",
            "WORTH",
            "--action-cost",
            10,
            "--save",
            "model.imb",
        )
        assert result["profit"]["model"] > result["profit"]["all"]
        every, top = self.scored(cli), self.scored(cli, "--top", 5)
        np.testing.assert_allclose(every["expected_value"], every["probability_left"] * every["worth"] - 10)
        assert top["expected_value"].to_list() == every["expected_value"].sort(descending=True)[:5].to_list()
        other = next(name for name in every.columns if name.startswith("probability_") and "left" not in name)
        other_class = ["--positive", other.removeprefix("probability_")]
        assert "are for class left" in cli.error("predict", "model.imb", "later.csv", *other_class)
        dearer = self.scored(cli, "--action-cost", 40)
        assert ((dearer["prediction"] == "left") == (every["expected_value"] > 30)).all()

    def test_predict_takes_a_value_that_is_no_feature(self, cli):
        cli("pipeline", "data.csv", "--learner", "logistic", "--save", "model.imb")
        valued = self.scored(cli, "--value", "margin")
        np.testing.assert_allclose(valued["expected_value"], 2 * valued["probability_left"] * valued["worth"])
        assert valued["prediction"].equals(self.scored(cli)["prediction"])
        assert "needs a value" in cli.error("predict", "model.imb", "later.csv", "--action-cost", 3)

    def test_a_value_must_be_a_feature_in_training(self, cli):
        assert "is dropped" in cli.error("pipeline", "data.csv", "--value", "worth", "--drop", "worth")
