import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from click.shell_completion import BashComplete

import imbcore
from imbcore.cli import main

QUICK = ("--learner", "logistic", "--cv", 3)


def test_the_main_job_runs_on_the_digits_and_says_so(cli):
    output = cli("pipeline", "--sampler", "sds", "--learner", "svm-vote").stdout
    for words in ("digits, 8 against the rest", "1,797 rows", "after sampling", "balanced-accuracy  0.9", "confusion"):
        assert words in output


@pytest.mark.parametrize("args", [["--help"], ["list"], ["pipeline", "--help"]])
def test_help_and_list_import_nothing_heavy(args):
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "imbcore", *args], capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"sklearn", "numba", "scipy", "polars"}


def test_list_and_describe(cli):
    listed = cli.json("list")
    assert list(listed) == ["samplers", "selectors", "encoders", "learners", "metrics"]
    assert cli("list", "samplers").stdout.split() == listed["samplers"]
    assert "k_neighbors=5" in cli("describe", "smote").stdout
    for name in (name for names in listed.values() for name in names):
        assert cli("describe", name).stdout.startswith((f"{name}: a ", f"{name}: an "))


def test_json_agrees_with_python(cli, churn, churn_csv):
    result = cli.json("pipeline", churn_csv, "--sampler", "smote", *QUICK, "--metric", "f-beta:beta=3", "--seed", 4)
    model = imbcore.Pipeline(sampler="smote", learner="logistic")
    with pytest.warns(imbcore.Notice):
        expected = imbcore.evaluate(
            model, churn.drop("Churn"), churn["Churn"], 3, metrics="f-beta:beta=3", random_state=4
        )
    assert result["metrics"] == {"f-beta:beta=3": expected["f-beta:beta=3"].summary()}
    assert (
        result["data"] | {"rows": 400, "features": 4, "classes": dict(churn["Churn"].value_counts().rows())}
        == result["data"]
    )
    assert result["sampling"]["after"]["Yes"] == result["sampling"]["before"]["No"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["pipline"], "Did you mean 'pipeline'"),
        (["describe", "smoet"], "Did you mean 'smote'"),
        (["list", "samples"], "Did you mean 'samplers'"),
        (["pipeline", "--sampler", "sdss"], "Did you mean 'sds'"),
        (["pipeline", "--learner", "svm:c=2"], "Did you mean 'C'"),
        (["pipeline", "--learner", "svm:C=-1"], "C must be a number above 0"),
        (["pipeline", "--metric", "auc"], "'roc-auc'"),
        (["pipeline", "--selector", "borderline"], "needs a --sampler after it"),
        (["pipeline", "--learner", "sklearn.svm.SVC:C=-1"], "SVC failed"),
        (["pipeline", "--learner", "sklearn.svm.SVR"], "must be a classifier"),
        (["pipeline", "chrun.csv"], "Did you mean 'churn.csv'"),
        (["pipeline", "churn.csv", "--target", "Curn"], "Did you mean 'Churn'"),
        (["pipeline", "churn.csv", "--target", "TotalCharges"], "continuous"),
        (["pipeline", "churn.csv", "--target", "CustomerID"], "continuous or an identifier"),
        (["pipeline", "churn.csv", "--target", "Country"], "one class"),
        (["pipeline", "churn.csv", "--drop", "Churn"], "candidates are 'Plan' (3 values)"),
        (["pipeline", "churn.csv", "--positive", "maybe"], "no class 'maybe'"),
        (["pipeline", "churn.csv", "--weight", "TotalCharges"], "line 5 of churn.csv has none"),
        (["pipeline", "churn.csv", "--time", "Plan"], "must hold dates or numbers"),
        (["pipeline", "churn.csv", "--save", "./churn.csv"], "never overwritten"),
        (["pipeline", "churn.csv", "--predictions", "absent/out.csv"], "no folder absent"),
        (["pipeline", "churn.csv", "--sampler", "smote:sampling_strategy={Yes:900000000}", *QUICK], "GB"),
    ],
)
def test_a_mistake_gets_one_message(cli, churn_csv, args, message):
    assert message in cli.error(*args)


