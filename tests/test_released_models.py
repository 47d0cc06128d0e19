"""Files that released versions saved. `released/make_models.py` says how they were made."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import imbcore

pytestmark = pytest.mark.filterwarnings("ignore::imbcore.Notice", "ignore:Trying to unpickle")
RELEASED = Path(__file__).with_name("released")
with zipfile.ZipFile(RELEASED / "models-0.1.0.zip") as samples:
    EXPECTED = json.loads(samples.read("expected.json"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with zipfile.ZipFile(RELEASED / "models-0.1.0.zip") as samples:
        samples.extractall(folder := tmp_path_factory.mktemp("released"))
    return folder


def text_frame(path):
    return pl.read_csv(path, separator=";", infer_schema=False)


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.startswith("python")])
def test_a_model_from_python_predicts_as_it_did_and_again_in_todays_format(folder, name, tmp_path):
    model, later = imbcore.load(folder / name), text_frame(folder / "later.csv")
    imbcore.save(model, tmp_path / "again")
    for loaded in (model, imbcore.load(tmp_path / "again")):
        assert loaded.predict(later).tolist() == EXPECTED[name]["decisions"]
        np.testing.assert_allclose(loaded.predict_proba(later), EXPECTED[name]["probabilities"], atol=1e-5)
        assert loaded.notes_ == {"owner": "retention"}
        assert len(loaded.get_feature_names_out()) == loaded.n_features_out_
        assert loaded.get_params()["encoder"] is None


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.startswith("cli")])
def test_a_model_from_the_command_line_predicts_as_it_did_by_both_routes(cli, folder, name):
    scored = pl.read_csv(io.StringIO(cli("predict", folder / name, folder / "later.csv").stdout))
    expected = pl.DataFrame(EXPECTED[name])
    assert scored.columns == expected.columns
    assert scored[:, :2].equals(expected[:, :2])
    np.testing.assert_allclose(scored[:, 2:], expected[:, 2:], atol=1e-5)
    in_python = imbcore.load(folder / name).predict_proba(text_frame(folder / "later.csv"))
    np.testing.assert_allclose(in_python, expected[:, 2:], atol=1e-5)


@pytest.mark.parametrize("name", ["objects", "choices", "forest", "foreign"])
def test_a_migrated_model_can_be_fitted_again(folder, name):
    model, rows = imbcore.load(folder / f"python-{name}-two.imb"), text_frame(folder / "train.csv")
    assert model.fit(rows.drop("two", "many"), rows["many"]).classes_.tolist() == ["high", "low", "mid"]


def test_a_blend_of_format_1_predicts_as_it_did():
    """Its notes hold some rows, and what it said of them when it was saved."""
    model = imbcore.load(Path(__file__).with_name("model-format-1.imb"))
    rows = pl.DataFrame(model.notes_["rows"])
    np.testing.assert_allclose(model.predict_proba(rows), model.notes_["probabilities"], atol=1e-5)
    assert model.predict(rows).tolist() == model.notes_["decisions"]
