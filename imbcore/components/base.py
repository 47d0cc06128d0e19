"""What samplers, selectors, encoders, learners and metrics have in common."""

import contextlib
import copy
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator

from imbcore.arrays import Array, Rng
from imbcore.components.factory import build
from imbcore.components.parameters import parameters_of
from imbcore.components.specs import parse_spec
from imbcore.errors import ImbcoreError, suggestion
from imbcore.registry import registry

TextTable = tuple[list[str], list[list[str]]]
"""A header and rows."""


class Component(BaseEstimator):  # type: ignore[misc]
    """A scikit-learn estimator whose parameters are declared with `param` and `part`.

    The docstring's first line is the summary that `imbcore describe` shows.
    """

    name: ClassVar[str] = ""
    citation: ClassVar[str] = ""
    exemptions: ClassVar[Mapping[str, str]] = {}
    """The conformance and scikit-learn checks that cannot hold for this component, each with the reason."""
    stored_records: ClassVar[Mapping[str, type | str]] = {}
    """The plugin's own types that the fitted component holds, or their import paths, by their names in files."""
    stored_types: ClassVar[Sequence[str]] = ()
    """The dotted names of other libraries' types that it holds, which a model file may then hold too."""
    state_version: ClassVar[int] = 1
    """Raise it when the parameters or the fitted attributes change their meaning, and write `upgrade_state`."""
    check_params: ClassVar[Mapping[str, Any]] = {}
    """Parameters that make the component quick enough for those checks."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.name = vars(cls).get("name", "")  # A name stands for one class, and never for its subclasses.

    def __str__(self) -> str:
        return self.name or type(self).__name__

    @classmethod
    def upgrade_state(cls, state: dict[str, Any], version: int) -> dict[str, Any]:
        """The attributes that a model file holds under an older `state_version`, as they are today.

        A parameter that the file lacks needs nothing here: it gets its default.
        """
        return state

    def unfitted(self) -> Self:
        """A quick `clone`. It shares its parts, which are only ever copied and never fitted themselves."""
        return type(self)(**self.get_params(deep=False))

    def __sklearn_clone__(self) -> Self:
        try:
            cloned: Self = super().__sklearn_clone__()
        except RuntimeError:  # A part changes its parameters, as CatBoost does, which `clone` refuses.
            cloned = copy.deepcopy(self.unfitted())
        return cloned

    def validate(self) -> None:
        """Check the parameters, those of the parts too. Extend this for a rule that ties several together."""
        for parameter in parameters_of(type(self)):
            value = getattr(self, parameter.name)
            if not parameter.constraint.accepts(value):
                raise ImbcoreError(
                    f"{self}: {parameter.name} must be {parameter.constraint.description}, not {value!r}."
                )
            for _, built in _built_parts(parameter.kind, parameter.name, value) if parameter.kind else ():
                if isinstance(built, Component):
                    built.validate()

    def diagnostics(self) -> dict[str, Array]:
        """Named series that tell how the fit went."""
        return {}

    def choices(self) -> list[str]:
        """What the fitted component chose for itself, in sentences."""
        return []

    def tables(self) -> dict[str, TextTable]:
        """By title, tables that show the fitted component to people."""
        return {}

    def random_stream(self) -> Rng:
        """A generator seeded by every `random_state` that is set, here or in a part."""
        given = (value for key, value in self.get_params().items() if key.endswith("random_state"))
        seeds = [value for value in given if not isinstance(value, str | None)]
        entropy = [int.from_bytes(seed.bytes(8)) if hasattr(seed, "bytes") else int(seed) for seed in seeds]
        return np.random.default_rng(entropy or None)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters; if `deep`, also those of the parts, whether given as specs or as objects."""
        declared = parameters_of(type(self))
        params = {parameter.name: getattr(self, parameter.name) for parameter in declared}
        for parameter in (it for it in declared if deep and it.kind and params[it.name] is not None):
            with contextlib.suppress(ImbcoreError):  # A wrong spec is reported at fit.
                for path, built in _built_parts(parameter.kind, parameter.name, params[parameter.name]):
                    params.setdefault(path, built)
                    if hasattr(built, "get_params"):
                        params |= {f"{path}__{key}": value for key, value in built.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters. `learner__C` reaches into a part, and `sampler__1__k_neighbors` into a chain's stage."""
        kinds = {parameter.name: parameter.kind for parameter in parameters_of(type(self))}
        nested: dict[str, dict[str, Any]] = defaultdict(dict)
        for key, value in params.items():
            name, _, inner = key.partition("__")
            if name not in kinds:
                raise ImbcoreError(f"{self} has no parameter {name!r}. {suggestion(name, kinds)}")
            if inner:
                nested[name][inner] = value
            else:
                setattr(self, name, value)
        for name, changes in nested.items():
            if not (kind := kinds[name]) or getattr(self, name) is None:
                raise ImbcoreError(f"{self}: {name} is {getattr(self, name)!r}, which has no parameters to set.")
            setattr(self, name, _changed(kind, getattr(self, name), changes))
        return self


def build_stage(kind: str, spec: Any, /, **params: Any) -> Any:
    """Like `build`, but a list of samplers may also name the selector of the next one."""
    is_selector = kind == "sampler" and isinstance(spec, str) and registry.kind_of(parse_spec(spec)[0]) == "selector"
    return build("selector" if is_selector else kind, spec, **params)


def _built_parts(kind: str | None, name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if kind and isinstance(value, list | tuple):
        yield from ((f"{name}__{index}", build_stage(kind, stage)) for index, stage in enumerate(value))
    elif kind and isinstance(value, Mapping):
        yield from ((f"{name}__{key}", build(kind, spec)) for key, spec in value.items())
    elif kind and value is not None:
        yield name, build(kind, value)


def _changed(kind: str, value: Any, changes: dict[str, Any]) -> Any:
    if isinstance(value, Mapping):
        return _changed_entries(kind, value, changes)
    if not isinstance(value, list | tuple):
        return build(kind, value, **changes)
    stages = list(value)
    for key, change in changes.items():
        index, _, inner = key.partition("__")
        if not (index.isdigit() and int(index) < len(stages)):
            raise ImbcoreError(f"The {kind} is a list. Name a stage by its position, as in {kind}__0__{key}.")
        stages[int(index)] = build_stage(kind, stages[int(index)], **{inner: change}) if inner else change
    return stages


def _changed_entries(kind: str, entries: Mapping[Any, Any], changes: dict[str, Any]) -> dict[Any, Any]:
    changed, keys = dict(entries), {str(key): key for key in entries}
    for path, change in changes.items():
        name, _, inner = path.partition("__")
        if name not in keys:
            raise ImbcoreError(f"The {kind} has no entry {name!r}. {suggestion(name, keys)}")
        changed[keys[name]] = build(kind, changed[keys[name]], **{inner: change}) if inner else change
    return changed


def name_of(spec: Any) -> str:
    """A spec as it was typed, one of our components by its name, and any other object by its class."""
    if isinstance(spec, str | Component):
        return str(spec)
    return str(getattr(spec, "__name__", type(spec).__name__))
