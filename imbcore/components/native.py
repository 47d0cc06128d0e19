"""Columns as they are, for the boosters of other libraries, which split on categories and missing values themselves."""

from collections import Counter
from collections.abc import Collection
from typing import Any, ClassVar

import numpy as np

from imbcore.arrays import Array, Matrix
from imbcore.components.encoder import Encoder, Feature
from imbcore.components.parameters import component
from imbcore.data.schema import Content, TypedRows

MOST_LEVELS = 254
"""With the one level that stands for the rest, as many as scikit-learn's boosting takes."""
LARGEST = 1e38
"""The boosters work in single precision."""


@component()
class NativeColumns(Encoder):
    """A number stays as it is, or missing. A category is the number of its level among the commonest."""

    takes: ClassVar[Collection[Content]] = ("numbers", "categories")

    def learn(self, rows: TypedRows, y: Array, weights: Array | None) -> None:
        self.slots_, self.levels_ = {}, {}
        for index, levels in rows.schema.levels.items():
            counts = np.bincount(rows.cells[:, index].astype(np.intp), minlength=len(levels))
            frequent = np.sort(np.argsort(-counts, kind="stable")[:MOST_LEVELS])
            self.slots_[index] = np.full(len(levels) + 1, len(frequent))  # The last is that of every unseen level.
            self.slots_[index][frequent] = np.arange(len(frequent))
            self.levels_[index] = distinct_names([*(levels[code] or "is_empty" for code in frequent), "other"])

    def encode(self, rows: TypedRows) -> Matrix:
        features = np.clip(rows.cells, -LARGEST, LARGEST, dtype=np.float64)
        for index, slots in self.slots_.items():
            features[:, index] = slots.take(rows.cells[:, index].astype(np.intp), mode="clip")
        return features

    def features(self, columns: list[str]) -> list[Feature]:
        return [
            Feature(f"{name}_level" if index in self.levels_ and name in columns[:index] else name, name)
            for index, name in enumerate(columns)
        ]

    def category_levels(self) -> dict[int, list[str]]:
        return self.levels_


def booster_frame(features: Array, names: list[str], category_levels: dict[int, list[str]]) -> Any:
    """All four boosters find the categories in a pandas frame."""
    import pandas as pd

    frame = pd.DataFrame(features, columns=names, copy=False)
    for index, levels in category_levels.items():
        frame[names[index]] = pd.Categorical.from_codes(features[:, index].astype(np.intp), levels)
    return frame


def distinct_names(names: list[str]) -> list[str]:
    """A name that was there before gets underscores."""
    taken, seen, distinct = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        if seen[name] > 1:
            while name in taken:
                name += "_"
            taken.add(name)
        distinct.append(name)
    return distinct
