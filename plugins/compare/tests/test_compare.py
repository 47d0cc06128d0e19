import importlib
import json
import shlex
import shutil
import sys
from pathlib import Path

import attrs
import numpy as np
import polars as pl
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import imbcore
from imbcore.testing.data import blobs
from imbcore_compare import compare
from imbcore_compare.methods import parse_method
from imbcore_compare.store import Store

pytestmark = pytest.mark.filterwarnings("ignore::imbcore.Notice")
QUICK = ("--cv", 3, "--repeats", 1)
SAMPLER = """
import imbcore

@imbcore.component()
class Mine(imbcore.OverSampler):
    def grow(self, data, pool, rng):
        open("draws", "a").write("x")
        return imbcore.Plan.copy(pool.rows[pool.seeds(rng)])
"""


def test_a_method_is_specs_joined_by_plus():
    method = parse_method("borderline + smote:k_neighbors=3+svm:C=[1,1e+2],gamma=1e+0")
    assert method.command == "--selector borderline --sampler smote:k_neighbors=3 --learner 'svm:C=[1,1e2],gamma=1e0'"
    with pytest.raises(imbcore.ImbcoreError, match="must end in a learner"):
        parse_method("smote")


def test_every_cell_equals_an_evaluation_of_its_own():
    X, y = blobs(150, 30)
    result = compare((X, y), ["smote+logistic", "smote+svm-vote", "smote+tree"], cv=3)
    assert [method.name for method in result.methods[3:]] == [
        "logistic",
        "class-weight:learner=logistic",
        "logistic (tuned threshold)",
    ]
    for method in result.methods:
        alone = imbcore.evaluate(method.model, X, y, cv=3, repeats=2, metrics="f1")
        assert result.evaluation("data", method.name)["f1"].folds == alone["f1"].folds


def test_a_real_lead_is_told_from_none():
    guess = DummyClassifier(strategy="stratified")
    real = compare(blobs(300, 60, gap=3), {"learns": "logistic", "guesses": guess}, baselines=False)
    assert real.verdict().startswith("learns wins")
    level = compare(blobs(300, 60, gap=3), ["logistic", "logistic:C=1.1"], baselines=False)
    assert level.verdict().startswith("No winner: logistic")


@pytest.mark.parametrize("seed", range(3))
def test_noise_has_no_winner(seed):
    result = compare(blobs(300, 60, gap=0, seed=seed), ["smote+logistic:C=[0.1,1]", "random-under+knn"], cv=3)
    assert result.verdict().startswith("No winner")


def test_many_data_sets_are_ranked_and_too_few_are_called_so():
    sets = {f"set {seed}": blobs(100, 25, gap=3, seed=seed) for seed in range(8)}
    methods = {"learns": "naive-bayes", "guesses": DummyClassifier(strategy="stratified"), "idles": DummyClassifier()}
    settings = {"cv": 3, "repeats": 1, "baselines": False}
    result = compare(sets, methods, **settings)
    assert (result.ranks["learns"], len(result.pairs)) == (1, 3)
    assert result.verdict().startswith("learns wins (mean rank 1.00")
    assert len(compare(sets, methods, control="idles", **settings).pairs) == 2
    assert "from 3 data sets" in compare(dict(list(sets.items())[:3]), methods, **settings).verdict()


def test_the_winners_command_trains_it(cli, churn_csv):
    output = cli("compare", "churn.csv", "--method", "smote+logistic", "--drop", "Plan", "--dates", "day-first").stdout
    command = shlex.split(output.splitlines()[-1].partition("train it with: imbcore ")[2])
    assert "3 features" in cli(*command).stdout
    assert Path("model.imb").exists()


def test_a_failing_method_ranks_last_and_stops_nothing(cli, churn_csv):
    failing = "sklearn.naive_bayes.MultinomialNB"
    found = cli.json("compare", churn_csv, "--method", "logistic", "--method", failing, *QUICK)
    assert list(found["ranks"])[-1] == failing
    assert "Negative values" in found["results"][1]["error"]
    assert set(found["results"][0]) >= {"data", "method", "metrics"}


