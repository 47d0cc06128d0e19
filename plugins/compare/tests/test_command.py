"""What `imbcore compare` writes, and the command that it suggests."""

import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import imbcore
import imbcore_commands
from imbcore.testing.data import blobs
from imbcore_compare import Data, compare, runner

pytestmark = pytest.mark.filterwarnings("ignore::imbcore.Notice")
QUICK = ("--method", "logistic", "--no-baselines", "--cv", "2", "--repeats", "1")


def test_as_a_process_it_writes_its_files_when_the_reader_has_left(cli, churn_csv):
    command = [sys.executable, "-m", "imbcore", "compare", churn_csv, *QUICK, "--table", "t.csv", "--results", "kept"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline().startswith("churn.csv: 400 rows")
        process.stdout.close()
        assert "Traceback" not in process.stderr.read()
    assert pl.read_csv("t.csv")["method"].to_list() == ["logistic"]
    assert len(list(Path("kept").iterdir())) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--table", "absent/t.md"), "There is no folder absent"),
        (("--table", "t.doc"), "not t.doc"),
        (("--report", "absent/page.html"), "There is no folder absent"),
        (("--results", "churn.csv"), "is a file"),
        (("--results", "churn.csv/kept"), "Cannot keep results"),
        (("--results", "t.md", "--table", "t.md"), "is a folder"),
    ],
)
def test_outputs_are_checked_before_any_work(cli, churn_csv, monkeypatch, options, message):
    monkeypatch.delattr(runner, "compare")
    assert message in cli.error("compare", churn_csv, *QUICK, *options)


@pytest.fixture
def days(cli):
    X, y = blobs(300, 60, gap=2)
    table = pl.DataFrame(X, schema=["a", "b", "c"]).with_columns(day=np.arange(360) // 6, label=y)
    table.write_csv("days.csv")
    return table


def test_under_time_the_suggested_command_trains_the_method_that_was_compared(cli, days):
    methods = ["--method", "smote+logistic:C=[0.01,1]", "--method", "sklearn.dummy.DummyClassifier", "--no-baselines"]
    command = ["compare", "days.csv", "--target", "label", "--time", "day", "--seed", 3, *methods]
    found = cli.json(*command)
    assert found["periods"] == {"days.csv": 5}
    assert "over 5 periods" in found["verdict"]
    assert "tested on 5 periods" in cli(*command).stdout
    trained = cli.json(*shlex.split(found["verdict"].partition("train it with: imbcore ")[2]))
    score = found["results"][0]["metrics"]["f1"]
    assert trained["metrics"]["f1"]["folds"] == score["folds"]
    assert imbcore.load("model.imb").method == "smote + logistic:C=[0.01,1]"
    plain_half_width = 2.776 * score["std"] / np.sqrt(5)  # Student's t, as if the periods were independent.
    assert score["interval"][0] < score["mean"] - plain_half_width


def test_under_time_the_report_has_the_numbers_of_the_table(cli, days, monkeypatch):
    runs = []
    writer = imbcore_commands.Report("html", lambda run, path: runs.append(run))
    monkeypatch.setattr(imbcore_commands, "report_for", lambda path: writer)
    options = ["--method", "logistic", "--no-baselines", "--metric", "brier", "--report", "page.html"]
    found = cli.json("compare", "days.csv", "--target", "label", "--time", "day", *options)
    leader = runs[0].tested[0].evaluation
    assert leader.folds[-1].model is not None
    assert leader["brier"].folds == found["results"][0]["metrics"]["brier"]["folds"]


def test_from_python_the_suggested_command_asks_for_what_the_rows_had():
    X, y = blobs(150, 50, gap=3)
    result = compare(Data(X, y, times=np.arange(200), positive=0), ["logistic"], baselines=False, cv=2)
    assert "imbcore pipeline DATA --time COLUMN --positive 0 --learner logistic" in result.verdict()
