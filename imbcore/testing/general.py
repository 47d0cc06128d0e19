"""The first checks: that a component is declared rightly, and runs at all."""

import inspect
import pickle

import attrs
import numpy as np
from sklearn.base import clone

from imbcore.components.base import Component
from imbcore.components.encoder import Encoder
from imbcore.components.learner import Learner
from imbcore.components.metric import Metric
from imbcore.components.parameters import parameters_of
from imbcore.components.sampler import Sampler
from imbcore.components.selector import Selector
from imbcore.errors import listing
from imbcore.testing.cases import check, expect, refusal
from imbcore.testing.data import blobs, mixed_frame
from imbcore.testing.probes import Repeat
from imbcore.testing.runs import encoded_by, fitted, predictions, resampled


@check(Component)
def declaration(component: Component) -> None:
    """A component has a docstring, valid defaults, and survives cloning and pickling.

    Decorate the class with `@imbcore.component(name)`, and declare each parameter with `imbcore.param`.
    """
    expect(type(component).__doc__, "it has no docstring")
    fields = [name for name, value in inspect.getmembers(type(component)) if type(value) is type(attrs.field())]
    expect(not fields, f"its class lacks the decorator, so these are no parameters: {listing(fields)}")
    plain = [parameter.name for parameter in parameters_of(type(component)) if not parameter.help]
    expect(not plain, f"these have no constraint and no help: {listing(plain)}")
    component.validate()
    expect(repr(pickle.loads(pickle.dumps(component))) == repr(component), "pickling changes its parameters")
    for parameter in parameters_of(type(component)):
        if parameter.kind is None and not parameter.constraint.accepts(wrong := object()):
            with refusal(naming=parameter.name):
                clone(component).set_params(**{parameter.name: wrong}).validate()


@check(Sampler)
def plans(sampler: Sampler) -> None:
    """`grow` and `shrink` return a `Plan` of rows of `data`, and each class stays where it is.

    `pool.seeds(rng)` gives positions in the pool. `pool.rows[positions]` are the rows that a plan takes.
    """
    X, y = blobs(60, 20, gap=40)
    result = resampled(sampler, X, y)
    expect(set(result.y) == {0, 1}, "a class vanished")
    centres = np.array([X[y == label].mean(axis=0) for label in (0, 1)])
    strays = np.linalg.norm(result.X - centres[result.y], axis=1) > 0.4 * np.linalg.norm(centres[1] - centres[0])
    expect(strays.mean() < 0.05, f"of two classes far apart, {strays.sum()} new rows lie on the way to the other")


@check(Selector)
def selection(selector: Selector) -> None:
    """`select` returns a `Selection`, with a weight of 0 or more for every row of `data`."""
    resampled(Repeat(selector=selector, random_state=0), *blobs(60, 20))


@check(Encoder)
def features(encoder: Encoder) -> None:
    """`encode` returns a finite matrix with a line per row, and `encode_column` a dict of such columns."""
    frame, y = mixed_frame()
    expect(np.isfinite(encoded_by(encoder, frame, y).predictions(frame).scores).all(), "some features are not finite")


@check(Learner)
def scores(learner: Learner) -> None:
    """`learn` keeps what it learns in attributes. `scores` returns a line per row and a column per class code."""
    X, y = blobs(40, 20)
    expect(np.isfinite(fitted(learner, X, y).predictions(X).scores).all(), "the scores are not finite")


@check(Metric)
def measure(metric: Metric) -> None:
    """`measure` returns one number. `outcome` has `scores` or `probabilities` only if `needs` names it."""
    expect(np.isfinite(metric.compute(*predictions(metric, 2, skill=1))), "the value is not finite")
