"""What a stored cell depends on. If any of it changes, the cell is run again."""

import inspect
import sys
from collections.abc import Mapping
from importlib import metadata
from typing import Any

import joblib
import numpy as np

from imbcore.pipeline import Experiment
from imbcore_compare.environment import IMPORT_NAMES, Environment, describe
from imbcore_compare.fingerprints import Fingerprints
from imbcore_compare.serialization import FILE_MODULE_PREFIX

LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "polars")
EVERY_FIT = ("imbcore", "imbcore_tables", "imbcore_encoders")
"""The packages whose code runs although no method names it."""


def digest(*values: object) -> str:
    return str(joblib.hash(values, "sha1"))


class Keys:
    """Hashes of data sets and of models, with the code that they reach."""

    def __init__(self) -> None:
        self.fingerprints = Fingerprints()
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
        return digest(repr((self.versions, list(map(self.fingerprints.of_package, EVERY_FIT)), self._described(model))))

    def environment(self, components: Any) -> Environment:
        """The code that a worker must share with this process, for its cells to deserve the keys made here."""
        self.of_model(components)
        fingerprints = self.fingerprints
        bundled = {entry.module.partition(".")[0] for entry in metadata.distribution("imbcore").entry_points}
        libraries, required, optional = list(LIBRARIES), {*bundled, *EVERY_FIT, "imbcore_compare"}, set()
        for package in sorted(fingerprints.packages - required - sys.stdlib_module_names):
            if package == "__main__" or package.startswith(FILE_MODULE_PREFIX):  # These travel with each task.
                continue
            if fingerprints.is_plugin(package):
                required.add(package)
            elif not fingerprints.is_library(package):
                optional.add(package)
            elif package not in (*LIBRARIES, *IMPORT_NAMES.values()):
                libraries.append(package)
        return describe(libraries, required, optional)

    def _described(self, value: Any) -> Any:
        """Parameters all the way down, each object with the source that defines it."""
        if isinstance(value, str):
            return value, self.fingerprints.of_spec(value)
        if isinstance(value, int | float | np.generic | None):
            return value
        if isinstance(value, Mapping):
            return [(key, self._described(value[key])) for key in sorted(value, key=repr)]
        if isinstance(value, list | tuple):
            return [self._described(item) for item in value]
        if inspect.isroutine(value) or inspect.isclass(value):
            return value.__qualname__, self.fingerprints.of_definition(value)
        if hasattr(value, "get_params"):
            return self._described([type(value), value.get_params()])
        if getattr(value, "__dict__", None):
            return self._described([type(value), vars(value)])
        return digest(value)
