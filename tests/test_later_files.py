"""A file given to `predict` or `--test` is read as the training file was."""

import datetime
import io
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import imbcore

TRAIN = ("pipeline", "train.csv", "--learner", "logistic", "--cv", 2, "--save", "m")


def scores(cli, *args):
    return pl.read_csv(io.StringIO(cli("predict", "m", *args).stdout))[:, -1].to_numpy()


def test_missing_marks_decimals_and_date_order_carry_over(cli, churn):
    table = churn.with_columns(
        churn["Tenure"].scatter(0, 999),
        churn["TotalCharges"].scatter(0, 5.126),
        churn["Joined"].scatter(0, datetime.date(2020, 4, 3)),
    )
    for name, rows in (("train.csv", table), ("one.csv", table[:1])):
        rows.write_csv(name, separator=";", decimal_comma=True, date_format="%d/%m/%Y")
    cli(*TRAIN, "--missing", "999")
    expected = imbcore.load("m").predict_proba(table[:1].with_columns(Tenure=None))[:, 1]
    assert scores(cli, "one.csv") == pytest.approx(expected)


def test_another_unit_is_refused(cli, churn):
    for name, unit in (("train.csv", " months"), ("new.csv", " days")):
        churn.with_columns(pl.col("Tenure").cast(pl.String) + unit).write_csv(name)
    cli(*TRAIN)
    assert "in 'days', but was in 'months'" in cli.error("predict", "m", "new.csv")


def test_without_a_header_the_target_may_be_absent_and_nothing_else(cli, churn):
    table = churn.select("Churn", "Tenure", "TotalCharges", "Plan", "Country")
    for name, rows in (("train.csv", table), ("new.csv", table.drop("Churn")), ("short.csv", table[:, 1:4])):
        rows.write_csv(name, include_header=False)
    cli(*TRAIN, "--target", 1)
    np.testing.assert_array_equal(scores(cli, "new.csv"), scores(cli, "train.csv"))
    assert "3 columns where the training file had 5" in cli.error("predict", "m", "short.csv")


def test_a_model_from_python_scores_its_frames_csv_alike(cli, churn):
    frame = churn.select("Tenure", "Plan").to_pandas()
    frame = frame.assign(
        Plan=frame["Plan"].replace("Monthly", "NA").astype("category"), waited=pd.to_timedelta(frame["Tenure"] * 7, "h")
    )
    unnamed = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 2)))
    for X in (frame, unnamed):
        imbcore.save(model := imbcore.Pipeline(learner="logistic").fit(X, churn["Churn"]), "m")
        X.to_csv("new.csv", index=False)
        assert scores(cli, "new.csv") == pytest.approx(model.predict_proba(X)[:, 1])


def test_groups_and_dropped_identifiers_are_carried_as_written(cli, churn):
    churn.with_columns(
        pl.int_range(400).cast(pl.String).str.zfill(2).alias("CustomerID"), shop=pl.int_range(400) % 9
    ).write_csv("train.csv")
    cli(*TRAIN, "--target", "Churn", "--drop", "CustomerID", "--group", "shop", "--predictions", "p.csv")
    for written in (Path("p.csv").read_text(), cli("predict", "m", "train.csv").stdout):
        assert [line.split(",")[:2] for line in written.splitlines()[:2]] == [["CustomerID", "shop"], ["00", "0"]]


def test_unseen_values_are_named_and_an_empty_first_row_is_scored(cli, churn):
    churn.write_csv("train.csv")
    cli(*TRAIN)
    new = churn[:50].with_columns(pl.col("Plan").replace("One year", "1y"))
    pl.concat([pl.DataFrame({"Plan": ["Weekly"]}), new], how="diagonal").write_csv("new.csv")
    assert "not seen: 'Weekly', '1y'" in cli("predict", "m", "new.csv").stderr
    assert len(scores(cli, "new.csv")) == 51


def test_a_test_file_in_another_format(cli, churn):
    zoned = churn.with_columns(pl.col("Joined").cast(pl.Datetime("ns")).dt.replace_time_zone("Asia/Tokyo"))
    zoned[:300].write_csv("train.csv")
    zoned[300:].write_csv("test.csv")
    zoned[300:].with_columns(pl.col("Tenure").cast(pl.String).cast(pl.Categorical)).write_parquet("test.parquet")
    results = [cli.json(*TRAIN[:4], "--test", name)["metrics"] for name in ("test.csv", "test.parquet")]
    assert results[0] == results[1]
    zoned.filter(Churn="No").write_csv("test.csv")
    assert "holds one class" in cli.error(*TRAIN[:4], "--test", "test.csv")


@pytest.mark.parametrize("later_share", [0.3, 0.9])
def test_a_wide_file_of_sparse_rows_has_its_header_and_all_its_rows(later_share, tmp_path, monkeypatch):
    monkeypatch.setattr("imbcore_formats.streams.BLOCK", 50_000)
    rng = np.random.default_rng(0)
    is_filled = rng.random((300, 200)) < np.repeat([0.3, later_share], [100, 200])[:, None]
    table = pl.DataFrame(np.where(is_filled, rng.random((300, 200)), np.nan), [f"q{at}" for at in range(200)]).fill_nan(
        None
    )
    table.write_csv(tmp_path / "survey.csv")
    assert imbcore.read_table(tmp_path / "survey.csv").equals(table)
