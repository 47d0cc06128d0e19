"""What only a process of its own shows: imports, pipes, signals, forks, locales and the cache of compiled code."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import polars as pl
import pytest

import imbcore
from imbcore.compute.memory import cgroup_limits

pytestmark = pytest.mark.filterwarnings("ignore::imbcore.Notice")
posix_only = pytest.mark.skipif(os.name != "posix", reason="It needs signals, fork or /dev/full.")
IMBCORE = [sys.executable, "-m", "imbcore"]
QUICK = ["--learner", "tree", "--cv", "2"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*command, **variables):
    ran = subprocess.run(list(map(str, command)), capture_output=True, env=os.environ | variables, timeout=240)
    assert ran.returncode == 0, ran.stderr.decode()
    return ran.stdout.decode()


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("list encoders", "standard"),
        ("describe smote", "k_neighbors=5"),
        ("plugin new mine --kind encoder", "Wrote imbcore-mine"),
        ("plugin check f1", ", 0 failed"),
        ("inspect churn.csv", "No single column gives the target away"),
        ("resample churn.csv --sampler random-over -o more.csv", "after sampling"),
    ],
)
def test_a_command_runs_by_itself(churn_csv, arguments, expected):
    assert expected in run(*IMBCORE, *arguments.split())


def test_predictions_go_out_as_utf_8_under_a_legacy_code_page(churn):
    churn.with_columns(CustomerID="Łódź " + pl.col("CustomerID")).write_csv("data.csv")
    run(*IMBCORE, "pipeline", "data.csv", *QUICK, "--save", "model")
    assert run(*IMBCORE, "predict", "model", "data.csv", PYTHONIOENCODING="cp1252").count("Łódź") == 400


def test_what_a_learner_prints_does_not_spoil_json(churn_csv):
    learner = "sklearn.linear_model.SGDClassifier:verbose=1"
    assert json.loads(run(*IMBCORE, "pipeline", churn_csv, "--learner", learner, "--json"))["data"]["rows"] == 400


@posix_only
@pytest.mark.parametrize("sink", ["closed pipe", "/dev/full"])
def test_files_are_written_whatever_happens_to_standard_output(churn_csv, sink):
    if sink == "closed pipe":
        reader, writer = os.pipe()
        os.close(reader)
    else:
        writer = os.open(sink, os.O_WRONLY)
    command = [*IMBCORE, "pipeline", churn_csv, *QUICK, "--save", "model", "--predictions", "p.csv"]
    ran = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (imbcore.load("model").positive_, pl.read_csv("p.csv").height) == ("Yes", 400)
    assert "Traceback" not in ran.stderr
    assert (ran.returncode, "No space" in ran.stderr) == ((0, False) if sink == "closed pipe" else (1, True))


@posix_only
@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "parquet", "xlsx"])
def test_a_full_disk_gets_one_message(cli, churn_csv, suffix):
    Path(f"full.{suffix}").symlink_to("/dev/full")
    assert "Cannot write full" in cli.error("resample", churn_csv, "--sampler", "random-over", "-o", f"full.{suffix}")


@pytest.mark.skipif(not Path("/proc/self").is_dir(), reason="It needs a folder that even root cannot write to.")
def test_a_read_only_folder_is_found_before_any_work(cli, churn_csv):
    output = cli.error("pipeline", churn_csv, "--save", "/proc/model")
    assert output.startswith("Error: Cannot write /proc/model")


ENDLESS = """
import hashlib, pathlib, imbcore

class Endless(imbcore.Learner):
    def learn(self, data, rng):
        pathlib.Path("started").touch()
        hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)  # One compiled call that takes minutes.

    def scores(self, features):
        return features[:, :2]
"""


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_run_that_is_inside_compiled_code(churn_csv, number):
    Path("endless.py").write_text(ENDLESS)
    command = [*IMBCORE, "pipeline", churn_csv, "--learner", "endless.py::Endless", "--save", "model"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while not Path("started").exists() and process.poll() is None:
                time.sleep(0.05)
            process.send_signal(number)
            assert process.wait(timeout=20) == 128 + number
        finally:
            process.kill()
    assert not [path for path in Path().iterdir() if "model" in path.name]


FORKING = """
import multiprocessing, numpy as np, pandas as pd, polars, imbcore

days = pd.date_range("2020-01-13", periods=5000)
fees = [f"{n % 70},50 €" for n in range(5000)]
X = pd.DataFrame({"day": days.strftime("%d/%m/%Y"), "fee": fees, "plan": ["a", "b"] * 2500})
y = days.day_of_week == 6
with_openmp = "sklearn.ensemble.HistGradientBoostingClassifier:max_iter=5"
model = imbcore.Pipeline(sampler="smote", learner=with_openmp, calibrate=False, random_state=0)
expected = model.fit(X, y).predict_proba(X)
in_polars = polars.from_pandas(X)

def again(task):
    if task == "polars":
        return np.array_equal(model.predict_proba(in_polars), expected)
    if task == "record":
        return np.allclose(model.predict_proba(X.iloc[0].to_dict()), expected[:1])
    return np.array_equal((model.fit(X, y) if task == "fit" else model).predict_proba(X), expected)

with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map_async(again, ["frame", "record", "polars", "fit"]).get(120))
"""


@posix_only
def test_a_forked_child_predicts_and_fits_as_its_parent_did():
    assert run(sys.executable, "-c", FORKING).strip() == "[True, True, True, True]"


def test_compiled_code_follows_a_change_to_what_it_calls_and_survives_a_damaged_cache():
    Path("mine").mkdir()
    Path("mine/__init__.py").write_text(
        "import imbcore\nfrom mine.inner import inner\n@imbcore.kernel()\ndef outer():\n    return inner()"
    )

    def answer(source=None):
        if source:
            Path("mine/inner.py").write_text(f"import imbcore\n@imbcore.kernel()\ndef inner():\n    return {source}")
        return run(sys.executable, "-B", "-c", "import mine; print(mine.outer())", NUMBA_CACHE_DIR="cache").strip()

    assert (answer("1"), answer("22")) == ("1", "22")
    for file in (cached := list(Path("cache").rglob("*.nb?"))):
        file.write_bytes(b"")
    assert (bool(cached), answer()) == (True, "22")


@pytest.mark.parametrize(
    ("membership", "files", "least"),
    [
        ("0::/jobs/mine", {"jobs/mine/memory.max": "max", "jobs/memory.max": "7", "jobs/other/memory.max": "1"}, 7),
        ("0::/hidden/above", {"memory.max": "5"}, 5),
        ("3:cpu:/a\n2:memory:/job", {"memory/job/memory.limit_in_bytes": "3", "memory/memory.limit_in_bytes": "9"}, 3),
    ],
)
def test_the_memory_limit_is_that_of_any_group_that_holds_the_process(tmp_path, membership, files, least):
    for name, text in {"proc/self/cgroup": membership, **{f"sys/fs/cgroup/{it}": files[it] for it in files}}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert min(cgroup_limits(tmp_path)) == least
