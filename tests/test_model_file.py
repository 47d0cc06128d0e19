import json
import re
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path
from typing import ClassVar, NamedTuple

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import RidgeClassifier

import imbcore
from imbcore.storage.packing import Packer, Unpacker
from imbcore.testing.data import blobs, mixed_pandas_frame
from imbcore_learners import Logistic

pytestmark = pytest.mark.filterwarnings("ignore::imbcore.Notice")
CLASSIFIER = """
from sklearn.linear_model import LogisticRegression
class Mine(LogisticRegression):
    pass
"""


class Shifted(Logistic):
    def __init__(self, shift=0.0, **params):
        super().__init__(**params)
        self.shift = shift

    def scores(self, features):
        return super().scores(features) + np.array([0, self.shift])


@pytest.fixture
def saved(tmp_path):
    imbcore.save(imbcore.Pipeline(learner="logistic").fit(*blobs(40, 20)), tmp_path / "model")
    return tmp_path / "model"


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, change(name, content))


@pytest.mark.parametrize("learner", ["svm-vote", RidgeClassifier()])
def test_a_loaded_model_predicts_exactly_as_the_fitted_one(tmp_path, learner):
    X, y = mixed_pandas_frame()
    X["text"] = [f"{value:.2f}".replace(".", ",") for value in X["single"]]
    stages = ["borderline", imbcore.sampler("smote", k_neighbors=3)]
    model = imbcore.Pipeline(sampler=stages, learner=learner, optimise="mcc").fit(X, np.array(["no", "yes"])[y])
    imbcore.save(model, tmp_path / "model", notes={"owner": "retention"})
    loaded = imbcore.load(tmp_path / "model")
    for ours, theirs in zip(model.predictions(X), loaded.predictions(X), strict=True):
        np.testing.assert_array_equal(ours, theirs)
    assert (loaded.threshold_, loaded.notes_) == (model.threshold_, {"owner": "retention"})


def test_the_manifest_holds_the_format_the_schema_and_versions(saved):
    manifest = json.loads(zipfile.Path(saved, "manifest.json").read_text())
    assert (manifest["format"], manifest["columns"]) == (2, dict.fromkeys("012", "float"))
    assert manifest["versions"]["numpy"] == np.__version__
    assert manifest["plugins"] == dict.fromkeys(
        ["imbcore_encoders", "imbcore_learners", "imbcore_tables"], version("imbcore")
    )


def test_a_class_from_a_file_needs_trust_and_is_not_run_before(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own.py").write_text(CLASSIFIER)
    X, y = blobs(40, 20)
    imbcore.save(model := imbcore.Pipeline(learner="own.py::Mine").fit(X, y), "model")
    del sys.modules["imbcore_file_own"]
    Path("own.py").write_text(CLASSIFIER + "open('ran', 'w').close()")
    with pytest.raises(imbcore.ImbcoreError, match=r"imbcore_file_own\.Mine.*--trust"):
        imbcore.load("model")
    assert not Path("ran").exists()
    assert (imbcore.load("model", trust=["own.py::Mine"]).predict(X) == model.predict(X)).all()


def test_nothing_is_imported_because_the_file_names_it(saved):
    model = imbcore.load(saved)
    model.sampler = "smote:selector=(this.Selector)"
    imbcore.save(model, saved)
    rewrite(
        saved,
        lambda name, content: content.replace(b'"logistic"', b'"logistic", "this"') if "manifest" in name else content,
    )
    with pytest.raises(imbcore.ImbcoreError, match=r"this\.Selector"):
        imbcore.load(saved)
    assert "this" not in sys.modules


@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda data: b"", lambda data: data[:900] + b"xx" + data[902:]]
)
def test_a_damaged_file_is_refused(saved, damage):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(imbcore.ImbcoreError, match="damaged"):
        imbcore.load(saved)


def test_a_later_format_is_refused(saved):
    rewrite(
        saved, lambda name, content: content.replace(b'"format": 2', b'"format": 99') if "json" in name else content
    )
    with pytest.raises(imbcore.ImbcoreError, match="Upgrade imbcore"):
        imbcore.load(saved)


