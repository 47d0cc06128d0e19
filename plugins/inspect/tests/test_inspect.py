import numpy as np
import polars as pl
import pytest
from sklearn.neighbors import NearestNeighbors

from imbcore.testing.data import blobs


def test_it_reports_columns_and_equal_rows(cli, churn):
    table = churn.with_columns(region_code=100 + pl.col("Tenure") % 7 * 30)
    flipped = table[10:12].with_columns(pl.col("Churn").replace({"Yes": "No", "No": "Yes"}))
    pl.concat([table, table[:3], flipped]).write_csv("data.csv")
    found = cli.json("inspect", "data.csv", "--target", "Churn")
    kinds = {"Tenure": "numeric", "Plan": "categorical", "TotalCharges": "numeric", "Joined": "date"}
    assert found["columns"] == {**kinds, "region_code": "numeric"}
    assert (found["identifiers"], found["constants"], found["codes"]) == (["CustomerID"], ["Country"], ["region_code"])
    assert (found["missing"], found["duplicate_rows"], found["conflicting_rows"]) == ({"TotalCharges": 2}, 5, 4)
    assert found["giveaways"] == {}
    assert "No single column" in cli("inspect", "data.csv", "--target", "Churn").stdout


def test_neighbourhoods_follow_their_definition(cli):
    X, y = blobs(300, 60)
    pl.DataFrame(X).with_columns(y=y).write_csv("data.csv")
    alike = y[NearestNeighbors(n_neighbors=5).fit(X / X.std(axis=0)).kneighbors()[1]].sum(axis=1)[y == 1]
    expected = {
        "safe": alike >= 4,
        "borderline": (alike == 2) | (alike == 3),
        "rare": alike == 1,
        "outlier": alike == 0,
    }
    assert cli.json("inspect", "data.csv")["neighbourhoods"] == {
        "1": {kind: rows.mean() for kind, rows in expected.items()}
    }


@pytest.mark.parametrize(
    "leak",
    [
        lambda left, noise: pl.when(left).then(noise),
        lambda left, noise: pl.when(left).then(noise + 5).otherwise(0),
        lambda left, noise: noise + 1.5 * left,
        lambda left, noise: pl.when(left & (noise > 0.02)).then(pl.lit("closed")).otherwise(pl.lit("open")),
    ],
)
def test_a_column_that_gives_the_target_away_is_named(cli, churn, leak):
    noise = pl.lit(pl.Series(np.random.default_rng(0).random(400)))
    towns = (pl.int_range(400) // 2).cast(pl.String) + " town x"
    churn.with_columns(leak=leak(pl.col("Churn") == "Yes", noise), town=towns).write_csv("data.csv")
    assert list(cli.json("inspect", "data.csv", "--target", "Churn")["giveaways"]) == ["leak"]


def test_id_names_a_code_only_as_a_word_of_its_own(cli, churn):
    codes, amounts = ["shop_id", "Store ID", "areaID", "officeId"], ["paid", "fatty_acid", "UNPAID"]
    values = 100 + pl.col("Tenure") % 7 * 30
    columns = {name: values + shift for shift, name in enumerate(codes + amounts)}
    churn.with_columns(**columns).write_csv("data.csv")
    assert cli.json("inspect", "data.csv", "--target", "Churn", "--keep", ",".join(codes))["codes"] == codes
