"""Parameters are declared once, as attrs fields. Validation, `describe` and the CLI derive from them."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, dataclass_transform

import attrs

from imbcore.constraints import Constraint
from imbcore.errors import with_article

Class = TypeVar("Class", bound=type)
ANYTHING = Constraint("any value", lambda _: True)


@dataclass_transform(kw_only_default=True, eq_default=False)
def component(name: str = "") -> Callable[[Class], Class]:
    """Declare a component, whose annotated attributes become its parameters.

    Parameters
    ----------
    name
        Its name in specs. With none, it takes the name of the entry point that names the class, if there is one.

    Examples
    --------
    >>> @imbcore.component("false-alarms")
    ... class FalseAlarms(imbcore.Metric):
    ...     per: int = imbcore.param(100, imbcore.constraints.whole(), "Count them per this many rows.")
    ...     def measure(self, outcome):
    ...         return self.per * outcome.confusion[0, 1] / outcome.confusion.sum()
    >>> FalseAlarms(per=4).compute([0, 0, 0, 1], [0, 0, 1, 1])
    1.0
    """

    def declare(cls: Class) -> Class:
        # attrs' defaults would lose fitted state on pickling, and replace scikit-learn's repr and identity.
        declared: Class = attrs.define(cls, slots=False, eq=False, repr=False, kw_only=True)
        if name:
            declared.name = name  # type: ignore[attr-defined]
        return declared

    return declare


def param(default: Any, constraint: Constraint, help: str) -> Any:
    """Declare a parameter of a `component`.

    Parameters
    ----------
    default
        Its value, unless the user gives one.
    constraint
        What it may be, from `imbcore.constraints`. It is checked at fit, since scikit-learn forbids that any earlier.
    help
        A sentence for `imbcore describe` and the reference.

    Examples
    --------
    >>> @imbcore.component()
    ... class Rounded(imbcore.Component):
    ...     digits: int = imbcore.param(2, imbcore.constraints.whole(0), "The digits to keep.")
    >>> Rounded(digits=-1).validate()
    Traceback (most recent call last):
    imbcore.errors.ImbcoreError: Rounded: digits must be a whole number from 0, not -1.
    """
    return attrs.field(default=default, metadata={"constraint": constraint, "help": help})


def part(kind: str, default: str | None, help: str) -> Any:
    """Declare a parameter that is itself a component, given as a spec or as an object.

    Parameters
    ----------
    kind
        "sampler", "selector", "encoder", "learner" or "metric".
    default, help
        A spec, or None if the part may be left out. A sentence for `imbcore describe`.

    Examples
    --------
    >>> @imbcore.component()
    ... class Wrapper(imbcore.Component):
    ...     learner: object = imbcore.part("learner", "svm:C=2", "What is wrapped.")
    >>> Wrapper().get_params()["learner__C"]
    2
    """
    needs = with_article(kind) if default else f"{with_article(kind)}, or None"
    constraint = Constraint(needs, lambda value: value is not None or default is None)
    return attrs.field(default=default, metadata={"constraint": constraint, "help": help, "kind": kind})


def param_of(other: type, name: str, help: str | None = None) -> Any:
    """A parameter that a preset passes on to another component, with that one's default and constraint."""
    field = attrs.fields_dict(other)[name]
    return attrs.field(default=field.default, metadata={**field.metadata, "help": help or field.metadata["help"]})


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
    declared = {field.name: Parameter(field.name, field.default, **field.metadata) for field in fields}
    # A subclass may write an `__init__` of its own, as scikit-learn's estimators do.
    arguments = inspect.signature(cls).parameters.values()
    named = [argument for argument in arguments if argument.kind not in (argument.VAR_KEYWORD, argument.VAR_POSITIONAL)]
    own = {argument.name: declared.get(argument.name, Parameter(argument.name, argument.default)) for argument in named}
    passes_on = any(argument.kind == argument.VAR_KEYWORD for argument in arguments)
    return tuple((declared | own if passes_on else own).values())
