"""A METHOD is specs joined by `+`, the learner last."""

import re
import shlex
from collections.abc import Iterable, Mapping
from typing import Any

import attrs
from sklearn.base import clone

import imbcore
from imbcore import ImbcoreError, Pipeline
from imbcore.components import kind_of, locate, parse_spec, split_outside_brackets

SHORTLIST = (
    "auto",
    "smote+boosting",
    "smote+svm",
    "svm-vote",
    "balanced-forest",
    "self-paced",
    "class-weight:learner=logistic",
)
DEFAULT_GOAL = "f1"
PLUS_OF_AN_EXPONENT = re.compile(r"(?<=\de)\+(?=\d)", re.IGNORECASE)
"""The plus in 1e+2 joins nothing."""


@attrs.frozen(eq=False)
class Method:
    """A model to compare, under the name that tables give it."""

    name: str
    model: Any
    """Unfitted."""
    options: tuple[str, ...] = ()
    """The options with which `imbcore pipeline` trains it, if it can be given as text."""
    is_baseline: bool = False

    @property
    def command(self) -> str:
        return shlex.join(self.options)


def parse_method(text: str) -> Method:
    """A wrong name or parameter is the user's slip, and stops the run before it starts."""
    *stages, learner = split_outside_brackets(PLUS_OF_AN_EXPONENT.sub("", text), "+") or [""]
    if kind_of(parse_spec(learner)[0]) in ("sampler", "selector", "encoder"):
        raise ImbcoreError(f"The method {text} must end in a learner, as in {text}+logistic.")
    encoder = stages.pop() if stages and kind_of(parse_spec(stages[-1])[0]) == "encoder" else None
    parts, options = [], ["--encoder", encoder] if encoder else []
    for stage in stages:
        kind = _kind(stage)
        # A chain takes an import path for a sampler's, so a selector that is given by one goes in as an object.
        is_path = "." in stage.partition(":")[0]
        parts.append(imbcore.selector(stage) if kind == "selector" and is_path else stage)
        options += [f"--{kind}", stage]
    model = Pipeline(sampler=parts or None, encoder=encoder, learner=learner)
    model.validate()
    return Method(text, model, (*options, "--learner", learner))


def _kind(spec: str) -> str:
    name = parse_spec(spec)[0]
    if "." not in name:
        return "selector" if kind_of(name) == "selector" else "sampler"
    found = locate("sampler", name)
    return "selector" if isinstance(found, type) and issubclass(found, imbcore.Selector) else "sampler"


def as_methods(given: Iterable[str] | Mapping[str, Any] | None) -> list[Method]:
    if isinstance(given, Mapping):
        return [
            attrs.evolve(parse_method(it), name=name) if isinstance(it, str) else Method(name, it)
            for name, it in given.items()
        ]
    if isinstance(given, str):
        return [parse_method(given)]
    return [parse_method(text) for text in dict.fromkeys(given or SHORTLIST)]


def threshold_goal(name: str, metric: imbcore.Metric) -> str:
    """The metric for which thresholds are tuned: the one that ranks the methods, if a threshold can serve it."""
    is_usable = metric.needs == "decisions" and not metric.is_one_sided and kind_of(name.partition(":")[0])
    return name if is_usable else DEFAULT_GOAL


def with_goal(method: Method, goal: str, metric: str, seed: int) -> Method:
    """The method as the comparison runs it, with the options under which `imbcore pipeline` does the same."""
    if not method.options:
        return method
    model, options = method.model, list(method.options)
    # A learner that sets its own threshold would otherwise set it for another metric than the baseline's.
    own_goal = getattr(imbcore.learner(model.learner), "optimise", None)
    if own_goal not in (None, goal) and "optimise" not in parse_spec(model.learner)[1]:
        model, options = clone(model).set_params(optimise=goal), [*options, "--optimise", goal]
    if len(model.alternatives()) > 1:
        options += ["--metric", metric]
    if seed:
        options += ["--seed", str(seed)]
    return attrs.evolve(method, model=model, options=tuple(options))
