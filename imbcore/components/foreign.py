"""What the wrappers of other libraries' objects share."""

import contextlib
import inspect
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import sklearn
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from imbcore.arrays import Array, Rng
from imbcore.errors import ImbcoreError


def seeded_copy(estimator: Any, rng: Rng, keep_seeds: bool) -> Any:
    """An unfitted copy whose `random_state` parameters come from the stream."""
    if is_frozen(estimator):
        return estimator
    try:
        copy = clone(estimator, safe=False)
    except RuntimeError:  # CatBoost changes its parameters, which `clone` refuses.
        copy = deepcopy(estimator)
    params = copy.get_params() if hasattr(copy, "get_params") else vars(copy)
    seeds: dict[str, Any] = {
        name: int(rng.integers(2**31))
        for name, value in params.items()
        if name.endswith("random_state") and (value is None or not keep_seeds)
    }
    for name, value in params.items():
        # scikit-learn's TargetEncoder has moved its seed into its folds.
        if name.endswith("random_state") and value == "deprecated":
            cv = name.removesuffix("random_state") + "cv"
            if isinstance(params.get(cv), int):
                seeds[cv] = sklearn.model_selection.StratifiedKFold(
                    params[cv], shuffle=True, random_state=int(rng.integers(2**31))
                )
    if not hasattr(copy, "set_params"):
        vars(copy).update(seeds)
    elif seeds:
        copy.set_params(**seeds)
    return copy


@contextlib.contextmanager
def blamed_on(name: object) -> Iterator[None]:
    """Another library refuses data and parameters with these errors, which are the user's to mend."""
    try:
        yield
    except ImbcoreError:
        raise
    except (ValueError, TypeError, RuntimeError) as error:
        raise ImbcoreError(f"{name} failed: {error}") from error


def nested_in(estimator: Any) -> list[Any]:
    """An estimator, and those among its parameters."""
    params = estimator.get_params() if hasattr(estimator, "get_params") else {}
    return [estimator, *(value for value in params.values() if hasattr(value, "fit") and not isinstance(value, type))]


def is_frozen(learner: Any) -> bool:
    return type(learner).__name__ == "FrozenEstimator"


def takes_weights(estimator: Any) -> bool:
    """A meta-estimator that takes any keyword passes the weights on, so its parts decide."""
    estimator = _last_step(estimator)[1]
    if is_frozen(estimator) or has_fit_parameter(estimator, "sample_weight"):
        return True
    arguments = inspect.signature(estimator.fit).parameters.values()
    params = estimator.get_params(deep=False) if hasattr(estimator, "get_params") else {}
    parts = [params["estimator"]] if "estimator" in params else [part for _, part in params.get("estimators", ())]
    passes_on = any(argument.kind == argument.VAR_KEYWORD for argument in arguments)
    return passes_on and bool(parts) and all(part == "drop" or takes_weights(part) for part in parts)


def fit_arguments(estimator: Any, X: Any, y: Any, weights: Array | None, groups: Array | None) -> dict[str, Any]:
    """The keywords for `fit`. A splitter that needs the groups is replaced by its folds, so none is routed."""
    prefix, last = _last_step(estimator)
    arguments: dict[str, Any] = {}
    if weights is not None:
        arguments["sample_weight" if sklearn.get_config()["enable_metadata_routing"] else f"{prefix}sample_weight"] = (
            weights
        )
    if groups is not None and "Group" in type(splitter := getattr(last, "cv", None)).__name__:
        last.set_params(cv=list(splitter.split(X, y, groups)))  # type: ignore[union-attr]
    if groups is not None and has_fit_parameter(estimator, "groups"):
        arguments["groups"] = groups
    return arguments


def _last_step(estimator: Any) -> tuple[str, Any]:
    """The classifier at the end of a scikit-learn pipeline, and the prefix of its parameters."""
    prefix = ""
    while getattr(estimator, "steps", None) and hasattr(estimator, "named_steps") and not is_frozen(estimator):
        name, estimator = estimator.steps[-1]
        prefix += f"{name}__"
    return prefix, estimator
