"""Fingerprints of code, so that an author who edits a method never sees stale numbers."""

import hashlib
import re
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import joblib
import numpy as np

import imbcore
from imbcore.components import kind_of, locate, parse_spec
from imbcore_compare.environment import source_files
from imbcore_compare.references import parts_of

KINDS = ("samplers", "selectors", "encoders", "learners", "metrics")
QUOTED_NAME = re.compile(r"""["'(=]([a-z][\w-]*)[:"')]""")
IMPORTED_PLUGIN = re.compile(r"^\s*(?:from|import) (imbcore_\w+)", re.MULTILINE)
PLAIN = str | bytes | int | float | np.generic | None


class Fingerprints:
    """Both the files and the code that is loaded count, since either may be ahead of the other."""

    def __init__(self) -> None:
        installed = metadata.entry_points()
        entries = (entry for kind in KINDS for entry in installed.select(group=f"imbcore.{kind}"))
        self.providers = {entry.name: entry.module.partition(".")[0] for entry in entries}
        self.texts: dict[str, str] = {}
        self.hashes: dict[str, str] = {}

    def of_spec(self, text: str) -> str:
        """Of the component that a parameter's text names, if it names one."""
        try:
            name = parse_spec(text)[0]
            is_foreign = ".py::" in name or ("." in name and name.partition(".")[0] in sys.modules)
            kind = kind_of(name)
            return self.of_definition(locate(kind or "", name)) if kind or is_foreign else ""
        except imbcore.ImbcoreError:
            return ""

    def of_definition(self, defined: Any) -> str:
        """Of a class or a function, and of all that it refers to, as far as the libraries."""
        return _hashed("\n".join(self._reached(defined, set())))

    def of_package(self, package: str) -> str:
        """Of its own text, and of every plugin that it imports or whose components it names."""
        if package not in self.hashes:
            reached, waiting = set(), [package]
            while waiting:
                if (current := waiting.pop()) not in reached:
                    reached.add(current)
                    text = self._text(current) if current != "imbcore" else ""
                    waiting += [self.providers[name] for name in QUOTED_NAME.findall(text) if name in self.providers]
                    waiting += IMPORTED_PLUGIN.findall(text)
            self.hashes[package] = _hashed("".join(map(self._text, sorted(reached))))
        return self.hashes[package]

    def _reached(self, value: Any, seen: set[int]) -> Iterator[str]:
        if isinstance(value, PLAIN | np.ndarray):
            yield joblib.hash(value) if isinstance(value, np.ndarray) else repr(value)
        elif id(value) not in seen:
            seen.add(id(value))
            is_code = isinstance(value, type | FunctionType | ModuleType)
            owner = value.__name__ if isinstance(value, ModuleType) else (value if is_code else type(value)).__module__
            package = str(owner).partition(".")[0]
            yield f"{getattr(value, '__qualname__', type(value).__name__)} {self.of_package(package)}"
            if isinstance(value, list | tuple | dict) or self._is_followed(package):
                for part in parts_of(value, self._is_followed):
                    yield from self._reached(part, seen)

    def _is_followed(self, module: str) -> bool:
        """The core and libraries count as a whole. They load names on first use, so what they hold keeps changing."""
        package = module.partition(".")[0]
        return package != "imbcore" and not self.is_library(package)

    def is_library(self, package: str) -> bool:
        """An installed library goes by its version. A plugin may be edited under the same one."""
        module = sys.modules.get(package)
        is_installed = "site-packages" in Path(getattr(module, "__file__", None) or "").parts
        if package in sys.stdlib_module_names:
            return True
        return is_installed and hasattr(module, "__version__") and not self.is_plugin(package)

    def is_plugin(self, package: str) -> bool:
        """The core counts as one."""
        return package == "imbcore" or package in self.providers.values()

    @property
    def packages(self) -> set[str]:
        """All that the fingerprints so far depend on."""
        return set(self.texts)

    def _text(self, package: str) -> str:
        if package not in self.texts:
            # A script's text also holds its list of methods, so only its loaded code counts.
            files = [] if package == "__main__" or self.is_library(package) else source_files(package)
            text = "".join(file.read_text("utf-8", "replace") for file in files)
            self.texts[package] = f"{package} {getattr(sys.modules.get(package), '__version__', '')}\n{text}"
        return self.texts[package]


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
