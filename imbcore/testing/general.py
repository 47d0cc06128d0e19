"""Checks of every kind of component."""

import pickle

from sklearn.base import clone

from imbcore.components.base import Component
from imbcore.components.parameters import parameters_of
from imbcore.testing.cases import check, expect, refusal


@check(Component)
def declaration(component: Component) -> None:
    """A component has a docstring, valid defaults, and survives cloning and pickling.

    Decorate the class with `@imbcore.component(name)`, and declare each parameter with `imbcore.param`.
    """
    expect(type(component).__doc__, "it has no docstring")
    component.validate()
    expect(repr(pickle.loads(pickle.dumps(component))) == repr(component), "pickling changes its parameters")
    for parameter in parameters_of(type(component)):
        if parameter.kind is None and not parameter.constraint.accepts(wrong := object()):
            with refusal(naming=parameter.name):
                clone(component).set_params(**{parameter.name: wrong}).validate()
