import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import special
from sklearn import metrics

import imbcore
from imbcore.testing.data import blobs, frame_with_text
from imbcore_monitor import Watch, monitor


def customers(n_rows=3000, seed=0, start=0):
    rng = np.random.default_rng(seed)
    tenure, charges, plan = (
        rng.integers(1, 72, n_rows),
        rng.uniform(20, 110, n_rows).round(2),
        rng.choice(list("abc"), n_rows),
    )
    X = pl.DataFrame({"tenure": tenure, "charges": charges, "plan": plan, "calls": rng.poisson(2, n_rows)})
    X = X.with_columns(seen=(start + rng.integers(300, size=n_rows)).astype("M8[D]"))
    return X, np.where(rng.random(n_rows) < special.expit(-tenure / 15 + charges / 80 + (plan == "a") - 1), "Yes", "No")


@pytest.fixture(scope="module")
def model():
    return imbcore.Pipeline(learner="logistic", optimise="f1", random_state=0).fit(*customers())


@pytest.mark.parametrize("n_rows", [1, 30, 500, 60_000])
def test_unchanged_rows_are_ok_although_their_dates_move_on(model, n_rows):
    verdicts = [
        monitor(model, *customers(n_rows, seed, start=300)).verdict for seed in range(1, 3 if n_rows > 500 else 9)
    ]
    assert set(verdicts) == {"ok"}


def test_changed_columns_are_named_in_the_order_of_their_effect(model):
    X, _ = customers(seed=1)
    X = X.with_columns(pl.col("tenure") / 12, calls=pl.when(pl.int_range(pl.len()) % 5 > 1).then("calls"))
    found = monitor(model, X)
    assert (found.verdict, found.drifted) == ("drifted", ["tenure", "calls"])
    assert found.columns["calls"].change == "40% of the rows are missing, against 0%"
    assert found.columns["tenure"].effect > 10 * found.columns["calls"].effect
    assert found.scores.has_moved
    assert monitor(model, customers(seed=1)[0].with_columns(pl.col("charges") * 100)).drifted == ["charges"]
    assert "unseen" in monitor(model, X.with_columns(pl.col("plan").replace("a", "d"))).columns["plan"].change


def test_metrics_are_scikit_learns_and_batches_change_nothing(model):
    X, y = customers(seed=1)
    found, watch, said = monitor(model, X, y, by=["plan"]), Watch(model), model.predict_proba(X)[:, 1]
    expected = {
        "roc-auc": metrics.roc_auc_score(y, said),
        "average-precision": metrics.average_precision_score(y == "Yes", said),
        "brier": metrics.brier_score_loss(y == "Yes", said),
        "f1": metrics.f1_score(y, model.predict(X), pos_label="Yes"),
    }
    assert {name: found.metrics[name]["mean"] for name in expected} == pytest.approx(expected, abs=2e-3)
    assert found.calibration["slope"] == pytest.approx(1, abs=0.2)
    order = np.argsort(X["plan"].to_numpy(), kind="stable")
    for rows in np.array_split(order, 4):
        watch.add(X[rows], y[rows], by=["plan"])
    assert watch.result().metrics["f1"] == found.metrics["f1"]
    assert {name: it["rows"] for name, it in watch.result().segments["plan"].items()} == dict(
        X["plan"].value_counts().rows()
    )


def test_worse_ranking_or_another_rate_is_degraded(model):
    (X, y), rng = customers(seed=1), np.random.default_rng(0)
    assert "roc-auc" in monitor(model, X, np.where(rng.random(len(y)) < 0.4, rng.permutation(y), y)).failures[0]
    halved = monitor(model, X, np.where(rng.random(len(y)) < 0.5, "No", y))
    assert (halved.verdict, halved.drifted) == ("degraded", [])
    assert "promised" in halved.failures[-1]
    assert monitor(model, X, ["No"] * len(y)).verdict == "degraded"
    with pytest.raises(imbcore.ImbcoreError, match="'Maybe' is none of"):
        monitor(model, X, ["Maybe"] * len(y))


def test_text_and_many_classes_are_monitored_too():
    X, y = frame_with_text()
    model = imbcore.Pipeline(learner="logistic", random_state=0).fit(X, y)
    assert monitor(model, X.with_columns(pl.col("remark").str.slice(0, 9))).drifted == ["remark"]
    model = imbcore.Pipeline(learner="logistic", random_state=0).fit(*blobs(500, 200, 100))
    X, y = blobs(500, 200, 100, seed=1)
    assert (monitor(model, X, y).verdict, monitor(model, X, y[::-1]).verdict) == ("ok", "degraded")


