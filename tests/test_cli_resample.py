from pathlib import Path

import polars as pl
import pytest

import imbcore
import imbcore_tables


def test_real_rows_are_written_as_they_were_and_new_ones_alike(cli, churn, monkeypatch):
    monkeypatch.setattr("imbcore_formats.streams.BLOCK", 3000)
    churn.write_csv(
        "in.csv", separator=";", decimal_comma=True, float_precision=2, date_format="%d.%m.%Y", null_value="N/A"
    )
    cli("resample", "in.csv", "--sampler", "smote", "--output", "out.csv")
    assert Path("out.csv").read_text().startswith(Path("in.csv").read_text())
    new = pl.read_csv("out.csv", separator=";", infer_schema=False)[400:]
    assert new["Joined"].str.contains(r"^\d\d\.\d\d\.\d{4}$").all()
    assert not new["TotalCharges"].str.contains(".", literal=True).any()
    assert new["CustomerID"].is_null().all()
    assert set(new["Country"]) == {"PT"}
    assert imbcore.read_table("out.csv")["Churn"].value_counts()["count"].n_unique() == 1


@pytest.mark.parametrize("output", ["out.csv", "out.parquet", "out.xlsx", "out.tsv.gz"])
def test_provenance_names_the_real_parents_through_a_chain(cli, churn, churn_csv, output):
    stages = ["--sampler", "random-under:sampling_strategy=0.5", "--sampler", "smote"]
    cli("resample", churn_csv, *stages, "--output", output, "--provenance")
    written = imbcore.read_table(output, imbcore_tables.ReadOptions(categorical=["parent_rows", "is_synthetic"]))
    is_new = written["is_synthetic"].cast(pl.String).str.to_lowercase() == "true"
    real, new = written.filter(~is_new), written.filter(is_new)
    assert real.select(churn.columns).equals(churn[real["source_row"] - 1])
    assert new.height == (churn["Churn"] == "Yes").sum()
    for tenure, parents in new.select("Tenure", "parent_rows").rows():
        rows = churn[[int(parent) - 1 for parent in parents.split()]]
        assert rows["Tenure"].min() <= tenure <= rows["Tenure"].max()
        assert rows["Churn"].to_list() == ["Yes", "Yes"]


def test_it_refuses_what_it_cannot_write(cli, churn_csv):
    assert "never overwritten" in cli.error("resample", churn_csv, "--sampler", "smote", "--output", "churn.csv")
    assert "several training sets" in cli.error("resample", churn_csv, "--sampler", "clus", "--output", "out.csv")
    assert "does not write" in cli.error("resample", churn_csv, "--sampler", "smote", "--output", "out.arff")


def test_parquet_keeps_its_own_types_and_text(cli, churn):
    table = churn.with_columns(
        pl.col("Joined").cast(pl.String),
        phone=pl.lit("+447700000"),
        version=pl.col("Plan").replace({"Monthly": "1.10", "One year": "?", "Two year": " 2 "}),
        waited=pl.duration(hours="Tenure"),
        seen=pl.col("Joined").cast(pl.Datetime("ms")).dt.replace_time_zone("Asia/Tokyo"),
    )
    table.write_parquet("in.parquet")
    for output in ("out.parquet", "out.csv"):
        cli("resample", "in.parquet", "--target", "Churn", "--drop", "phone", "--sampler", "smote", "--output", output)
    assert pl.read_parquet("out.parquet")[:400].equals(table)
    cli(
        "resample",
        "out.csv",
        "--target",
        "Churn",
        "--drop",
        "phone",
        "--sampler",
        "random-under",
        "--output",
        "b.parquet",
    )
    assert set(pl.read_parquet("b.parquet")["phone"]) == {"+447700000"}


def test_a_samplers_own_seed_counts(cli, churn_csv):
    cli("resample", churn_csv, "--sampler", "smote:random_state=5", "--output", "a.csv")
    cli("resample", churn_csv, "--sampler", "smote", "--seed", 5, "--output", "b.csv")
    assert Path("a.csv").read_text() == Path("b.csv").read_text()