def test_components_come_from_a_file_or_an_import_path(cli, churn_csv):
    Path("mine.py").write_text(
        "import numpy as np\n"
        "class Twice:\n"
        "    def __init__(self, times=2): self.times = times\n"
        "    def fit_resample(self, X, y): return np.tile(X, (self.times, 1)), np.tile(y, self.times)\n"
    )
    learner = "sklearn.tree.DecisionTreeClassifier:max_depth=2"
    result = cli.json("pipeline", churn_csv, "--sampler", "mine.py::Twice:times=3", "--learner", learner)
    assert result["sampling"]["after"]["No"] == pytest.approx(3 * result["sampling"]["before"]["No"])
    assert result["metrics"]["roc-auc"]["mean"] > 0.7


def test_a_selector_applies_to_the_sampler_that_follows(cli, churn_csv):
    stages = ["--sampler", "tomek", "--selector", "borderline", "--sampler", "smote"]
    assert "tomek + borderline + smote + logistic" in cli("pipeline", churn_csv, *stages, *QUICK).stdout
    assert "tomek cannot use a selector" in cli.error("pipeline", churn_csv, *stages[2:4], *stages[:2], *stages[4:])


@pytest.mark.parametrize(
    ("rename", "labels", "target", "positive"),
    [
        ({"Churn": "Label"}, ("TRUE", "false"), "Label", "TRUE"),
        ({}, ("0", "1"), "Churn", "1"),
        ({}, ("gone", "here"), "Churn", "gone"),
    ],
)
def test_the_target_and_the_positive_class_are_chosen_and_printed(cli, churn, rename, labels, target, positive):
    table = churn.with_columns(pl.col("Churn").replace(["Yes", "No"], labels)).rename(rename)
    (table.select(reversed(table.columns)) if rename else table).write_csv("data.csv")
    output = cli("pipeline", "data.csv", *QUICK).stdout
    assert f"Target    {target} (" in output
    assert f"Positive  {positive} (" in output


def test_rows_without_a_label_are_counted_and_label_case_does_not_count(cli, churn):
    churn.with_columns(churn["Churn"].scatter([0, 1, 2, 3], [None, "?", " yes", "NO"])).write_csv("data.csv")
    result = cli("pipeline", "data.csv", *QUICK)
    assert "left out: 2" in result.stderr
    assert "398 rows" in result.stdout
    assert "Positive  Yes" in result.stdout


