import io
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import imbcore
import imbcore_tables


@pytest.fixture
def model(cli, churn_csv):
    cli("pipeline", churn_csv, "--sampler", "smote", "--learner", "logistic", "--cv", 2, "--save", "churn.imb")
    return "churn.imb"


def predictions(cli, *args):
    return pl.read_csv(io.StringIO(cli("predict", *args).stdout))


def test_it_writes_identifiers_and_what_the_model_says(cli, model, churn):
    new = churn.with_columns(pl.col("Tenure") + 1)
    new.select(pl.col(reversed(new.columns)).name.to_lowercase(), extra=1).drop("churn").write_csv("new.csv")
    assert "flatter" not in cli("predict", model, "new.csv", "--output", "out.csv").stderr
    written, loaded = pl.read_csv("out.csv"), imbcore.load(model)
    assert written.columns == ["customerid", "prediction", "probability_No", "probability_Yes"]
    assert written["prediction"].to_list() == loaded.predict(new).tolist()
    np.testing.assert_array_equal(written["probability_Yes"], loaded.predict_proba(new)[:, 1])


def test_training_rows_get_a_notice(cli, model):
    assert "their scores flatter" in cli("predict", model, "churn.csv").stderr


def test_batches_top_and_threshold_agree_with_one_pass(cli, model, monkeypatch):
    whole = predictions(cli, model, "churn.csv")
    monkeypatch.setattr("imbcore_formats.streams.BLOCK", 3000)
    np.testing.assert_allclose(predictions(cli, model, "churn.csv")["probability_Yes"], whole["probability_Yes"])
    top = predictions(cli, model, "churn.csv", "--top", 7)
    assert top["CustomerID"].equals(whole.sort("probability_Yes", descending=True)["CustomerID"][:7])
    assert top["rank"].to_list() == list(range(1, 8))
    cut = predictions(cli, model, "churn.csv", "--threshold", 0.6)
    assert ((cut["prediction"] == "Yes") == (cut["probability_Yes"] >= 0.6)).all()


def test_one_row_with_an_unseen_category_and_a_formula_for_a_name(cli, model):
    Path("one.csv").write_text("CustomerID,Tenure,Plan,TotalCharges,Joined\n=1+2,3,Weekly,,2020-01-05\n")
    assert predictions(cli, model, "one.csv").row(0)[:2] == ("'=1+2", "Yes")


def test_missing_columns_are_named(cli, model, churn):
    churn.drop("Plan", "Joined").write_csv("new.csv")
    assert "the model needs: 'Plan', 'Joined'" in cli.error("predict", model, "new.csv")


def test_a_late_error_leaves_the_old_output_whole(cli, model, churn, monkeypatch):
    monkeypatch.setattr("imbcore_formats.streams.BLOCK", 3000)
    churn.with_columns(churn["Tenure"].cast(pl.String).scatter(390, "soon")).write_csv("new.csv")
    Path("out.csv").write_text("old")
    assert "line 392 of new.csv has 'soon'" in cli.error("predict", model, "new.csv", "--output", "out.csv")
    assert Path("out.csv").read_text() == "old"
    assert not list(Path().glob(".*"))


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_an_interrupt_or_a_full_disk_leaves_the_old_file_whole(tmp_path, error):
    def batches():
        yield pl.DataFrame({"a": [1]})
        raise error

    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises((KeyboardInterrupt, imbcore.ImbcoreError)):
        imbcore_tables.write_table(batches(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
