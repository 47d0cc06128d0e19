"""The plain methods that a comparison adds, which any other should beat."""

import attrs
from sklearn.base import clone

import imbcore
from imbcore.components import as_learner
from imbcore_compare.methods import Method, parse_method

BASELINE_LEARNER = "boosting"
"""The baselines' learner where no method names a plain one."""


def with_baselines(methods: list[Method], goal: str) -> list[Method]:
    """A baseline that is among the methods already runs once. One that only shares a method's name gets another."""
    by_name = {method.name: method for method in methods}
    for baseline in _baselines(methods, goal):
        name = baseline.name
        while name in by_name and by_name[name].options != baseline.options:
            name += " (baseline)"
        by_name[name] = attrs.evolve(baseline, name=name, is_baseline=True)
    return list(by_name.values())


def _baselines(methods: list[Method], goal: str) -> list[Method]:
    """The first plain learner among the methods: alone, with class weights, and with a threshold tuned for `goal`."""
    learners = [method.model.learner for method in methods if method.options]
    plain = next((spec for spec in learners if _is_plain(spec)), BASELINE_LEARNER)
    alone = parse_method(plain)
    weighable = plain if as_learner(plain).accepts_weights else BASELINE_LEARNER
    nested = f"({weighable})" if ":" in weighable else weighable
    tuned = Method(
        name=f"{plain} (tuned threshold)",
        model=clone(alone.model).set_params(optimise=goal),
        options=(*alone.options, "--optimise", goal),
    )
    return [alone, parse_method(f"class-weight:learner={nested}"), tuned]


def _is_plain(spec: str) -> bool:
    return not isinstance(as_learner(spec), imbcore.Scheme)
