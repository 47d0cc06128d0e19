"""A scikit-learn search that was given as a learner is moved outside the sampler, where it sees only real rows."""

from typing import Any

import numpy as np
from sklearn.base import clone

from imbcore.components.factory import build
from imbcore.components.foreign import blamed_on
from imbcore.data.dataset import Dataset
from imbcore.data.splits import inner_folds
from imbcore.errors import ImbcoreError

GRIDS = ("param_grid", "param_distributions", "search_spaces")


def find_search(model: Any) -> tuple[str, Any] | None:
    """The outermost `*SearchCV` among a pipeline's learners, and the path of its parameter."""
    params = model.get_params() | {"learner": build("learner", model.learner)}
    for path in sorted(params, key=len):
        if path.startswith("learner") and any(hasattr(params[path], grid) for grid in GRIDS):
            return path, params[path]
    return None


def run_search(model: Any, path: str, search: Any, data: Dataset) -> tuple[Any, Any]:
    """The search, run over whole pipelines, and the pipeline's learner with the best parameters."""
    inner = clone(model).set_params(
        **{path: search.estimator}, calibrate=False, **dict.fromkeys([*model.goals, "value", "action_cost"])
    )
    outer = clone(search).set_params(estimator=inner)
    for name in GRIDS:
        if grids := getattr(search, name, None):
            listed = [grids] if isinstance(grids, dict) else grids
            outer.set_params(**{name: [{f"{path}__{key}": grid[key] for key in grid} for grid in listed]})
    rng = model.random_stream()
    if getattr(outer, "random_state", 0) is None:
        outer.set_params(random_state=int(rng.integers(2**31)))
    routed = {} if data.weights is None else {"sample_weight": data.weights}
    if (data.blocks is not None or data.times is not None) and (search.cv is None or isinstance(search.cv, int)):
        outer.set_params(cv=inner_folds(data, search.cv or 5, rng))
    elif data.groups is not None:
        routed["groups"] = data.groups
    if outer.refit is True and not isinstance(outer.scoring, list | tuple | dict):
        outer.set_params(refit=False)
    with blamed_on(type(search).__name__):
        outer.fit(data.as_table().native, data.classes[data.y], **routed)
    scores = [values for name, values in outer.cv_results_.items() if name.startswith("mean_test")]
    if np.isnan(scores).all():
        raise ImbcoreError(
            f"Every score of the {type(search).__name__} failed. A scorer such as 'f1' needs the labels 0 and 1: "
            f"use imbcore.metric('f1'), which knows the positive class."
        )
    return outer, clone(inner).set_params(**outer.best_params_).learner