def test_what_could_not_be_loaded_is_not_saved(tmp_path):
    sampler = imbcore.sampler("smote", sampling_strategy=lambda y: {1: 30})
    with pytest.raises(imbcore.ImbcoreError, match="cannot be stored"):
        imbcore.save(imbcore.Pipeline(sampler=sampler, learner="logistic").fit(*blobs(40, 20)), tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_a_file_names_no_module_of_ours(tmp_path):
    X, y = mixed_pandas_frame()
    members = ["svm-vote", "forest:n_estimators=2", BaggingClassifier(imbcore.learner("tree"), 2)]
    model = imbcore.Pipeline(learner=imbcore.learner("vote", learner=members[2], n_estimators=2)).fit(X, y)
    model.extra_ = [imbcore.Pipeline(learner=spec, calibrate=False).fit(X, y) for spec in members[:2]]
    imbcore.save(model, tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model") as archive:
        contents = [archive.read(name) for name in archive.namelist() if name != "manifest.json"]
    assert re.findall(rb"imbcore[._][\w.]+", b" ".join(contents)) == []


def offer(*classes):
    class Plugin:
        @imbcore.hookimpl
        def imbcore_learners(self):
            return classes

    imbcore.register(Plugin)
    return Plugin


@pytest.fixture
def first_version(tmp_path):
    """A file by the first version of a stranger's learner."""

    class Line(NamedTuple):
        slope: float

    @imbcore.component("stranger")
    class First(imbcore.Learner):
        stored_records: ClassVar = {"line": Line}

        def learn(self, data, rng):
            self.line_ = Line(2.0)

        def scores(self, features):
            return imbcore.from_margin(features[:, 0] * self.line_.slope)

    plugin = offer(First)
    imbcore.save(imbcore.Pipeline(learner="stranger", scale=False, calibrate=False).fit(*blobs(9, 9)), tmp_path / "m")
    yield tmp_path / "m"
    imbcore.unregister(plugin)


def test_a_component_may_be_renamed_gain_parameters_and_upgrade_its_state(first_version):
    @attrs.frozen
    class Ramp:
        slope: float
        floor: float = -np.inf

    @imbcore.component("stranger")
    class Second(imbcore.Learner):
        stored_records: ClassVar = {"line": Ramp}
        state_version = 2
        shift: float = imbcore.param(1.0, imbcore.constraints.real(), "New.")

        @classmethod
        def upgrade_state(cls, state, version):
            return state | {"ramps_": [state.pop("line_")]}

        def learn(self, data, rng):
            self.ramps_ = [Ramp(2.0)]

        def scores(self, features):
            return imbcore.from_margin(
                np.maximum(features[:, 0] * self.ramps_[0].slope, self.ramps_[0].floor) + self.shift
            )

    offer(Second)
    model = imbcore.load(first_version)
    assert model.decision_function([[3.0, 0, 0]]) in ([7], [-7])
    imbcore.save(model, first_version)
    Second.state_version = 1
    with pytest.raises(imbcore.ImbcoreError, match="later version of stranger"):
        imbcore.load(first_version)


def test_a_missing_plugin_is_named(first_version):
    imbcore.unregister(offer())
    with pytest.raises(imbcore.ImbcoreError, match=r"needs 'stranger'\. Install the plugin"):
        imbcore.load(first_version)


def test_a_subclass_keeps_its_own_arguments_and_is_saved_as_itself(tmp_path):
    X, y = blobs(40, 20)
    model = imbcore.Pipeline(learner=Shifted(shift=100.0), calibrate=False).fit(X, y)
    assert (model.learner_.shift, model.learner_.name, model.predict(X).all()) == (100, "", True)
    imbcore.save(model, tmp_path / "model")
    assert imbcore.load(tmp_path / "model", trust=[f"{__name__}.Shifted"]).predict(X).all()


def test_true_and_false_stay_apart_as_keys(tmp_path):
    X, y = blobs(40, 20)
    weights = {True: 5, False: 1}
    model = imbcore.Pipeline(learner=RidgeClassifier(class_weight=weights), costs=weights).fit(X, y == 1)
    imbcore.save(model, tmp_path / "model")
    loaded = imbcore.load(tmp_path / "model")
    assert loaded.costs == loaded.learner.class_weight == weights


PLAIN = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
ARRAYS = hnp.arrays(hnp.scalar_dtypes(), hnp.array_shapes(min_dims=0, min_side=0, max_side=3))


@given(
    st.recursive(PLAIN | ARRAYS, lambda it: st.lists(it) | st.tuples(it, it) | st.dictionaries(PLAIN, it), max_leaves=8)
)
def test_any_state_comes_back_as_it_was(state):
    packer = Packer()
    tree = json.loads(json.dumps(packer.pack(state), allow_nan=False))
    assert repr(Unpacker(packer.members.get).unpack(tree)) == repr(state)
