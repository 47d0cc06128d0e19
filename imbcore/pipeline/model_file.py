"""Model files: a zip of a JSON manifest and the model as skops stores it, so that loading runs none of its code."""

import copy
import json
import zipfile
import zlib
from collections.abc import Collection, Iterator, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from sklearn.utils.validation import check_is_fitted

from imbcore.components.base import Component
from imbcore.components.factory import locate
from imbcore.components.parameters import parameters_of
from imbcore.components.specs import Choices, parse_spec
from imbcore.data.tables import Kind
from imbcore.errors import ImbcoreError, listing, notice
from imbcore.files.writing import replacing
from imbcore.memory import require_memory
from imbcore.pipeline.model import Pipeline
from imbcore.registry import COMPONENT_KINDS, registry

FORMAT_VERSION = 1
MANIFEST, MODEL = "manifest.json", "model.skops"
LIBRARIES = ("imbcore", "numpy", "scipy", "scikit-learn", "skops")
CORE_TYPES = (
    "imbcore.components.composite.Chain",
    "imbcore.components.foreign_sampler.ForeignSampler",
    "imbcore.components.foreign_learner.ForeignLearner",
    "imbcore.components.specs.Choices",
    "imbcore.data.encoding.Encoding",
    "imbcore.data.schema.Schema",
    "imbcore.pipeline.calibration.Calibration",
    "imbcore.pipeline.model.Pipeline",
    "imbcore.text.dates.Dates",
    "imbcore.text.numbers.Numbers",
    "numpy.dtype",
)


def save(model: Pipeline, path: str | Path, notes: Mapping[str, Any] | None = None) -> None:
    """Write a fitted pipeline. `notes` is any JSON, and comes back as the loaded model's `notes_`."""
    if not isinstance(model, Pipeline):
        raise ImbcoreError(f"Only an imbcore.Pipeline can be saved. Use Pipeline(learner={type(model).__name__}()).")
    check_is_fitted(model, "learner_")
    stored = copy.copy(model)
    stored.sampler_ = None  # Predictions need neither the fitted sampler nor the search.
    stored.__dict__.pop("search_", None)
    notes = stored.__dict__.pop("notes_", {}) | dict(notes or {})
    try:
        payload = _loadable_bytes(stored)
    except Exception as error:
        raise ImbcoreError(f"{_unstorable_part(stored)} cannot be stored without code: {error}") from error
    schema = model.encoding_.schema
    names = schema.names or map(str, schema.used)
    manifest = {
        "format": FORMAT_VERSION,
        "versions": {library: metadata.version(library) for library in LIBRARIES},
        "components": sorted({found.name for found in _components(stored, set()) if found.name}),
        "columns": {name: Kind(kind).name.lower() for name, kind in zip(names, schema.kinds, strict=True)},
        "classes": [str(label) for label in model.classes_.tolist()],
        "notes": notes,
    }
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
        archive.writestr(MODEL, payload)


def load(path: str | Path, trust: Collection[str] = ()) -> Pipeline:
    """Read a pipeline. It may hold the types that the core and installed components declare, and those in `trust`.

    An entry of `trust` is a dotted name, or `file.py::Class`, which runs that file.
    """
    import skops.io

    trust = [trust] if isinstance(trust, str) else trust
    manifest, payload = _unpack(Path(path))
    trusted = {*CORE_TYPES, *trust, *(_type_name(locate("type", name)) for name in trust if "::" in name)}
    for name in manifest["components"]:
        if kind := registry.kind_of(name):
            declared = registry.get(kind, name)
            trusted |= {_type_name(declared), *getattr(declared, "stored_types", ())}
    try:
        _require_trust(set(skops.io.get_untrusted_types(data=payload)) - trusted, manifest, path)
        model = skops.io.loads(payload, trusted=list(trusted))
    except ImbcoreError:
        raise
    except Exception as error:
        raise ImbcoreError(f"{path} is damaged, or needs other libraries than are installed: {error!r}") from error
    if not isinstance(model, Pipeline):
        raise ImbcoreError(f"{path} holds no pipeline.")
    # Fitting it again, or listing its parameters, would import what its specs name.
    named = {name for found in _components(model, set()) for name in _imported_names(found)}
    _require_trust({name for name in named - trusted if not name.startswith("sklearn.")}, manifest, path)
    if (saved := manifest["versions"]["scikit-learn"]) != metadata.version("scikit-learn"):
        notice(f"{path} was saved with scikit-learn {saved}, and {metadata.version('scikit-learn')} is installed.")
    model.notes_ = manifest["notes"]
    return model


