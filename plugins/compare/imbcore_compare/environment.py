"""Which code a process runs, and how that differs from another's.

This module reaches a Dask worker by value, since the worker may have another imbcore or none. So it imports no part of
imbcore before the worker's code is known to be the client's.
"""

import contextlib
import hashlib
import importlib
import importlib.util
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import TypedDict

import psutil

IMPORT_NAMES = {"scikit-learn": "sklearn"}
CLOCK_SLACK = 1.0
"""The start of a process is known to a second."""


class Environment(TypedDict):
    libraries: dict[str, str | None]
    """The version of each."""
    packages: dict[str, str | None]
    """A hash of the source of each."""
    optional: list[str]
    """The user's own modules. A worker may lack them, as a function that is defined in another travels by value."""


def describe(libraries: Iterable[str], required: Iterable[str], optional: Iterable[str]) -> Environment:
    """The code of this process."""
    optional = sorted(optional)
    packages = {package: _source_hash(package) for package in sorted({*required, *optional})}
    _hashes_at_import().update(packages)  # A worker in this very process has nothing to restart for.
    return Environment(libraries={name: _version(name) for name in libraries}, packages=packages, optional=optional)


def differences(expected: Environment) -> list[str]:
    """How this process differs from the one that was described, in phrases that name each library and package."""
    versions, absent, edited, stale = [], [], [], []
    for name, wanted in expected["libraries"].items():
        version = _version(name)
        if version is None:
            absent.append(name)
        elif version != wanted:
            versions.append(f"{name} is {version} and not {wanted}")
    for package, wanted in expected["packages"].items():
        present = _source_hash(package)
        is_stale = _is_stale(package, present)
        if present is None:
            if wanted is not None and package not in expected["optional"]:
                absent.append(package)
        elif present != wanted:
            edited.append(package)
        elif is_stale:
            stale.append(package)
    kinds = {"it has other source code for": edited, "it lacks": absent, "it loaded an earlier state of": stale}
    return versions + [f"{phrase} {', '.join(names)}" for phrase, names in kinds.items() if names]


def run_if_equal(expected: Environment, data: bytes, task: bytes) -> tuple[str, list[str], bytes]:
    """The worker's address, its differences and, if it has none, the result. A worker may join at any time."""
    import distributed

    worker = distributed.get_worker()
    if found := differences(expected):
        return worker.address, found, b""
    remote = importlib.import_module("imbcore_compare.remote")
    return worker.address, [], remote.run_remotely(data, task, Path(worker.local_directory))


def source_files(package: str) -> list[Path]:
    """The source of a package or of a lone module, without the plugins that are bundled inside it."""
    path = Path()
    if package in sys.modules:
        path = Path(getattr(sys.modules[package], "__file__", None) or "")
    elif package.isidentifier() and (spec := importlib.util.find_spec(package)):
        path = Path(spec.origin or "")
    bundled = path.parent / "imbcore" / "_bundled" / package / "__init__.py"
    if path.name == f"{package}.py" and bundled.is_file():  # What was found is the stub that loads a bundled plugin.
        path = bundled
    if path.name != "__init__.py":
        return [path] if path.suffix == ".py" and path.is_file() else []
    files = [file for file in path.parent.rglob("*.py") if "_bundled" not in file.relative_to(path.parent).parts]
    return sorted(files, key=lambda file: file.parts)


def _version(library: str) -> str | None:
    """As loaded and as installed, which differ after an upgrade under a running process."""
    try:
        module = importlib.import_module(IMPORT_NAMES.get(library, library))
    except ImportError:
        return None
    versions = [str(getattr(module, "__version__", "unknown"))]
    with contextlib.suppress(metadata.PackageNotFoundError):
        versions.append(metadata.version(library))
    return "/".join(dict.fromkeys(versions))


def _source_hash(package: str) -> str | None:
    texts = [file.read_text("utf-8", "replace") for file in source_files(package)]
    return hashlib.sha256("\0".join(texts).encode()).hexdigest() if texts else None


def _is_stale(package: str, present: str | None) -> bool:
    """Whether the code in memory may be older than the files, whose hash is `present`."""
    hashes = _hashes_at_import()
    if package not in sys.modules:
        hashes[package] = present
    elif package not in hashes:
        started = psutil.Process().create_time() + CLOCK_SLACK
        is_unchanged = all(file.stat().st_mtime <= started for file in source_files(package))
        hashes[package] = present if is_unchanged else None
    return hashes[package] != present


def _hashes_at_import() -> dict[str, str | None]:
    """Kept beside `sys.modules`, since a module that travels by value keeps nothing from one task to the next."""
    hashes: dict[str, str | None] = vars(sys).setdefault("_imbcore_hashes_at_import", {})
    return hashes