def test_weight_group_and_time_columns_are_no_features(cli, churn):
    churn.with_columns(w=1 + pl.col("Tenure") % 3, shop=pl.int_range(400) // 4).write_csv("data.csv")
    roles = ["--target", "churn", "--weight", "w", "--group", "shop"]
    assert cli.json("pipeline", "data.csv", *QUICK, *roles, "--predictions", "p.csv")["data"]["features"] == 4
    assert (pl.read_csv("p.csv")["fold"].to_numpy().reshape(-1, 4).std(axis=1) == 0).all()
    cli("pipeline", "data.csv", *QUICK, "--target", "churn", "--time", "joined", "--predictions", "p.csv")
    periods = pl.read_csv("p.csv").join(churn, "CustomerID").sort("Joined")["fold"]
    assert periods.is_sorted()
    assert len(periods) == pytest.approx(300, abs=3)


def test_held_out_predictions_give_the_reported_scores(cli, churn, churn_csv):
    result = cli.json("pipeline", churn_csv, *QUICK, "--predictions", "p.csv", "--explain")
    written = pl.read_csv("p.csv")
    assert written.select("CustomerID", Churn="label").equals(churn.select("CustomerID", "Churn"))
    aucs = [
        imbcore.metric("roc-auc").compute(fold["label"], fold["score"])
        for fold in written.sort("fold").partition_by("fold")
    ]
    assert aucs == pytest.approx(result["metrics"]["roc-auc"]["folds"])
    assert next(iter(result["importances"])) == "Tenure"


def test_a_test_file_is_scored_as_the_saved_model_scores_it(cli, churn):
    churn[:300].write_csv("train.csv")
    churn[300:].select(reversed(churn.columns)).with_columns(pl.col("Churn").str.to_uppercase()).write_csv(
        "test.csv", separator=";"
    )
    cli("pipeline", "train.csv", "--learner", "logistic", "--test", "test.csv", "--predictions", "p.csv", "--save", "m")
    scored = pl.read_csv(io.StringIO(cli("predict", "m", "test.csv").stdout))
    np.testing.assert_allclose(pl.read_csv("p.csv")["score"], scored["probability_Yes"])


def test_a_goal_shows_its_threshold_and_intervals(cli, churn_csv):
    assert "Threshold  a probability of 0.100" in (
        output := cli("pipeline", churn_csv, *QUICK, "--costs", "yes:9").stdout
    )
    assert output.count("(95% interval") == 2
    decision = cli.json("pipeline", churn_csv, *QUICK, "--min-recall", 0.7)["decision"]
    assert decision["recall"]["interval"][0] < decision["recall"]["value"] < decision["recall"]["interval"][1]


def test_labels_cannot_steer_the_terminal(cli, churn):
    churn.with_columns(pl.col("Churn").replace("Yes", "[bold]\x1b[31mYes")).write_csv("data.csv")
    assert r"[bold]\x1b[31mYes" in cli("pipeline", "data.csv", *QUICK).stdout


def test_long_runs_show_progress(cli, churn_csv, monkeypatch):
    monkeypatch.setattr("imbcore.cli.terminal.QUIET_SECONDS", 0)
    assert "3 of 3 folds done" in cli("pipeline", churn_csv, *QUICK).stderr


def test_the_column_that_the_target_is_cut_from_is_no_feature(cli, churn):
    banded = churn.with_columns(tenure_squared=pl.col("Tenure") ** 2, tenure_band=pl.col("Tenure") > 60)
    banded.rename({"Churn": "Left"}).write_csv("data.csv")
    assert "cut from them: 'Tenure', 'tenure_squared'" in cli("pipeline", "data.csv", *QUICK).stderr
    banded.with_columns(tenure_band=pl.col("Churn")).rename({"Churn": "Left"}).write_csv("data.csv")
    assert cli.json("pipeline", "data.csv", *QUICK, "--target", "tenure_band")["data"]["features"] == 6


def test_categorical_means_as_written(cli, churn):
    churn.select(
        gene=pl.col("Churn").replace({"Yes": "Aa", "No": "AA"}), y=pl.col("Churn").replace({"Yes": "NA", "No": "na"})
    ).write_csv("data.csv")
    result = cli.json("pipeline", "data.csv", *QUICK, "--categorical", "gene,y")
    assert (set(result["data"]["classes"]), result["metrics"]["f1"]["mean"]) == ({"NA", "na"}, 1)


def test_one_stray_label_is_named_and_fractions_may_be_labels(cli, churn):
    churn.with_columns(churn["Churn"].scatter(399, "Ye")).write_csv("data.csv")
    assert "line 401 of data.csv alone has 'Ye'" in cli.error("pipeline", "data.csv", "--target", "Churn")
    churn.with_columns(Churn=(pl.col("Churn") == "Yes") + 0.5).write_csv("data.csv")
    assert cli.json("pipeline", "data.csv", *QUICK)["data"]["positive"] == "1.5"


@pytest.mark.parametrize(
    ("words", "typed", "offered"),
    [
        ("pipeline --sampler", "sd", ["plain:sds"]),
        ("resample a.csv --selector", "bord", ["plain:borderline"]),
        ("compare --method", "smote+svm-v", ["plain:smote+svm-vote"]),
        ("describe", "g-", ["plain:g-mean"]),
        ("plugin check", "tome", ["plain:tomek"]),
        *((words, "chu", ["file:chu"]) for words in ("pipeline", "inspect", "dea", "predict m", "pipeline --test")),
    ],
)
def test_the_shell_completes_names_and_files(words, typed, offered):
    completions = BashComplete(main, {}, "imbcore", "_IMBCORE_COMPLETE").get_completions(words.split(), typed)
    assert [f"{item.type}:{item.value}" for item in completions] == offered


def test_checking_an_unknown_name_offers_the_nearest_and_the_usual_cause(cli):
    message = cli.error("plugin", "check", "smot")
    assert "Did you mean 'smote'" in message
    assert "entry point" in message
