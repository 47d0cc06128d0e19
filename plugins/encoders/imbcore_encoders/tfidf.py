from collections.abc import Mapping
from typing import ClassVar

import numpy as np

import imbcore
from imbcore import Array, Feature, Matrix, TypedRows, component
from imbcore.data import Content, Split
from imbcore_encoders.terms import Terms, Texts


@component("tfidf")
class Tfidf(imbcore.Encoder):
    """A sparse feature for each word, pair of words, and run of up to four characters. It suits linear learners."""

    takes: ClassVar[tuple[Content, ...]] = ("text",)
    takes_one_column: ClassVar[bool] = True
    stored_records: ClassVar[Mapping[str, type]] = {"terms": Terms}

    def learn(self, rows: TypedRows, y: Array, weights: Array | None) -> None:
        self.learn_and_encode(rows, y, weights, [])

    def learn_and_encode(self, rows: TypedRows, y: Array, weights: Array | None, folds: list[Split]) -> Matrix:
        distinct, levels = Texts.of(rows)
        self.terms_, matrix = Terms.learn(distinct, np.bincount(levels))
        return matrix.astype(np.float64)[levels]

    def encode(self, rows: TypedRows) -> Matrix:
        distinct, levels = Texts.of(rows)
        return self.terms_.matrix(distinct).astype(np.float64)[levels]

    def features(self, columns: list[str]) -> list[Feature]:
        terms = [*(f"word_{word}" for word in self.terms_.words), *(f"piece_{piece}" for piece in self.terms_.pieces)]
        return [Feature(f"{columns[0]}_{term}", columns[0]) for term in terms]