def test_finished_cells_are_reused_until_something_changes(cli, churn, churn_csv):
    Path("mine.py").write_text(SAMPLER)
    base = ["compare", churn_csv, "--no-baselines", "--results", "kept", *QUICK]
    base += ["--method", "mine.py::Mine+logistic", "--method", "mine.py::Mine+tree", "--method", "naive-bayes"]
    first, again = cli.json(*base), cli.json(*base)
    assert Path("draws").read_text() == "xxx"
    assert (first["cells"]["reused"], again["cells"]["reused"], again["results"]) == (0, 9, first["results"])
    assert "Reused 9 of 12 cells" in cli(*base, "--method", "knn").stdout
    for cell in sorted(Path("kept").iterdir()):
        cell.write_bytes(cell.read_bytes()[:-50] if b"naive-bayes" in cell.read_bytes() else cell.read_bytes())
    assert cli.json(*base)["cells"]["reused"] == 6
    Path("mine.py").write_text(SAMPLER + "# edited\n")
    assert cli.json(*base)["cells"]["reused"] == 3
    for change in (["--seed", 1], ["--drop", "Plan"], ["--positive", "No"], ["--metric", "mcc"]):
        assert cli.json(*base, *change)["cells"]["reused"] == 0
    churn.with_columns(churn["Tenure"].scatter(0, 99)).write_csv(churn_csv)
    assert cli.json(*base)["cells"]["reused"] == 0


def test_an_interrupted_run_resumes(tmp_path):
    def interrupt(total):
        if len(list(tmp_path.iterdir())) == 3:
            raise KeyboardInterrupt

    settings = {"data": blobs(60, 20), "methods": ["naive-bayes"], "baselines": False, "results": tmp_path, "n_jobs": 1}
    with pytest.raises(KeyboardInterrupt):
        compare(**settings, progress=interrupt)
    assert compare(**settings).reused == 3


def test_a_folder_of_release_0_1_0_opens_whole(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("results-format-1"), tmp_path / "kept")
    cells = sorted(folder.iterdir())
    assert len(cells) == 3
    for cell in cells:
        with np.load(cell) as archive:
            arrays = dict(archive)
        facts = json.loads(arrays.pop("facts").tobytes())
        fold = Store(folder).read(cell.stem, np.array(facts["classes"]), facts["fold"])
        opened = attrs.asdict(fold, recurse=False) | attrs.asdict(fold.outcome, recurse=False)
        opened |= {f"diagnostics/{name}": values for name, values in fold.diagnostics.items()}
        for name, values in arrays.items():
            np.testing.assert_array_equal(opened[name], values, strict=True)
        for name in ("positive", "metrics", "threshold", "importances", "choices", "seconds"):
            assert opened[name] == facts[name]
        assert {name: imbcore.metric(name).of(fold.outcome) for name in fold.metrics} == pytest.approx(fold.metrics)


def test_the_users_own_folds(cli, churn):
    churn.with_columns(part=pl.int_range(400) % 4).write_csv("data.csv")
    found = cli.json("compare", "data.csv", "--method", "logistic", "--folds", "part", "--no-baselines")
    folds = [(np.arange(400) % 4 != part, np.arange(400) % 4 == part) for part in range(4)]
    alone = imbcore.evaluate(imbcore.Pipeline(learner="logistic"), churn.drop("Churn"), churn["Churn"], folds)
    assert found["results"][0]["metrics"]["f1"]["folds"] == alone["f1"].folds


@pytest.mark.parametrize(
    ("table", "text"),
    [("t.csv", "'=a_1&|.csv,logistic,0."), ("t.md", r"| =a\_1\&\|.csv | 0."), ("t.tex", r"=a\_1\&\textbar{}.csv & 0.")],
)
def test_tables_keep_names_as_text(cli, churn_csv, table, text):
    shutil.copy(churn_csv, "=a_1&|.csv")
    cli("compare", churn_csv, "=a_1&|.csv", "--method", "logistic", *QUICK, "--table", table)
    assert text in Path(table).read_text()


