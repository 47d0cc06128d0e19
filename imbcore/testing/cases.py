"""Checks, and the pairs of component and check that apply."""

import inspect
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import attrs
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from imbcore.components.base import Component
from imbcore.components.composite import sampler
from imbcore.components.encoder_choice import encoder
from imbcore.components.factory import build
from imbcore.components.foreign_learner import as_learner
from imbcore.components.specs import parse_spec
from imbcore.errors import ImbcoreError, Notice
from imbcore.registry import COMPONENT_KINDS, registry

Check = Callable[[Any], None]
CHECKS: list[tuple[Check, Callable[[Any], bool]]] = []


class CheckFailed(AssertionError):
    """A component does not do what its users may rely on."""


def check(kind: type, only_if: Callable[[Any], bool] = lambda _: True) -> Callable[[Check], Check]:
    """Declare a check of this kind of component. Its docstring says what is expected, and how to get there."""

    def declare(function: Check) -> Check:
        CHECKS.append((function, lambda component: isinstance(component, kind) and only_if(component)))
        return function

    return declare


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise CheckFailed(otherwise)


@contextmanager
def refusal(naming: str) -> Iterator[None]:
    """Expect an `ImbcoreError` whose message holds these words."""
    try:
        yield
    except ImbcoreError as error:
        expect(naming in str(error), f"the error does not mention {naming!r}: {error}")
    else:
        raise CheckFailed(f"there was no error about {naming!r}")


@attrs.frozen
class Case:
    """One check of one component."""

    component: Component
    check: Check

    @property
    def name(self) -> str:
        return self.check.__name__

    @property
    def is_basic(self) -> bool:
        """Whether, if it fails, the later checks would only fail for the same reason."""
        return self.check.__module__.endswith(".general")

    def __str__(self) -> str:
        return f"{self.component}-{self.name}"

    def run(self) -> None:
        """Raise `CheckFailed`, with what went wrong and what is expected, unless the component conforms."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Notice)
            warnings.simplefilter("ignore", ConvergenceWarning)
            try:
                self.check(clone(self.component))
            except Exception as error:
                is_plain = isinstance(error, CheckFailed | ImbcoreError)
                found = str(error).rstrip(".") if is_plain else f"it raised {error!r}{self._place(error)}"
                raise CheckFailed(
                    f"{self.component} fails {self.name}: {found}.\n{inspect.getdoc(self.check)}"
                ) from error

    def _place(self, error: Exception) -> str:
        """The last line of the component's own package that ran."""
        package = type(self.component).__module__.partition(".")[0]
        places = [
            f" in {frame.f_code.co_name}, at line {line} of {frame.f_code.co_filename}"
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_globals.get("__name__", "").partition(".")[0] == package
        ]
        return places[-1] if places else ""


def cases(*components: Any) -> list[Case]:
    """The checks that apply to some components. Give them to `pytest.mark.parametrize`, and `run` each.

    Parameters
    ----------
    *components
        Specs or objects. With none, every installed component.

    Examples
    --------
    >>> for case in imbcore.testing.cases("f1"):
    ...     case.run()
    """
    specs = components or [name for kind in COMPONENT_KINDS for name in registry.names(kind)]
    return [
        Case(component, function)
        for component in map(_example, specs)
        for function, applies in CHECKS
        if applies(component) and function.__name__ not in component.exemptions
    ]


def _example(spec: Any) -> Component:
    name, given = parse_spec(spec) if isinstance(spec, str) else ("", {})
    built = build(registry.require_kind(name) if name and "." not in name else "component", spec)
    if not isinstance(built, Component):
        if hasattr(built, "fit_resample"):
            built = sampler(built)
        else:
            built = as_learner(built) if hasattr(built, "predict") else encoder(built)
    component: Component = clone(built)
    params = dict(component.check_params) | given if name else {}
    if getattr(component, "random_state", 0) is None:
        params["random_state"] = 0
    return component.set_params(**params)
