"""`imbcore dea`, and the way on to `imbcore pipeline`."""

import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from imbcore_dea import dea

COMMAND = ("dea", "farms.csv", "--inputs", "land,feed", "--outputs", "milk")
ADDED = ["efficiency", "efficiency_low", "efficiency_high", "efficiency_frontier_share", "efficiency_class"]


@pytest.fixture
def farms(cli):
    land, feed, milk = np.random.default_rng(0).lognormal(3, 0.3, (3, 80)).round(2)
    table = pl.DataFrame({"kind": ["hill", "plain"] * 40, "land": land, "feed": feed, "milk": milk})
    table.write_csv("farms.csv")
    return table


@pytest.mark.parametrize("output", ["scored.csv", "scored.parquet"])
def test_the_command_writes_what_the_function_returns(cli, farms, output):
    options = "--by kind --draws 4 --returns constant --distribution normal --spread 0.05,FEED=0.2 --interval 0.5"
    shown = cli(*COMMAND, *options.split(), "--cutoffs", "0.5,0.8", "--seed", 3, "-o", output).stdout
    settings = {"returns": "constant", "distribution": "normal", "interval": 0.5, "cutoffs": (0.5, 0.8), "draws": 4}
    spread = {"*": 0.05, "feed": 0.2}
    expected = dea(farms["land", "feed"], farms["milk"], farms["kind"], spread=spread, random_state=3, **settings)
    written = pl.read_csv(output) if output.endswith("csv") else pl.read_parquet(output)
    assert written.columns == [*farms.columns, *ADDED]
    assert written.equals(farms.with_columns(**expected.columns()))
    assert f"inefficient below 0.5 {(expected.score < 0.5).sum()} " in " ".join(shown.split())


def test_cells_stay_as_they_are_and_scores_take_the_decimal_mark(cli):
    lines = ["code;kind;feed, kg;milk", "007;Hill;1,50;2", "008;hill;3,00;2", "009;Hill;6,00;2"]
    Path("farms.csv").write_text("\n".join(lines))
    options = ("--by", "kind", "--spread", "0.2,feed, kg=0,milk=0")
    cli("dea", "farms.csv", "--inputs", "feed, kg", "--outputs", "milk", *options, "-o", "scored.csv")
    written = Path("scored.csv").read_text().splitlines()
    assert [line.rsplit(";", 5)[0] for line in written] == lines
    assert [line.split(";")[4] for line in written[1:]] == ["1,0", "0,5", "0,25"]


def test_the_suggested_command_learns_from_no_score_even_of_an_earlier_run(cli, farms):
    cli(*COMMAND, "--draws", 3, "-o", "first run.csv")
    told = cli("dea", "first run.csv", *COMMAND[2:], "--draws", 3, "-o", "second run.csv").stderr
    suggested = shlex.split(next(line for line in told.splitlines() if "imbcore pipeline" in line))
    assert "input_efficiency_class" in pl.read_csv("second run.csv")
    data = cli.json(*suggested[1:-1], "sklearn.naive_bayes.GaussianNB", "--cv", 2)["data"]
    assert (data["target"], data["features"]) == ("efficiency_class", farms.width)


@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        ("hill,2,-3,4", (), "Column 'feed' has the negative value -3 in row 2 at line 3 of farms.csv"),
        ("hill,,3,4", (), "Column 'land' has no value in row 2 at line 3"),
        ("hill,2,3,lots", (), "Column 'milk' holds numbers, but line 3"),
        (",2,3,4", ("--by", "kind"), "Column 'kind' has no value in row 2"),
        ("hill,2,3,4", ("--inputs", "milk"), "Column 'milk' is named twice"),
        ("hill,2,3,4", ("--inputs", "fead"), "Did you mean 'feed'"),
        ("hill,2,3,4", ("--spread", "kind=0.1"), "is no input or output"),
        ("hill,2,3,4", ("--spread", "10%"), "'10%' is not a number"),
        ("hill,2,3,4", ("--cutoffs", "0.5"), "two rising scores"),
        ("hill,2,3,4", ("-o", "farms.csv"), "never overwritten"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(cli, row, options, message):
    Path("farms.csv").write_text(f"kind,land,feed,milk\nhill,1,1,1\n{row}\n")
    assert message in cli.error(*COMMAND, "-o", "scored.csv", *options)
    assert not Path("scored.csv").exists()


def test_as_a_process_it_writes_its_file_when_the_reader_has_left(farms):
    command = [sys.executable, "-m", "imbcore", *COMMAND, "--draws", "2", "-o", "scored.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.close()
        assert "Traceback" not in process.stderr.read()
    assert pl.read_csv("scored.csv").shape == (farms.height, farms.width + len(ADDED))


def test_the_output_is_checked_before_the_data_is_read(cli):
    assert "There is no folder absent" in cli.error(*COMMAND, "-o", "absent/scored.csv")


def test_loading_the_command_imports_nothing_heavy():
    code = "import sys, imbcore_dea.command; print({'highspy', 'numpy', 'polars'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_pipeline_that_is_told_only_the_target_leaves_the_scores_out(cli, farms):
    cli(*COMMAND, "--draws", 3, "-o", "scored.csv")
    learner = ("--learner", "sklearn.naive_bayes.GaussianNB", "--cv", 2)
    assert (
        cli.json("pipeline", "scored.csv", "--target", "efficiency_class", *learner)["data"]["features"] == farms.width
    )