def test_a_helper_module_and_a_file_of_the_same_name_count(cli, churn_csv, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    for folder in "ab":
        Path(folder).mkdir()
        Path(folder, "mine.py").write_text("import my_helper\n" + SAMPLER.replace('"x"', "my_helper.mark()"))
    Path("my_helper.py").write_text("def mark():\n    return 'x'\n")
    base = ["compare", churn_csv, "--no-baselines", "--results", "kept", *QUICK]
    base += ["--method", "a/mine.py::Mine+logistic", "--method", "b/mine.py::Mine+logistic"]
    cli(*base)
    Path("a/mine.py").write_text(Path("a/mine.py").read_text() + "# edited\n")
    assert cli.json(*base)["cells"]["reused"] == 3
    Path("my_helper.py").write_text("def mark():\n    return 'yy'\n")
    assert cli.json(*base)["cells"]["reused"] == 0
    importlib.reload(sys.modules["my_helper"])
    assert [cli.json(*base)["cells"]["reused"] for _ in range(2)] == [0, 6]
    del sys.modules["my_helper"]


def test_closures_and_a_notebooks_globals_count(tmp_path):
    notebook = {"__name__": "__main__"}
    exec("def width(): return 1\ndef first(k): return lambda rows: rows[:, : k * width()]", notebook)

    def reused(k):
        model = make_pipeline(FunctionTransformer(notebook["first"](k)), GaussianNB())
        return compare(blobs(60, 20), {"mine": model}, baselines=False, results=tmp_path).reused

    assert [reused(1), reused(2), reused(1)] == [0, 0, 10]
    exec("def width(): return 3", notebook)
    assert reused(1) == 0


def test_thresholds_are_tuned_alike_and_never_for_a_one_sided_metric():
    def commands(metric):
        methods = ["auto:members=naive-bayes", "logistic:C=[1,2]"]
        return [
            m.command for m in compare(blobs(80, 20), methods, metrics=metric, cv=2, repeats=1, random_state=3).methods
        ]

    by_mcc, by_recall = commands("mcc"), commands("recall")
    assert by_mcc[0].endswith("--optimise mcc --seed 3")
    assert by_mcc[1].endswith("--metric mcc --seed 3")
    assert "--optimise f1" in by_recall[-1]


@pytest.mark.parametrize(("name", "mine"), [("boosting", DummyClassifier()), ("logistic", "smote+logistic")])
def test_a_baseline_never_replaces_a_method_of_the_same_name(name, mine):
    settings = {"data": blobs(80, 20), "methods": {name: mine}, "cv": 2, "repeats": 1}
    result, alone = compare(**settings), compare(**settings, baselines=False)
    assert [(method.name, method.is_baseline) for method in result.methods[:2]] == [
        (name, False),
        (f"{name} (baseline)", True),
    ]
    assert result.evaluation("data", name)["f1"].folds == alone.evaluation("data", name)["f1"].folds


def test_a_baseline_that_was_asked_for_runs_once():
    result = compare(blobs(80, 20), ["logistic"], cv=2, repeats=1)
    assert [method.is_baseline for method in result.methods] == [True] * 3


def test_one_method_on_many_data_sets_is_tabled_by_data_set(cli, churn_csv):
    shutil.copy(churn_csv, "other.csv")
    arguments = [churn_csv, "other.csv", "--method", "logistic", "--no-baselines", *QUICK, "--table", "t.md"]
    assert "t-test" not in cli("compare", *arguments).stdout
    assert "| other.csv | 0." in Path("t.md").read_text()


def test_a_name_that_the_core_loads_on_first_use_changes_no_key(tmp_path, monkeypatch):
    def rates(rows):
        return imbcore.share(rows, np.ones(rows.shape))

    monkeypatch.delitem(vars(imbcore), "share", raising=False)
    methods = {"mine": make_pipeline(FunctionTransformer(rates), GaussianNB())}
    assert [compare(blobs(60, 20), methods, baselines=False, results=tmp_path).reused for _ in range(2)] == [0, 10]