def test_a_model_of_the_first_release_gets_what_can_be_said():
    model = imbcore.load(Path(__file__).parents[3] / "tests/model-format-1.imb")
    schema, statistics = model.schema_, model.schema_.statistics
    row = {
        name: schema.levels[at][0] if at in schema.levels else float(statistics.means[at])
        for at, name in enumerate(schema.names)
    }
    row |= {schema.names[at]: np.datetime64(0, "D").item() for at in schema.dates}
    number = next(name for at, name in enumerate(schema.names) if schema.content(at) == "numbers")
    with pytest.warns(imbcore.Notice, match="keeps no summary"):
        same, moved = (monitor(model, [row | {number: row[number] * factor}] * 99) for factor in (1, 100))
    assert (same.verdict, moved.drifted, moved.scores) == ("ok", [number], None)


class TestCommand:
    @pytest.fixture(autouse=True)
    def _files(self, cli):
        for name, seed in (("train.csv", 0), ("later.csv", 1)):
            X, y = customers(seed=seed)
            X.with_columns(customer_id=pl.Series([f"{row:06}" for row in range(len(y))]), churn=y).write_csv(name)
        cli("pipeline", "train.csv", "--target", "churn", "--learner", "logistic", "--save", "model.imb")

    def test_outcomes_from_another_file_give_the_same_metrics(self, cli, monkeypatch):
        monkeypatch.setattr("imbcore_formats.streams.BLOCK", 20_000)
        later = pl.read_csv("later.csv")
        later.select(
            pl.col("customer_id").alias("Customer ID"), left=pl.col("churn").str.to_uppercase()
        ).reverse().write_csv("outcomes.csv", separator=";")
        pl.read_csv("later.csv", infer_schema=False).drop("churn").write_csv("rows.csv")
        own, joined = (
            cli.json("monitor", "model.imb", "later.csv"),
            cli.json("monitor", "model.imb", "rows.csv", "--outcomes", "outcomes.csv"),
        )
        assert (own["verdict"], own["outcomes"], own["metrics"]) == ("ok", 3000, joined["metrics"])
        assert cli.json("monitor", "model.imb", "rows.csv")["metrics"] == {}
        pl.DataFrame({"customer_id": [1, 1], "churn": ["Yes", "No"]}).write_csv("twice.csv")
        assert "more than one outcome" in cli.error("monitor", "model.imb", "rows.csv", "--outcomes", "twice.csv")
        pl.DataFrame({"customer_id": [-1], "churn": ["Yes"]}).write_csv("none.csv")
        assert "No row of rows.csv" in cli.error("monitor", "model.imb", "rows.csv", "--outcomes", "none.csv")

    def test_a_process_exits_with_its_verdict_and_writes_its_page(self):
        pl.read_csv("later.csv").drop("churn").with_columns(pl.col("charges") * 100).write_csv("cents.csv")
        command = [
            sys.executable,
            "-m",
            "imbcore",
            "monitor",
            "model.imb",
            "cents.csv",
            "--json",
            "--by",
            "tenure",
            "--report",
            "page.html",
        ]
        ran = subprocess.run(command, capture_output=True, text=True)
        assert (ran.returncode, json.loads(ran.stdout)["drifted"]) == (3, ["charges"])
        assert "charges has moved" in Path("page.html").read_text()


def test_a_few_rows_promise_little(model):
    X, _ = customers(seed=1)
    is_flagged = model.predict(X) == "Yes"
    with pytest.warns(imbcore.Notice, match="fewer than 100 rows"):
        hits, misses = (monitor(model, X.filter(it)[:5], ["Yes"] * 5).metrics for it in (is_flagged, ~is_flagged))
    assert hits["precision"]["interval"] == pytest.approx([0.4, 1])
    assert misses["recall"]["interval"] == pytest.approx([0, 0.6])
    assert "precision" not in misses


def test_training_rows_are_pointed_out_and_a_perfect_ranking_is_not_certain(cli):
    X, y = blobs(300, 100, gap=12)
    pl.DataFrame(X).with_columns(label=y).write_csv("data.csv")
    cli("pipeline", "data.csv", "--learner", "logistic", "--cv", 2, "--save", "model.imb")
    ran = cli("monitor", "model.imb", "data.csv", "--json")
    assert "was trained on" in ran.stderr
    assert json.loads(ran.stdout)["metrics"]["roc-auc"]["interval"] == pytest.approx([0.97, 1])
