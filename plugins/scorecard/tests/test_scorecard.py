import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special
from sklearn.metrics import roc_auc_score

import imbcore
from imbcore.testing.data import frame_with_text
from imbcore_scorecard.binning import Counts, merged_in_order


def loans(n_rows=3000, seed=0):
    rng = np.random.default_rng(seed)
    income, age = (
        np.where(rng.random(n_rows) < 0.1, np.nan, rng.lognormal(7, 0.5, n_rows)),
        rng.integers(18, 80, n_rows),
    )
    home = rng.choice(["rent", "own", "parents", "boat"], n_rows, p=[0.4, 0.4, 0.198, 0.002])
    logits = -1.5 * np.nan_to_num(np.log(income) - 7, nan=-1) + ((age - 45) / 20) ** 2 + (home == "rent") - 3
    X = pl.DataFrame({"income": income, "age": age, "home": home}, nan_to_null=True)
    return X, np.where(rng.random(n_rows) < special.expit(logits), "bad", "good"), logits


def is_in(cell, value, listed):
    """As a person reads the table."""
    if value in ("(missing)", "(other)") or cell is None:
        return cell is None if value == "(missing)" else value == "(other)" and cell not in listed
    if isinstance(cell, str):
        return cell in value.split(" | ")
    low, high = re.match(r"([\d.]+) ", value), re.search(r"under ([\d.]+)", value)
    return (not low or cell >= float(low[1])) and (not high or cell < float(high[1]))


@pytest.mark.parametrize("options", [[], ["--sampler", "random-under"], ["--positive", "good", "--min-recall", "0.9"]])
def test_the_printed_table_gives_exactly_the_predictions(cli, options):
    X, y, _ = loans()
    X.with_columns(y=y).write_csv("loans.csv")
    [table] = cli.json("pipeline", "loans.csv", "--learner", "scorecard", "--save", "card.imb", *options)["tables"]
    later = loans(200, seed=1)[0].with_columns(home=pl.col("home").replace("parents", "tent"))
    later.write_csv("later.csv")
    cli("predict", "card.imb", "later.csv", "--output", "scored.csv")
    (_, _, start), *lines = table["rows"]
    listed = {level for _, value, _ in lines for level in value.split(" | ")}
    totals = [
        int(start) + sum(int(points) for name, value, points in lines if is_in(row[name], value, listed))
        for row in later.to_dicts()
    ]
    label, formula = re.search(r"probability of (\w+) is (.*)\.$", table["title"]).groups()
    assert formula == "1 / (1 + 50 * 2 ^ ((total - 600) / 20))"
    scored = pl.read_csv("scored.csv")
    np.testing.assert_allclose(scored[f"probability_{label}"], 1 / (1 + 50 * 2 ** ((np.array(totals) - 600) / 20)))
    assert imbcore.load("card.imb").predict_proba(X)[:, 0].mean() == pytest.approx(np.mean(y == "bad"), rel=0.03)


def test_it_comes_near_the_true_risk_and_finds_a_turn():
    model, (X, y, logits) = imbcore.Pipeline(learner="scorecard").fit(*loans()[:2]), loans(20_000, seed=1)
    assert roc_auc_score(y == "bad", model.predict_proba(X)[:, 0]) > roc_auc_score(y == "bad", logits) - 0.015
    young, middle, old = model.predict_proba([{"income": 1000, "age": age, "home": "own"} for age in (19, 45, 79)])[
        :, 0
    ]
    assert middle < min(young, old)


@given(
    st.lists(st.tuples(st.integers(0, 30), st.integers(1, 60)), min_size=1, max_size=15), st.sampled_from([-1, 0, 1])
)
def test_merged_bins_are_large_enough_and_keep_their_trend(bins, direction):
    hits, misses = np.array(bins, float).T
    counts = Counts(hits, hits + misses)
    joined = counts.joined(merged_in_order(counts, direction, least_weight=40))
    steps = np.sign(np.diff(joined.hits / joined.totals))
    assert len(steps) == 0 or joined.totals.min() >= 40
    assert (steps == direction).all() if direction else np.count_nonzero(np.diff(steps)) <= 1


def test_more_classes_are_refused():
    with pytest.raises(imbcore.ImbcoreError, match="needs two classes"):
        imbcore.Pipeline(learner="scorecard").fit(np.arange(30.0)[:, None], np.arange(30) % 3)


def test_free_text_gets_no_points_that_nobody_could_look_up():
    X, y = frame_with_text()
    X = X.with_columns(level=np.random.default_rng(0).normal(np.unique(y, return_inverse=True)[1]))
    with pytest.warns(imbcore.Notice, match="leaves out free text.*remark"):
        model = imbcore.Pipeline(learner="scorecard", random_state=0).fit(X, y)
    assert {it.column for it in model.learner_.characteristics_} <= set(X.columns) - {"remark"}
