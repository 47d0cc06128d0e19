"""Bundle plugins/* into the imbcore distribution, so that no first-party name is ever resolved from an index."""

import tempfile
import tomllib
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

BUNDLE = "imbcore/_bundled"
STUB = f"""\
# Becomes the plugin of this name that comes with imbcore. It stays the same module, for which other threads wait.
def _become_the_package(namespace):
    import importlib.machinery
    import os
    import sys

    folder = os.path.join(os.path.dirname(__file__), "{BUNDLE}")
    found = importlib.machinery.PathFinder.find_spec(__name__, [folder])
    for name in ("origin", "loader", "submodule_search_locations", "cached"):
        setattr(__spec__, name, getattr(found, name))
    namespace.update(__file__=found.origin, __loader__=found.loader, __cached__=found.cached)
    namespace.update(__package__=__name__, __path__=found.submodule_search_locations)
    del namespace["_become_the_package"]
    found.loader.exec_module(sys.modules[__name__])


_become_the_package(globals())
"""


def plugin_folders(root: str) -> list[Path]:
    return sorted(path.parent for path in Path(root).glob("plugins/*/pyproject.toml"))


class MergeEntryPoints(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        merged: dict[str, dict[str, str]] = {}
        for folder in plugin_folders(self.root):
            project = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))["project"]
            for group, entries in project.get("entry-points", {}).items():
                for name, module in entries.items():
                    if merged.setdefault(group, {}).setdefault(name, module) != module:
                        raise ValueError(f"{module} and {merged[group][name]} both claim the name {name!r}")
        metadata["entry-points"] = merged
        metadata["scripts"] = {"imbcore": "imbcore.__main__:run"}


class BundlePlugins(BuildHookInterface):
    """The plugins lie inside `imbcore`, so that installing or removing one alone touches none of our files.

    A stub module of the plugin's name loads each of them, and gives way to a package of that name. Type checkers follow
    the .pth file instead, which Python itself does not read after `pip install --target`.
    """

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        folders, self.scratch = plugin_folders(self.root), tempfile.TemporaryDirectory()
        if version == "editable":
            paths, included = [str(folder) for folder in folders], build_data["force_include_editable"]
        else:
            paths, included = [BUNDLE], build_data["force_include"]
            for folder in folders:
                for package in folder.glob("imbcore_*/__init__.py"):
                    included[str(package.parent)] = f"{BUNDLE}/{package.parent.name}"
                    stub = Path(self.scratch.name, f"{package.parent.name}.py")
                    stub.write_text(STUB, encoding="utf-8")
                    included[str(stub)] = stub.name
        path_file = Path(self.scratch.name, "imbcore_plugins.pth")
        path_file.write_text("\n".join(paths) + "\n", encoding="utf-8")
        included[str(path_file)] = path_file.name

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
