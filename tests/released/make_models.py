"""Write models-0.1.0.zip: what release 0.1.0 saved, and what it then predicted. Run it with that release installed."""

import json
import sys
import tempfile
import warnings
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
from click.testing import CliRunner
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import RidgeClassifier

import imbcore
from imbcore.cli import main
from imbcore.components.specs import spelled

TARGETS = ("two", "many")
SMALL_BLEND = "members=('logistic','oblivious-boosting:n_estimators=9,depth=3','boosting:max_iter=3','svm'),cv=2"


def table(n_rows, seed):
    """Every kind of column, as text in a European spelling, with -999 for a missing age."""
    rng = np.random.default_rng(seed)
    grade = rng.choice(3, n_rows, p=[0.6, 0.25, 0.15])
    days = np.datetime64("2020-01-01") + rng.integers(0, 700, n_rows) + 100 * grade
    plans = ["Monthly", "Yearly", "NA"] if seed == 0 else ["monthly", "Yearly", "Weekly"]
    return pl.DataFrame(
        {
            "CustomerID": [f"C-{seed}{row:03}" for row in range(n_rows)],
            "Age": np.where(rng.random(n_rows) < 0.1, -999, rng.integers(18, 60, n_rows) + 9 * grade).astype(str),
            "Charges": [f"{value:.2f} €".replace(".", ",") for value in rng.normal(50 + 12 * grade, 10)],
            "Usage": [f"{value}%" for value in rng.integers(5, 100, n_rows)],
            "Plan": np.where(grade == 2, plans[0], rng.choice(plans, n_rows)),
            "Joined": [day.strftime("%d.%m.%Y") for day in days.tolist()],
            "Member": rng.choice(["0", "1"], n_rows),
            "two": np.where(grade > 0, "Yes", "No"),
            "many": np.array(["low", "mid", "high"])[grade],
        }
    )


def run(*args):
    result = CliRunner().invoke(main, list(map(str, args)))
    assert result.exit_code == 0, result.output


def learner_specs():
    for name in imbcore.names("learner"):
        quick = ",".join(f"{key}={spelled(value)}" for key, value in imbcore.learner(name).check_params.items())
        yield name, f"auto:{SMALL_BLEND}" if name == "auto" else f"{name}:{quick}".rstrip(":")


def python_models():
    for name, spec in learner_specs():
        yield name, imbcore.Pipeline(learner=spec, inner_cv=2)
    stages = ["borderline", imbcore.sampler("smote", k_neighbors=3), imbcore.sampler("enn")]
    tuned = imbcore.metric("f-beta", beta=2)
    yield "objects", imbcore.Pipeline(sampler=stages, learner=imbcore.learner("svm"), optimise=tuned)
    yield "choices", imbcore.Pipeline(learner=imbcore.learner("logistic:C=[0.1,1]"), scale=False)
    yield "clus", imbcore.Pipeline(sampler="clus", learner="svm:kernel=linear")
    yield "foreign", imbcore.Pipeline(sampler="smote", learner=RidgeClassifier())
    yield "ours-in-foreign", imbcore.Pipeline(learner=BaggingClassifier(imbcore.learner("tree"), 2))


def make(folder):
    train, later, expected = table(90, seed=0), table(20, seed=1), {}
    train.write_csv(folder / "train.csv", separator=";")
    later.write_csv(folder / "later.csv", separator=";")
    for target in TARGETS:
        [other] = set(TARGETS) - {target}
        for name, spec in learner_specs():
            path = folder / f"cli-{name}-{target}.imb"
            roles = "--target", target, "--drop", other, "--missing", "-999"
            run("pipeline", folder / "train.csv", *roles, "--learner", spec, "--cv", 2, "--save", path)
            run("predict", path, folder / "later.csv", "--output", folder / "scored.out.csv")
            expected[path.name] = pl.read_csv(folder / "scored.out.csv").to_dict(as_series=False)
        for name, model in python_models():
            path = folder / f"python-{name}-{target}.imb"
            model.set_params(random_state=0).fit(train.drop(TARGETS), train[target])
            imbcore.save(model, path, notes={"owner": "retention"})
            expected[path.name] = {
                "decisions": model.predict(later).tolist(),
                "probabilities": model.predict_proba(later).tolist(),
            }
    (folder / "scored.out.csv").unlink()
    (folder / "expected.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(sys.argv[1], "w", zipfile.ZIP_LZMA) as archive:
        make(Path(scratch))
        for file in sorted(Path(scratch).iterdir()):
            archive.write(file, file.name)
