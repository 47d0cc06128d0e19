"""Model files: a zip archive of data, so that loading runs no code from the file."""

import json
import zipfile
from collections.abc import Collection, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from sklearn.utils.validation import check_is_fitted

from imbcore.compute.memory import require_memory
from imbcore.data.tables import Kind
from imbcore.distributions import package_of
from imbcore.errors import ImbcoreError, listing, notice
from imbcore.pipeline.model import Pipeline
from imbcore.registry import registry
from imbcore.storage import format_1
from imbcore.storage.atomic import replacing
from imbcore.storage.packing import Packer, Unpacker, objects_in
from imbcore.storage.trust import Trust

FORMAT_VERSION = 2
MANIFEST, MODEL = "manifest.json", "model.json"
LIBRARIES = ("imbcore", "numpy", "scipy", "scikit-learn", "skops")


def save(model: Pipeline, path: str | Path, notes: Mapping[str, Any] | None = None) -> None:
    """Write a fitted pipeline to a file that every later release opens.

    Parameters
    ----------
    model, path
        The pipeline, and the file.
    notes
        Any JSON of your own. It comes back as the loaded model's `notes_`, and imbcore never acts on it.

    Examples
    --------
    >>> imbcore.save(imbcore.Pipeline(learner="logistic").fit(X, y), "churn.imb", notes={"owner": "retention"})
    >>> imbcore.load("churn.imb").notes_
    {'owner': 'retention'}
    """
    if not isinstance(model, Pipeline):
        raise ImbcoreError(f"Only an imbcore.Pipeline can be saved. Use Pipeline(learner={type(model).__name__}()).")
    check_is_fitted(model, "learner_")
    notes, packer = getattr(model, "notes_", {}) | dict(notes or {}), Packer()
    tree = packer.pack(model)
    try:
        manifest = json.dumps(_manifest(model, packer.components) | {"notes": notes}, indent=1)
    except TypeError as error:
        raise ImbcoreError(f"The notes must be JSON: {error}.") from error
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in {MANIFEST: manifest.encode(), MODEL: json.dumps(tree).encode(), **packer.members}.items():
            archive.writestr(name, content)


def _manifest(model: Pipeline, components: Mapping[str, type]) -> dict[str, Any]:
    schema = model.schema_
    names = schema.names or map(str, schema.used)
    packages = {package_of(declared.__module__) for declared in (*components.values(), type(schema))}
    plugins = {package: registry.distributions.version_of(package) for package in sorted(packages)}
    return {
        "format": FORMAT_VERSION,
        "versions": {library: metadata.version(library) for library in LIBRARIES},
        "plugins": {package: version for package, version in plugins.items() if version},
        "components": sorted(filter(None, components)),
        "columns": {name: Kind(kind).name.lower() for name, kind in zip(names, schema.kinds, strict=True)},
        "classes": [str(label) for label in model.classes_.tolist()],
    }


def load(path: str | Path, trust: Collection[str] = ()) -> Pipeline:
    """Read a pipeline that this or an earlier release saved.

    Parameters
    ----------
    path
        The file.
    trust
        Types that it may hold, beyond those that the core and the installed components declare. Each is a dotted
        name, or `file.py::Class`, which runs that file.

    Examples
    --------
    >>> imbcore.save(model := imbcore.Pipeline(learner="tree").fit(X, y), "model.imb")
    >>> bool((imbcore.load("model.imb").predict(X) == model.predict(X)).all())
    True
    """
    if not Path(path).exists():
        raise ImbcoreError(f"There is no model file {path}. `imbcore pipeline DATA --save {path}` makes one.")
    try:
        with zipfile.ZipFile(path) as archive:
            return _load(archive, Path(path), [trust] if isinstance(trust, str) else trust)
    except ImbcoreError:
        raise
    except ImportError as error:
        raise ImbcoreError(f"{path} needs a library that is not installed: {error}.") from error
    except Exception as error:  # A damaged file can fail in any way.
        raise ImbcoreError(f"{path} is damaged, or is not an imbcore model: {error!r}") from error


def _load(archive: zipfile.ZipFile, path: Path, named: Collection[str]) -> Pipeline:
    require_memory(3 * sum(member.file_size for member in archive.infolist()), f"Loading {path}", "")
    manifest = json.loads(archive.read(MANIFEST))
    if manifest["format"] > FORMAT_VERSION:
        raise ImbcoreError(f"{path} is in model format {manifest['format']}, of a later imbcore. Upgrade imbcore.")
    trust = Trust(path, list(map(str, manifest["components"])), named)
    if manifest["format"] == 1:
        model = format_1.read(archive, manifest, trust)
    else:
        tree, unpacker = json.loads(archive.read(MODEL)), Unpacker(archive.read)
        if absent := sorted(set(trust.absent) & {node.get("component") for node in objects_in(tree)}):
            raise ImbcoreError(f"{path} needs {listing(map(repr, absent))}. Install the plugin that offers it.")
        trust.require(unpacker.types_in(tree))
        model = unpacker.unpack(tree)
    if not isinstance(model, Pipeline):
        raise ImbcoreError(f"{path} holds no pipeline.")
    trust.require_for_specs(model)
    saved, installed = manifest["versions"]["scikit-learn"], metadata.version("scikit-learn")
    if saved != installed and any(name.endswith(".skops") for name in archive.namelist()):
        notice(f"{path} was saved with scikit-learn {saved}, and {installed} is installed.")
    model.notes_ = dict(manifest["notes"])
    return model