def _loadable_bytes(value: Any) -> bytes:
    import skops.io

    payload: bytes = skops.io.dumps(value)
    skops.io.loads(payload, trusted=skops.io.get_untrusted_types(data=payload))
    return payload


def _unstorable_part(model: Pipeline) -> str:
    for found in reversed(list(_components(model, set()))):  # The innermost first.
        for name, value in vars(found).items():
            try:
                _loadable_bytes(value)
            except Exception:
                return f"The attribute {name} of {found}, a {type(value).__name__},"
    return "The model"


def _unpack(path: Path) -> tuple[dict[str, Any], bytes]:
    try:
        with zipfile.ZipFile(path) as archive:
            require_memory(3 * sum(member.file_size for member in archive.infolist()), f"Loading {path}", "")
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] > FORMAT_VERSION:
                raise ImbcoreError(
                    f"{path} is in model format {manifest['format']}, of a later imbcore. Upgrade imbcore."
                )
            manifest["components"] = list(map(str, manifest["components"]))
            manifest["notes"], _ = dict(manifest["notes"]), manifest["versions"]["scikit-learn"]
            return manifest, archive.read(MODEL)
    except ImbcoreError:
        raise
    except FileNotFoundError as error:
        raise ImbcoreError(
            f"There is no model file {path}. `imbcore pipeline DATA --save {path}` makes one."
        ) from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError, OSError) as error:
        raise ImbcoreError(f"{path} is damaged, or is not an imbcore model: {error}") from error


def _require_trust(unknown: set[str], manifest: Mapping[str, Any], path: str | Path) -> None:
    if not unknown:
        return
    installed = {name for kind in COMPONENT_KINDS for name in registry.names(kind)}
    absent = [name for name in manifest["components"] if name not in installed]
    raise ImbcoreError(
        f"{path} holds types that no installed plugin vouches for: {listing(sorted(unknown), most=30)}. "
        + (f"Install the plugin that offers {listing(absent)}. Or, if" if absent else "If")
        + " you trust the file and those types, name each with --trust (in Python, `trust`)."
        + (" For a class from a file, give FILE.py::CLASS." if any("imbcore_file_" in name for name in unknown) else "")
    )


def _type_name(declared: type) -> str:
    return f"{declared.__module__}.{declared.__name__}"


def _components(value: Any, seen: set[int]) -> Iterator[Component]:
    """Every component in a model, wherever it is held."""
    if id(value) in seen:
        return
    seen.add(id(value))
    if isinstance(value, Component):
        yield value
    inside = vars(value) if hasattr(value, "get_params") and not isinstance(value, type) else value
    if isinstance(inside, dict | list | tuple):
        for item in inside.values() if isinstance(inside, dict) else inside:
            yield from _components(item, seen)


def _imported_names(found: Component) -> Iterator[str]:
    for parameter in parameters_of(type(found)):
        if parameter.kind:
            yield from _imports_of(getattr(found, parameter.name, None))


def _imports_of(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        name, params = parse_spec(value)
        yield from [name] * ("." in name)
        value = tuple(params.values())
    if isinstance(value, list | tuple | Choices):
        for item in value.values if isinstance(value, Choices) else value:
            yield from _imports_of(item)
