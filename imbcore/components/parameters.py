"""Parameters are declared once, as attrs fields. Validation, `describe` and the CLI derive from them."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, dataclass_transform

import attrs

from imbcore.constraints import Constraint

Class = TypeVar("Class", bound=type)
ANYTHING = Constraint("any value", lambda _: True)


@dataclass_transform(kw_only_default=True, eq_default=False)
def component(name: str = "") -> Callable[[Class], Class]:
    """Declare a component under its entry-point name or, with no name, parameters that several components share."""

    def declare(cls: Class) -> Class:
        # attrs' defaults would lose fitted state on pickling, and replace scikit-learn's repr and identity.
        declared: Class = attrs.define(cls, slots=False, eq=False, repr=False, kw_only=True)
        if name:
            declared.name = name  # type: ignore[attr-defined]
        return declared

    return declare


def param(default: Any, constraint: Constraint, help: str) -> Any:
    """A parameter. Its constraint is checked at fit, since scikit-learn forbids raising any earlier."""
    return attrs.field(default=default, metadata={"constraint": constraint, "help": help})


def part(kind: str, default: str | None, help: str) -> Any:
    """A parameter that is itself a sampler, selector, learner or metric, given as a spec or as an object."""
    needs = f"a {kind}" if default else f"a {kind}, or None"
    constraint = Constraint(needs, lambda value: value is not None or default is None)
    return attrs.field(default=default, metadata={"constraint": constraint, "help": help, "kind": kind})


@attrs.frozen
class Parameter:
    name: str
    default: Any
    constraint: Constraint = ANYTHING
    help: str = ""
    kind: str | None = None


def parameters_of(cls: type) -> tuple[Parameter, ...]:
    return _declared(cls)


@functools.cache
def _declared(cls: type) -> tuple[Parameter, ...]:
    fields = attrs.fields(cls) if attrs.has(cls) else ()
    return tuple(Parameter(field.name, field.default, **field.metadata) for field in fields)
