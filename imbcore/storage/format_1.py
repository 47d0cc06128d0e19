"""The migration of model format 1, which nothing else knows of.

Format 1 is one skops file that names each class by its import path in release 0.1.0. Its objects are loaded as plain
holders of their attributes, and each then becomes today's object, as version 1 of that one's state.
"""

import copy
import functools
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from imbcore.data.rows import STANDARD_ENCODER
from imbcore.storage import foreign
from imbcore.storage.names import restored, type_named
from imbcore.storage.trust import Trust

FILE_NOTES = {"target", "identifiers", "unnamed_columns", "missing", "numbers", "dates"}
"""The command line kept what it knew of the training file in the notes, under exactly these keys."""


@functools.cache
def _names() -> dict[str, dict[str, str]]:
    """By import path, today's name. A class with none was merged into others, and becomes a dict."""
    names: dict[str, dict[str, str]] = json.loads(Path(__file__).with_name("format_1_classes.json").read_bytes())
    return names


class Holder:
    """The attributes of an object of release 0.1.0. A deep copy of it is today's object."""

    path: ClassVar[str]

    def __deepcopy__(self, memo: dict[Any, Any]) -> Any:
        state, name = copy.deepcopy(vars(self), memo), _names()[self.path]
        if name == {"record": "pipeline"} and "encoding_" in state:
            state |= _schema_and_encoder(state.pop("encoding_"), state["scale"], memo["notes"])
        return restored(type_named(name), state, version=1) if name else state


def __getattr__(path: str) -> type:
    """skops looks each class up in a module, so this one has a holder under every old import path."""
    if path not in _names():
        raise AttributeError(path)
    return type(path, (Holder,), {"path": path})


def read(archive: zipfile.ZipFile, manifest: Mapping[str, Any], trust: Trust) -> Any:
    payload = foreign.edited(archive.read("model.skops"), _as_holder)
    trust.require(foreign.types_in(payload) - {f"{__name__}.{path}" for path in _names()})
    notes = manifest["notes"] if manifest["notes"].keys() >= FILE_NOTES else {}
    return copy.deepcopy(foreign.loads(payload), {"notes": notes})  # type: ignore[dict-item]


def _as_holder(node: dict[str, Any]) -> dict[str, Any]:
    path = f"{node.get('__module__')}.{node.get('__class__')}"
    return node | {"__module__": __name__, "__class__": path} if path in _names() else node


def _schema_and_encoder(encoding: dict[str, Any], scale: bool, notes: Mapping[str, Any]) -> dict[str, Any]:
    def record(name: str, state: dict[str, Any]) -> Any:
        return restored(type_named({"record": name}), state, version=1)

    fields, incomplete = encoding["schema"], encoding["incomplete"]
    # The share of missing values was not kept. The whole of them never makes a later table look worse.
    missing_shares = np.isin(np.arange(len(encoding["kinds"])), incomplete).astype(np.float64)
    learnt = {name: encoding[name] for name in ("kinds", "means", "spreads")}
    statistics = record("column-statistics", learnt | {"missing_shares": missing_shares})
    if notes:
        indices = {fields["given_names"][position]: index for index, position in enumerate(fields["used"])}
        for kind in ("numbers", "dates"):
            known = (name for name in notes[kind] if name in indices)
            fields["spellings"] |= {indices[name]: record(kind, notes[kind][name]) for name in known}
        fields |= {name: notes[name] for name in ("target", "identifiers", "missing")}
        fields["headerless_names"] = notes["unnamed_columns"]
    encoder = {
        "scale": scale,
        "statistics_": statistics,
        "levels_": {index: fields["levels"][index] for index in encoding["hot_levels"]},
        **{f"{name}_": encoding[name] for name in ("hot_levels", "cycles", "is_sparse")},
    }
    n_numeric, n_hot = len(statistics.numeric), sum(map(len, encoding["hot_levels"].values()))
    return {
        "schema_": record("table-schema", fields | {"statistics": statistics}),
        "encoder_": restored(type_named({"component": STANDARD_ENCODER}), encoder, version=1),
        "n_features_out_": max(1, n_numeric + len(incomplete) + 2 * len(encoding["cycles"]) + n_hot),
    }
