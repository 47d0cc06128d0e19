"""What the wrappers of other libraries' objects share."""

import contextlib
from collections.abc import Iterator
from typing import Any

import sklearn
from sklearn.base import clone

from imbcore.arrays import Rng
from imbcore.errors import ImbcoreError


def seeded_copy(estimator: Any, rng: Rng, keep_seeds: bool) -> Any:
    """An unfitted copy whose `random_state` parameters come from the stream."""
    copy = clone(estimator, safe=False)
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
