"""What a parameter may be. Constraints combine with `|`."""

import math
import numbers
from collections.abc import Callable, Mapping
from typing import Any

import attrs
import numpy as np

__all__ = [
    "Constraint",
    "class_weights",
    "flag",
    "function",
    "label",
    "none",
    "one_of",
    "per_class",
    "real",
    "seed",
    "sequence_of",
    "whole",
]


@attrs.frozen
class Constraint:
    """A test of a value, with a description of what passes it."""

    description: str
    accepts: Callable[[Any], bool]

    def __or__(self, other: "Constraint") -> "Constraint":
        return Constraint(
            f"{self.description}, or {other.description}", lambda value: self.accepts(value) or other.accepts(value)
        )


def whole(at_least: int = 1) -> Constraint:
    """An integer."""
    return Constraint(
        f"a whole number from {at_least}", lambda value: _is_number(value, numbers.Integral) and value >= at_least
    )


def real(*, above: float | None = None, at_least: float | None = None, at_most: float | None = None) -> Constraint:
    """A finite number within bounds."""
    bounds = {"above": above, "from": at_least, "up to": at_most}

    def accepts(value: Any) -> bool:
        return (
            _is_number(value, numbers.Real)
            and math.isfinite(value)
            and (above is None or value > above)
            and (at_least is None or value >= at_least)
            and (at_most is None or value <= at_most)
        )

    return Constraint("a number" + "".join(f" {word} {at:g}" for word, at in bounds.items() if at is not None), accepts)


def one_of(*choices: str | int | None) -> Constraint:
    """One of these values."""
    return Constraint(
        " or ".join(map(repr, choices)), lambda value: isinstance(value, str | int | None) and value in choices
    )


def sequence_of(item: Constraint) -> Constraint:
    """A tuple or a list."""
    return Constraint(
        f"a tuple, each {item.description}",
        lambda value: isinstance(value, list | tuple) and all(map(item.accepts, value)),
    )


def per_class(item: Constraint) -> Constraint:
    """A dict from label to value."""
    return Constraint(
        f"a dict from label to {item.description}",
        lambda value: isinstance(value, Mapping) and all(map(item.accepts, value.values())),
    )


def _is_number(value: Any, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


none = one_of(None)
flag = Constraint("true or false", lambda value: isinstance(value, bool | np.bool_))
label = Constraint("a label", np.isscalar)
function = Constraint("a function", callable)
class_weights = none | one_of("balanced") | per_class(real(at_least=0))
seed = none | whole(0) | Constraint("a generator", lambda v: isinstance(v, np.random.RandomState | np.random.Generator))
