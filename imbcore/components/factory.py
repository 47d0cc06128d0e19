"""From a spec to an object: by entry-point name, by import path, or from a file."""

import functools
import inspect
import pkgutil
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from imbcore.components.specs import parse_spec
from imbcore.errors import ImbcoreError, suggestion
from imbcore.registry import registry


def build(kind: str, spec: Any, /, **params: Any) -> Any:
    """The object that a spec names. An object is returned as it is or, given parameters, as a changed copy."""
    if not isinstance(spec, str):
        return _configured(spec, getattr(spec, "__name__", type(spec).__name__), params)
    name, given = parse_spec(spec)
    return _configured(locate(kind, name), name, given | params)


def kind_of(name: str) -> str | None:
    """The kind of the installed component that has this name, if any has."""
    return registry.kind_of(name)


def locate(kind: str, name: str) -> Any:
    """What a name stands for: an entry point of this kind, an import path, or `file.py::Class`."""
    if "::" in name:
        path, _, attribute = name.rpartition("::")
        if not Path(path).is_file():
            raise ImbcoreError(f"There is no file {path}, which the {kind} {name} names.")
        module = _module_from_file(Path(path).resolve(), Path(path).stat().st_mtime_ns)
        if not hasattr(module, attribute):
            public = [word for word in vars(module) if not word.startswith("_")]
            raise ImbcoreError(f"{path} defines no {attribute}. {suggestion(attribute, public)}")
        return getattr(module, attribute)
    if name.endswith(".py"):
        raise ImbcoreError(f"Name the class in the file too, as in {name}::MyClass.")
    if "." in name:
        try:
            return pkgutil.resolve_name(name)
        except (ImportError, AttributeError, ValueError) as error:
            raise ImbcoreError(f"Cannot import the {kind} {name}: {error}. Install it, or mend the name.") from error
    return registry.get(kind, name)


def _configured(found: Any, name: str, params: dict[str, Any]) -> Any:
    if not (inspect.isclass(found) or inspect.isroutine(found) or isinstance(found, functools.partial)):
        if not params:
            return found
        from sklearn.base import clone

        return clone(found).set_params(**params)
    direct = {key: value for key, value in params.items() if "__" not in key}
    try:
        made: Any = found(**direct)
    except TypeError as error:
        known = inspect.signature(found).parameters
        for key in direct:
            if key not in known:
                hint = suggestion("learner" if key == "estimator" and "learner" in known else key, known)
                raise ImbcoreError(f"{name} has no parameter {key!r}. {hint}") from error
        raise ImbcoreError(f"Cannot make {name}: {error}.") from error
    nested = {key: value for key, value in params.items() if "__" in key}
    return made.set_params(**nested) if nested else made


@functools.cache
def _module_from_file(path: Path, _modified: int) -> ModuleType:
    # A name of its own, so that a file called random.py shadows nothing, and its classes can be pickled.
    name = "imbcore_file_" + re.sub(r"\W", "_", path.stem)
    while name in sys.modules and sys.modules[name].__file__ != str(path):
        name += "_"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    try:
        # Not through the import system, whose cached bytecode can outlive a quick edit.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except Exception as error:
        raise ImbcoreError(f"{path.name} failed to run: {error!r}.") from error
    return module
