"""What a stored cell depends on. If any of it changes, the cell is run again."""

import inspect
from collections.abc import Mapping
from importlib import metadata
from typing import Any

import joblib
import numpy as np

from imbcore.pipeline import Experiment
from imbcore_compare.sources import Sources

LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "polars")
EVERY_FIT = ("imbcore", "imbcore_tables", "imbcore_encoders")
"""The packages whose code runs although no method names it."""


def digest(*values: object) -> str:
    return str(joblib.hash(values, "sha1"))


class Keys:
    def __init__(self) -> None:
        self.sources = Sources()
        self.versions = [metadata.version(library) for library in LIBRARIES]

    def of_experiment(self, experiment: Experiment) -> str:
        """The data as it was typed, and what is measured on it."""
        data, schema = experiment.data, experiment.data.typed.schema
        columns = repr((schema.given_names, schema.used, schema.levels, data.classes.tolist()))
        measured = [
            experiment.positive,
            sorted(experiment.needs),
            experiment.random_state,
            experiment.measures,
            experiment.explained,
        ]
        return digest(
            columns,
            data.kinds,
            data.cells,
            data.y,
            data.weights,
            data.groups,
            data.times,
            repr(self._described(measured)),
        )

    def of_model(self, model: Any) -> str:
        return digest(repr((self.versions, list(map(self.sources.of_package, EVERY_FIT)), self._described(model))))

    def _described(self, value: Any) -> Any:
        """Parameters all the way down, each object with the source that defines it."""
        if isinstance(value, str):
            return value, self.sources.of_spec(value)
        if isinstance(value, int | float | np.generic | None):
            return value
        if isinstance(value, Mapping):
            return [(key, self._described(value[key])) for key in sorted(value, key=repr)]
        if isinstance(value, list | tuple):
            return [self._described(item) for item in value]
        if inspect.isroutine(value) or inspect.isclass(value):
            return value.__qualname__, self.sources.of_definition(value)
        if hasattr(value, "get_params"):
            return self._described([type(value), value.get_params()])
        return self._described([type(value), vars(value)]) if getattr(value, "__dict__", None) else digest(value)
