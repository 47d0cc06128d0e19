"""Which columns are features, what the labels are, and what a later table means."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.compose import make_column_transformer

import imbcore

pytestmark = pytest.mark.filterwarnings("ignore::imbcore.Notice")
QUICK = ("--learner", "logistic", "--cv", 2)
RNG = np.random.default_rng(0)
Y, NOISE = RNG.random(600) < 0.3, RNG.normal(size=600)


def result_of(cli, *options, **columns):
    pl.DataFrame(columns).write_csv("data.csv")
    return cli.json("pipeline", "data.csv", *QUICK, *options)


def fitted(X, **parts):
    return imbcore.Pipeline(learner="logistic", random_state=0, **parts).fit(X, Y)


@pytest.mark.parametrize(
    "column",
    [
        np.where(Y, ">20", RNG.integers(1, 21, 600).astype(str)),
        np.where(np.arange(600) % 99 == 0, "98103-7720", (98000 + 2 * RNG.integers(0, 20, 600) + Y).astype(str)),
        np.where(Y, "pending", (np.datetime64("2020-01-01") + RNG.integers(0, 400, 600)).astype(str)),
        [
            f"{hour:02}:{minute:02}:{minute:02}"
            for hour, minute in zip(6 + 9 * Y, RNG.integers(0, 60, 600), strict=True)
        ],
        [f"{value:.3f}kg" for value in NOISE + 9 + 6 * Y],
        np.where(Y, "aa", RNG.choice(["AA", "Aa"], 600)),
        np.where(Y, RNG.choice(["a", "b"], 600), RNG.choice(["A", "B"], 600)),
    ],
)
def test_nothing_that_a_column_tells_is_lost(cli, column):
    from_frame = imbcore.evaluate(
        imbcore.Pipeline(learner="logistic"), pd.DataFrame({"x": column, "n": NOISE}), Y, cv=2
    )
    assert from_frame["roc-auc"].mean > 0.97
    assert result_of(cli, x=column, n=NOISE, y=Y)["metrics"]["roc-auc"]["mean"] > 0.97


def test_a_repeating_identifier_is_a_quantity_and_a_code(cli):
    merchants = 2 * RNG.integers(0, 20, 600) + (Y ^ (RNG.random(600) < 0.2))
    assert result_of(cli, merchant_id=merchants, n=NOISE, y=Y)["metrics"]["roc-auc"]["mean"] > 0.7
    assert {"merchant_id", "merchant_id_rate"} < set(
        fitted(pd.DataFrame({"merchant_id": merchants})).get_feature_names_out()
    )


@pytest.mark.parametrize(("first", "later", "dtype"), [("None", "7.5", pl.Float64), ("7.5", "unknown", pl.String)])
def test_later_blocks_of_a_file_may_show_what_a_column_is(tmp_path, monkeypatch, first, later, dtype):
    monkeypatch.setattr("imbcore_formats.streams.BLOCK", 20_000)
    pl.DataFrame({"row": range(9000), "x": [first] * 8000 + [later] * 1000}).write_csv(tmp_path / "data.csv")
    column = imbcore.read_table(tmp_path / "data.csv")["x"]
    assert (column.dtype, str(column[0]), str(column[-1])) == (dtype, first, later)


def test_a_counter_takes_no_other_column_with_it(cli):
    columns = {"loan": np.arange(600), "loan_amount": NOISE + 4 * np.sort(Y), "loan_status": np.sort(Y)}
    result = result_of(cli, **columns)
    assert (result["data"]["features"], result["metrics"]["roc-auc"]["mean"] > 0.97) == (1, True)


@pytest.mark.parametrize(
    ("labels", "options", "classes"),
    [
        (["1.1", "1.10", "2.1"], [], {"1.1", "1.10", "2.1"}),
        (["1.1", "1.10"], ["--categorical", "y"], {"1.1", "1.10"}),
        (["1", "1.0", "0"], [], {"0", "1"}),
        (["NA", "EU", "APAC"], [], {"NA", "EU", "APAC"}),
        (["NA", "yes", "no"], [], {"yes", "no"}),
        (["0", "1", "0", "1", "False", "True"], [], {"0", "1"}),
        (["A", "a"], [], {"A", "a"}),
    ],
)
def test_distinct_labels_stay_distinct_and_one_label_stays_one(cli, labels, options, classes):
    assert set(result_of(cli, *options, x=NOISE, y=np.resize(labels, 600))["data"]["classes"]) == classes


@pytest.mark.parametrize("first", ["Machine failure", "broken"])
def test_with_several_likely_targets_it_asks(cli, first):
    flags = {name: (RNG.random(600) < 0.05).astype(int) for name in (first, "TWF", "HDF", "RNF")}
    pl.DataFrame({"x": NOISE, **flags}).write_csv("data.csv")
    assert f"Any of {first!r}, 'TWF', 'HDF', 'RNF' could be the target" in cli.error("pipeline", "data.csv")


def test_the_result_names_a_column_that_holds_the_answer(cli):
    closed = pl.Series(np.datetime64("2020-01-01") + RNG.integers(0, 99, 600)).scatter(np.flatnonzero(~Y), None)
    assert list(result_of(cli, x=NOISE, closed_on=closed, y=Y)["giveaways"]) == ["closed_on"]
    assert "'closed_on' alone nearly gives the target away" in cli("pipeline", "data.csv", *QUICK).stdout
    with pytest.warns(imbcore.Notice, match="'closed_on' alone"):
        imbcore.evaluate(imbcore.Pipeline(learner="tree"), pl.DataFrame({"x": NOISE, "closed_on": closed}), Y)


def test_importance_is_by_one_named_metric_on_both_routes(cli):
    result = result_of(cli, "--explain", "--metric", "mcc", x=NOISE + Y, y=Y.astype(int))
    model = imbcore.Pipeline(learner="logistic")
    evaluation = imbcore.evaluate(model, pl.DataFrame({"x": NOISE + Y}), Y, cv=2, metrics=["mcc"], explain=True)
    assert result["importance_metric"] == evaluation.importance_metric == "mcc"
    assert result["importances"]["x"]["mean"] == pytest.approx(evaluation.importances["x"].mean)


def test_percentages_and_shares_agree_or_are_refused():
    points = RNG.integers(5, 60, 600) + 30 * Y
    text, shares = pl.DataFrame({"x": [f"{it}%" for it in points]}), pl.DataFrame({"x": points / 100})
    np.testing.assert_allclose(fitted(shares).predict_proba(text), fitted(shares).predict_proba(shares))
    np.testing.assert_allclose(
        fitted(text).predict_proba(pl.DataFrame({"x": points})), fitted(text).predict_proba(text)
    )
    with pytest.raises(imbcore.ImbcoreError, match="'x' held percentages"):
        fitted(text).predict(shares)


def test_times_with_and_without_a_zone_are_not_mixed_up():
    local = pl.DataFrame({"seen": np.datetime64("2020-01-01", "ms") + (NOISE * 1e9).astype("m8[ms]")})
    zoned = local.with_columns(pl.col("seen").dt.replace_time_zone("Asia/Tokyo"))
    np.testing.assert_allclose(fitted(zoned).predict_proba(zoned.cast(pl.String)), fitted(zoned).predict_proba(zoned))
    for trained, later in ((zoned, local), (local, zoned), (zoned.cast(pl.String), local.cast(pl.String))):
        with pytest.raises(imbcore.ImbcoreError, match=r"'seen' had (a|no) time zone"):
            fitted(trained).predict(later)


@pytest.mark.parametrize("code", [-999, np.inf])
def test_a_number_that_means_no_value_does_so_in_any_spelling_and_by_any_route(cli, code):
    table = pl.DataFrame({"x": np.where(np.arange(600) % 9 == 0, code, NOISE + Y), "y": Y})
    table.write_csv("data.csv")
    table.write_parquet("data.parquet")
    expected = fitted(table.select(pl.col("x").replace(code, None))).predict_proba(
        table.with_columns(pl.col("x").replace(code, None))
    )
    for path in ("data.csv", "data.parquet"):
        cli("pipeline", path, *QUICK, "--missing", f"{code:g}", "--save", "model")
        np.testing.assert_allclose(imbcore.load("model").predict_proba(table), expected)
        np.testing.assert_allclose(pl.read_csv(io.StringIO(cli("predict", "model", path).stdout))[:, -2:], expected)


def test_numbered_columns_and_arrow_tables_are_matched_by_name():
    frame = pd.DataFrame({0: NOISE + 2 * Y, 1: NOISE[::-1]})
    for X, swapped in (
        (frame, frame[[1, 0]]),
        (pa.table(frame.add_prefix("c")), pa.table(frame.add_prefix("c")[["c1", "c0"]])),
    ):
        np.testing.assert_array_equal(fitted(X).predict_proba(swapped), fitted(X).predict_proba(X))


def test_a_note_is_no_setting(cli):
    table = pl.DataFrame({"x": np.where(Y, 0, 5 + NOISE)})
    imbcore.save(model := fitted(table), "model", notes={"missing": "0 rows"})
    table.write_csv("data.csv")
    assert (
        pl.read_csv(io.StringIO(cli("predict", "model", "data.csv").stdout))["prediction"].sum()
        == model.predict(table).sum()
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (pl.col("fee") * 100, "'fee' has values of about"),
        (pl.col("fee") / 100, "'fee' has values of about"),
        (pl.when(pl.col("fee") > 60).then("fee"), "'fee' has no values in 8"),
        (pl.col("plan").replace("b", "c"), "'plan' has a value that the model has not seen: 'c'"),
    ],
)
def test_plain_changes_are_reported_by_every_route(cli, change, message):
    table = pl.DataFrame({"fee": 50 + 10 * NOISE, "plan": np.resize(["a", "b"], 600), "y": Y})
    with pytest.warns(imbcore.Notice, match=message):
        fitted(table.drop("y")).predict(table.with_columns(change))
    table.write_csv("data.csv")
    table.with_columns(change).write_csv("later.csv")
    assert message in cli("pipeline", "data.csv", *QUICK[:2], "--test", "later.csv").stderr


def test_a_parquet_files_stored_index_is_no_feature(cli):
    pd.DataFrame({"x": NOISE, "y": np.sort(Y)}, pd.Index(np.arange(600) / 2, name="place")).to_parquet("data.parquet")
    assert cli.json("pipeline", "data.parquet", *QUICK)["data"]["features"] == 1


def test_what_an_arff_file_declares_is_followed(cli):
    head = "@relation r\n@attribute a real\n@attribute b real\n@attribute c {NA,EU}\n@inputs a\n@outputs c\n@data\n"
    rows = (
        f"{value},{int(flag)},{'NA' if flag else 'EU'},{{{3 if flag else 1}}}"
        for value, flag in zip(NOISE, Y, strict=True)
    )
    Path("data.dat").write_text(head + "\n".join(rows))
    result = cli.json("pipeline", "data.dat", *QUICK)
    assert (result["data"]["features"], result["data"]["classes"]["NA"]) == (1, Y.sum())
    assert sum(result["confusion"]["matrix"][1]) == 3 * Y.sum()


def test_a_libsvm_file_need_not_mention_the_last_feature(cli):
    Path("data.svm").write_text(
        "".join(f"{int(flag)} 1:{value} 3:{value**2}\n" for value, flag in zip(NOISE, Y, strict=True))
    )
    Path("short.svm").write_text("0 1:0.5\n")
    Path("full.svm").write_text("0 1:0.5 3:0\n")
    cli("pipeline", "data.svm", *QUICK, "--save", "model")
    assert cli("predict", "model", "short.svm").stdout == cli("predict", "model", "full.svm").stdout


def test_each_input_row_has_one_output_row_under_its_own_number(cli):
    result_of(cli, "--save", "model", x=NOISE, z=NOISE + Y, y=Y)
    Path("later.csv").write_text("x,z\n-,-\n1,2\n,\n3,4\n")
    assert pl.read_csv(io.StringIO(cli("predict", "model", "later.csv").stdout))["row"].to_list() == [1, 2, 3, 4]


@pytest.mark.parametrize(
    "levels",
    [
        ["1A", "1", "2", "3", "2B"],
        ["1b", "1a", "2a", "2b"],
        ["3G", "2G", "4G", "5G"],
        ["12:00", "08:00", "16:00", "20:00"],
        ["038", "38", "401", "V45", "428"],
        ["250.1", "250.10", "401.9", "V45", "428"],
        ["1E1", "10", "100", "2B", "7"],
        [">20", "1", "2", "3", "4"],
    ],
)
def test_codes_that_look_like_numbers_stay_apart_whatever_rows_come_with_them(levels):
    X = pd.DataFrame({"code": np.where(Y, levels[0], RNG.choice(levels[1:], 600))})
    model = fitted(X)
    together = model.predict_proba(pd.DataFrame({"code": levels}))[:, 1]
    assert together.round().tolist() == [1] + [0] * (len(levels) - 1)
    assert [model.predict_proba({"code": level})[0, 1] for level in levels] == pytest.approx(together)


def test_numbers_in_several_units_are_refused_but_a_plural_is_no_other_unit():
    with pytest.raises(imbcore.ImbcoreError, match="'x' holds numbers in several units"):
        fitted(pd.DataFrame({"x": [f"{abs(value):.3f} {'DR' if value < 0 else 'CR'}" for value in NOISE]}))
    days = [f"{count} days" if count > 1 else "1 day" for count in RNG.integers(1, 30, 600)]
    assert fitted(pd.DataFrame({"x": days})).get_feature_names_out().tolist() == ["x"]


def test_a_strong_feature_is_no_entity():
    rng = np.random.default_rng(1)
    product, age = rng.integers(0, 40, 3000), rng.integers(18, 90, 1000)
    y = rng.random(3000) < np.where(product % 7 == 0, 0.95, 0.01)
    with_attributes = pd.DataFrame({"product_id": product, "price": NOISE[product], "weight": NOISE[product + 40]})
    with_relatives = pd.DataFrame(
        {"age": age, "worked": age - rng.integers(17, 20, 1000), "tenure": age / 2 + rng.random(1000)}
    )
    platelets = pd.DataFrame({"platelet_number": (NOISE * 4e4 + 3e5).astype(int), "x": NOISE[::-1]})
    for X, labels in ((with_attributes, y), (with_relatives, age > 66), (platelets, Y)):
        assert imbcore.Pipeline(learner="logistic").fit(X, labels).schema_.identifiers == []


@pytest.mark.parametrize("route", ["column", "index", "transformer"])
def test_an_entity_whose_labels_sometimes_differ_stays_together_by_any_route(route):
    rng, patients = np.random.default_rng(2), np.arange(900) // 6
    X = pd.DataFrame(rng.normal(size=(150, 4))[patients] + rng.normal(0, 0.01, (900, 4)), columns=list("abcd"))
    X, y = X.assign(patient_id=patients), Y[patients] ^ (rng.random(900) < 0.08)
    encoder = make_column_transformer(("passthrough", list("abcd"))) if route == "transformer" else None
    X = X.set_index("patient_id") if route == "index" else X
    assert imbcore.evaluate(imbcore.Pipeline(encoder=encoder, learner="knn"), X, y)["roc-auc"].mean < 0.62


def test_files_that_were_joined_end_to_end_are_one_table(tmp_path):
    text = pl.DataFrame({"x": NOISE, "y": Y.astype(int)}).write_csv()
    (tmp_path / "two.csv").write_text(text + text)
    assert imbcore.read_table(tmp_path / "two.csv")["x"].to_list() == [*NOISE, *NOISE]


def test_a_row_stays_marked_as_synthetic_through_a_second_resample(cli):
    pl.DataFrame({"a": NOISE, "b": NOISE[::-1], "y": Y}).write_csv("0.csv")
    for step, sampler in enumerate(["smote", "random-over"]):
        cli("resample", f"{step}.csv", "--target", "y", "--sampler", sampler, "--provenance", "-o", f"{step + 1}.csv")
    described = cli.json("pipeline", "2.csv", "--target", "y", *QUICK)["data"]
    assert (described["rows"], described["features"]) == (600, 2)
    assert cli.json("pipeline", "1.csv", "--target", "is_synthetic", *QUICK)["data"]["rows"] == 2 * (~Y).sum()


def test_labels_from_a_program_that_read_alike_are_named():
    with pytest.warns(imbcore.Notice, match="'0' and 'False' count as different classes"):
        imbcore.Pipeline(learner="tree").fit(NOISE[:, None], np.resize(["0", "1", "False", "True"], 600))
