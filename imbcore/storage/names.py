"""What a model file calls our types. No name says where a class lives, so a class can move or be renamed."""

import inspect
import pkgutil
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from imbcore.components.base import Component
from imbcore.components.composite import Chain
from imbcore.components.foreign_encoder import ForeignEncoder
from imbcore.components.foreign_learner import ForeignLearner
from imbcore.components.foreign_sampler import ForeignSampler
from imbcore.components.native import NativeColumns
from imbcore.components.parameters import parameters_of
from imbcore.components.side_by_side import PerColumn
from imbcore.components.specs import Choices
from imbcore.data.frames import ColumnLayout, FrameLayout
from imbcore.data.schema import Schema
from imbcore.data.statistics import ColumnStatistics
from imbcore.errors import ImbcoreError
from imbcore.pipeline.calibration import Calibration
from imbcore.pipeline.model import Pipeline
from imbcore.pipeline.money import Stakes
from imbcore.pipeline.reference import Distribution, Reference, Tally
from imbcore.registry import registry

CORE_RECORDS: Mapping[str, type] = {
    "calibration": Calibration,
    "chain": Chain,
    "choices": Choices,
    "column-layout": ColumnLayout,
    "column-statistics": ColumnStatistics,
    "distribution": Distribution,
    "foreign-encoder": ForeignEncoder,
    "foreign-learner": ForeignLearner,
    "foreign-sampler": ForeignSampler,
    "frame-layout": FrameLayout,
    "native-columns": NativeColumns,
    "per-column": PerColumn,
    "pipeline": Pipeline,
    "reference": Reference,
    "schema": Schema,
    "stakes": Stakes,
    "tally": Tally,
}
Name = Mapping[str, str]
"""A `component`; a `record` that it declares; or a `record` of the core or of a reader."""


def name_of_type(declared: type, holders: Sequence[type]) -> Name | None:
    """`holders` are the components that the object lies in, the innermost last. None is for a type that is not ours."""
    name = declared.name if issubclass(declared, Component) else ""
    if (kind := registry.kind_of(name)) and registry.get(kind, name) is declared:
        return {"component": name}
    for record, found in _common_records().items():
        if found is declared:
            return {"record": record}
    for holder in reversed(holders):
        for record, found in records_of(holder).items():
            if found is declared and (owner := _owner_of(holder, record)):
                return {"component": owner, "record": record}
    return None


def _owner_of(holder: type, record: str) -> str | None:
    """An unregistered subclass goes by the registered class that it derives from."""
    for base in holder.__mro__:
        if record in getattr(base, "stored_records", ()) and (name := name_of_type(base, [])):
            return name.get("component")
    return None


def type_named(name: Name) -> type:
    records = _common_records()
    if "component" in name:
        owner: type = registry.get(registry.require_kind(name["component"]), name["component"])
        if "record" not in name:
            return owner
        records = records_of(owner)
    if name["record"] not in records:
        raise ImbcoreError(
            f"The model holds a {name['record']!r}, which no installed plugin knows. Upgrade the plugins."
        )
    return records[name["record"]]


def records_of(component: type) -> Mapping[str, type]:
    declared = getattr(component, "stored_records", {})
    return {name: pkgutil.resolve_name(it) if isinstance(it, str) else it for name, it in declared.items()}


def _common_records() -> Mapping[str, type]:
    of_readers = registry.readers.imbcore_stored_records()
    return {name: found for records in (*of_readers, CORE_RECORDS) for name, found in records.items()}


def dotted_name(declared: type) -> str:
    return f"{declared.__module__}.{declared.__name__}"


def state_of(value: Any) -> dict[str, Any]:
    """An object's attributes by name."""
    if isinstance(value, Pipeline):  # Predictions need neither the fitted sampler nor the search.
        return {name: item for name, item in value.__getstate__().items() if name not in ("search_", "notes_")} | {
            "sampler_": None
        }
    if attrs.has(type(value)) and not isinstance(value, Component):
        return attrs.asdict(value, recurse=False)
    return dict(value._asdict() if hasattr(value, "_asdict") else value.__getstate__() or {})


def restored(declared: Any, state: dict[str, Any], version: int) -> Any:
    """An object of today's class, from the attributes that it had in some version of its state."""
    current = getattr(declared, "state_version", 1)
    if version > current:
        name = getattr(declared, "name", "") or declared.__name__
        raise ImbcoreError(f"The model holds a later version of {name} than is installed. Upgrade its plugin.")
    if version < current:
        state = declared.upgrade_state(state, version)
    if issubclass(declared, Component):
        component = declared.__new__(declared)
        component.__setstate__(_defaults(declared) | state)
        return component
    if attrs.has(declared) or issubclass(declared, tuple):
        return declared(**state)
    value = declared.__new__(declared)
    vars(value).update(state)
    return value


def _defaults(declared: type) -> dict[str, Any]:
    """For the parameters that are newer than a file."""
    parameters = (
        parameter for parameter in parameters_of(declared) if parameter.default is not inspect.Parameter.empty
    )
    return {
        parameter.name: parameter.default.factory() if hasattr(parameter.default, "factory") else parameter.default
        for parameter in parameters
    }
