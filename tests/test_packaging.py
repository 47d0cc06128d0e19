"""The root distribution bundles the plugins. `.ci/run` installs it from a wheel and from a git URL too."""

import ast
import graphlib
import importlib
import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PLUGINS = sorted(path.parent for path in ROOT.glob("plugins/*/pyproject.toml"))


def settings(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())


def names(requirements):
    return {re.match(r"[\w.-]+", requirement)[0] for requirement in requirements}


@pytest.mark.parametrize("folder", PLUGINS, ids=lambda folder: folder.name)
def test_the_root_has_each_plugins_dependencies(folder):
    needed = names(settings(folder)["project"]["dependencies"])
    assert needed <= names(settings(ROOT)["project"]["dependencies"])
    assert not any(name.startswith("imbcore") for name in needed)


def test_the_import_rules_cover_every_plugin():
    packages = ["imbcore", *(f"imbcore_{folder.name}" for folder in PLUGINS)]
    rules = settings(ROOT)["tool"]["importlinter"]
    assert rules["root_packages"] == packages
    assert sorted(" | ".join(rules["contracts"][1]["layers"]).split(" | ")) == packages


@pytest.mark.parametrize("folder", PLUGINS, ids=lambda folder: folder.name)
def test_a_plugin_has_the_version_of_the_core(folder):
    assert settings(folder)["project"]["version"] == settings(ROOT)["project"]["version"]


def imports_of(file):
    """Each module with the name that is taken from it, wherever in the file that happens."""
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((alias.name, None) for alias in node.names if alias.name.startswith("imbcore"))
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("imbcore"):
            yield from ((node.module, alias.name) for alias in node.names)


def is_public(module, name):
    """A module is public if it is a package at the top, or a public name of a public module."""
    parent, _, last = module.rpartition(".")
    if parent and not is_public(parent, last):
        return False
    listed = getattr(importlib.import_module(module), "__all__", None)
    return name is None or (not name.startswith("_") if listed is None else name in listed)


@pytest.mark.parametrize("folder", PLUGINS, ids=lambda folder: folder.name)
def test_a_plugin_imports_only_public_names_of_what_it_declares(folder):
    own = f"imbcore_{folder.name}"
    imported = {pair for file in (folder / own).rglob("*.py") for pair in imports_of(file)}
    imported = {(module, name) for module, name in imported if module.partition(".")[0] != own}
    declared = settings(folder).get("tool", {}).get("imbcore", {}).get("builds-on", [])
    assert {module.partition(".")[0] for module, _ in imported} - {"imbcore"} == {f"imbcore_{it}" for it in declared}
    assert [pair for pair in imported if not is_public(*pair)] == []


def test_no_module_imports_itself_by_way_of_others():
    packages = [ROOT / "imbcore", *(folder / f"imbcore_{folder.name}" for folder in PLUGINS)]
    files = {
        ".".join(file.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__"): file
        for package in packages
        for file in package.rglob("*.py")
    }
    graph = {
        importer: {f"{module}.{name}" if f"{module}.{name}" in files else module for module, name in imports_of(file)}
        for importer, file in files.items()
    }
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(files)
