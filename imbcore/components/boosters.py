"""What LightGBM, XGBoost and CatBoost must be told to behave as a part: quietly, repeatably, and within the cores."""

import contextlib
import importlib.util
import re
from collections.abc import Iterator
from typing import Any

from imbcore.arrays import Rng
from imbcore.components.foreign import is_frozen, nested_in
from imbcore.components.native import distinct_names
from imbcore.compute.parallel import idle_cores

THREADS = {"lightgbm": "n_jobs", "xgboost": "n_jobs", "catboost": "thread_count"}
"""By library, the parameter that counts its threads."""
RESERVED = {"lightgbm": r'[\[\]{}":,\s]', "xgboost": r"[\[\]<]"}
"""What a library refuses in a column's name."""
DEFAULTS: dict[str, list[tuple[str, Any, tuple[str, ...]]]] = {
    "lightgbm": [
        ("verbose", -1, ("verbosity",)),
        ("deterministic", True, ()),
        ("force_col_wise", True, ("force_row_wise",)),
    ],
    "xgboost": [],
    "catboost": [
        ("verbose", False, ("silent", "logging_level")),
        ("allow_writing_files", False, ("train_dir",)),
    ],
}
"""Each parameter, its value, and the other parameters by which a user may have said otherwise."""


def boosters_in(estimator: Any) -> list[tuple[str, Any]]:
    """Each with the name of its library."""
    if is_frozen(estimator):
        return []
    return [
        (library, part)
        for part in nested_in(estimator)
        for library in THREADS.keys() & {base.__module__.partition(".")[0] for base in type(part).__mro__}
    ]


def is_tree_booster(estimator: Any) -> bool:
    """Whether this is itself a booster of trees, scikit-learn's too."""
    is_booster = _is_scikit_learns(estimator) or any(part is estimator for _, part in boosters_in(estimator))
    return is_booster and getattr(estimator, "booster", None) != "gblinear"


def _is_scikit_learns(estimator: Any) -> bool:
    return "HistGradientBoostingClassifier" in (base.__name__ for base in type(estimator).__mro__)


def set_directions(estimator: Any, directions: list[int]) -> None:
    """By feature, whether class 1 must rise with it (1), or fall (-1)."""
    if _is_scikit_learns(estimator):
        estimator.set_params(monotonic_cst=directions)
    else:
        is_xgboost = boosters_in(estimator)[0][0] == "xgboost"
        estimator.set_params(monotone_constraints=tuple(directions) if is_xgboost else directions)


def takes_frames(estimator: Any) -> bool:
    """A booster finds names, categories and missing values in a pandas frame."""
    return is_tree_booster(estimator) and importlib.util.find_spec("pandas") is not None


def accepted_names(estimator: Any, names: list[str]) -> list[str]:
    for library, _ in boosters_in(estimator):
        if library in RESERVED:
            names = [re.sub(RESERVED[library], "_", name) or "_" for name in names]
    return distinct_names(names)


def allow_categories(estimator: Any, names: list[str]) -> None:
    """LightGBM and scikit-learn need no telling."""
    for library, booster in boosters_in(estimator):
        if library == "xgboost":
            booster.set_params(enable_categorical=True)
        elif library == "catboost":
            booster.set_params(cat_features=list(dict.fromkeys([*(booster.get_param("cat_features") or ()), *names])))


def set_defaults(estimator: Any, rng: Rng) -> None:
    for library, booster in boosters_in(estimator):
        given = {name for name, value in booster.get_params().items() if value is not None}
        defaults = DEFAULTS[library]
        if library == "catboost":  # It lists only the parameters that are set, so its seed was not found.
            defaults = [*defaults, ("random_seed", int(rng.integers(2**31)), ("random_state",))]
        booster.set_params(**{name: value for name, value, others in defaults if given.isdisjoint({name, *others})})


@contextlib.contextmanager
def foreign_threads(estimator: Any) -> Iterator[None]:
    """Let an estimator fit on the cores that are idle, and on no more."""
    boosters = boosters_in(estimator)
    with idle_cores() as count:
        for library, booster in boosters:
            asked = booster.get_params().get(THREADS[library]) or count
            booster.set_params(**{THREADS[library]: min(asked, count) if asked > 0 else count})
        yield
    for library, booster in boosters:
        if library != "catboost":  # Predictions are spread over the cores in blocks. CatBoost takes this per call.
            booster.set_params(n_jobs=1)


def prediction_arguments(estimator: Any) -> dict[str, Any]:
    return {"thread_count": 1} if type(estimator).__module__.startswith("catboost") else {}
