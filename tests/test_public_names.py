"""Every public name is in the reference, and the examples there run."""

import doctest
import importlib
import inspect
import pathlib
import re
import runpy

import numpy as np
import pytest

import imbcore
from imbcore.testing.data import blobs

ROOT = pathlib.Path(__file__).parents[1]
REFERENCE = runpy.run_path(ROOT / "docs/tools/reference.py")
MODULES = [module for modules in REFERENCE["PAGES"].values() for module in modules]
PUBLIC = {
    f"{module}.{name}": value
    for module in MODULES
    for name, value in REFERENCE["public_names"](importlib.import_module(module)).items()
}
WITH_EXAMPLES = [
    path
    for path, value in PUBLIC.items()
    if ">>>" in (value.__doc__ or "") and "imbcore" in getattr(value, "__module__", "")
]


@pytest.mark.filterwarnings("ignore::imbcore.Notice")
@pytest.mark.parametrize("path", WITH_EXAMPLES)
def test_an_example_prints_what_it_says(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = blobs(300, 40, width=5)
    given = {"imbcore": imbcore, "np": np, "pathlib": pathlib, "X": X, "y": y, "__name__": __name__}
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(PUBLIC[path]), given, path, None, None)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed == 0


def test_each_function_of_the_package_has_an_example():
    functions = {f"imbcore.{name}" for name in imbcore.__all__ if inspect.isroutine(getattr(imbcore, name))}
    assert functions - {*WITH_EXAMPLES} <= {"imbcore.unregister", "imbcore.notice"}


def test_each_public_function_and_class_says_what_it_is():
    defined = {path: value for path, value in PUBLIC.items() if inspect.isroutine(value) or inspect.isclass(value)}
    assert [path for path, value in defined.items() if not value.__doc__ and "imbcore" in value.__module__] == []


def test_the_manual_shows_each_name_of_the_package():
    manual = " ".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
    assert [name for name in imbcore.__all__ if not re.search(rf"(imbcore\.|`){name}\b", manual)] == []


def test_the_reference_has_every_module_that_lists_public_names():
    stubs = [stub.parent for stub in (*ROOT.glob("imbcore/**/__init__.pyi"), *ROOT.glob("plugins/*/*/__init__.pyi"))]
    assert {
        f"imbcore.{it.name}" if it.parent.name == "imbcore" and it != ROOT / "imbcore" else it.name for it in stubs
    } <= {*MODULES}
    assert "- `sample_weight, groups, times`: A value for each row." in REFERENCE["page"](["imbcore"])
