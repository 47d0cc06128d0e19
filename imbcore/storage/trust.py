"""Which types a model file may hold. Nothing is imported merely because a file names it."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from imbcore.components.base import Component
from imbcore.components.factory import locate
from imbcore.components.parameters import parameters_of
from imbcore.components.specs import Choices, parse_spec
from imbcore.errors import ImbcoreError, listing
from imbcore.registry import registry
from imbcore.storage.foreign import held_by
from imbcore.storage.names import dotted_name


class Trust:
    """The types that the user names, and those that a file's components declare, if they are installed."""

    def __init__(self, path: Path, components: Collection[str], named: Collection[str]) -> None:
        self.path, self.absent = path, []
        self.types = {*named, *(dotted_name(locate("type", name)) for name in named if "::" in name)}
        for name in components:
            if kind := registry.kind_of(name):
                declared = registry.get(kind, name)
                self.types |= {dotted_name(declared), *getattr(declared, "stored_types", ())}
            else:
                self.absent.append(name)

    def require(self, types: Iterable[str]) -> None:
        if not (unknown := sorted(set(types) - self.types)):
            return
        sentences = [f"{self.path} holds types that no installed plugin vouches for: {listing(unknown, most=30)}."]
        if self.absent:
            sentences.append(
                f"The plugin that offers {listing(self.absent)} is not installed, and may be all it needs."
            )
        sentences.append("If you trust the file and those types, name each with --trust (in Python, `trust`).")
        if any("imbcore_file_" in name for name in unknown):
            sentences.append("For a class from a file, give FILE.py::CLASS.")
        raise ImbcoreError(" ".join(sentences))

    def require_for_specs(self, model: Component) -> None:
        """Fitting a model again, or listing its parameters, would import what its specs name."""
        short_names = {
            f"{name.partition('.')[0]}.{name.rpartition('.')[2]}" for name in self.types
        }  # As in lightgbm.X.
        self.require(
            name for name in _named_imports(model, set()) if not (name.startswith("sklearn.") or name in short_names)
        )


def _named_imports(component: Component, seen: set[int]) -> Iterator[str]:
    for parameter in parameters_of(type(component)):
        if parameter.kind:
            yield from _imports_of(getattr(component, parameter.name, None))
    for inner in held_by(vars(component), lambda held: isinstance(held, Component), seen):
        yield from _named_imports(inner, seen)


def _imports_of(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        name, value = parse_spec(value)
        if "." in name:
            yield name
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple | Choices):
        for item in value.values if isinstance(value, Choices) else value:
            yield from _imports_of(item)
