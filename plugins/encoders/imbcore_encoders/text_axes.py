"""Text as a point, without labels: latent semantic analysis. Samplers measure distances between such points."""

from typing import Self

import attrs
import numpy as np
from sklearn.utils.extmath import randomized_svd

from imbcore import Array, TypedRows
from imbcore.compute import one_blas_thread, spans
from imbcore_encoders.terms import Terms, Texts

N_AXES, MOST_TEXTS, TEXTS_PER_BLOCK = 32, 3000, 20_000


@attrs.frozen(eq=False)
class TextAxes:
    """The main directions of a column's TF-IDF."""

    terms: Terms
    axes: Array
    centre: Array

    @classmethod
    def learn(cls, rows: TypedRows, index: int) -> Self:
        distinct, levels = Texts.of(rows, index)
        sample = slice(None, None, 1 + len(distinct) // MOST_TEXTS)
        terms, matrix = Terms.learn(distinct[sample], np.bincount(levels)[sample])
        with one_blas_thread():
            axes = randomized_svd(matrix, min(N_AXES, *matrix.shape), n_iter=2, random_state=0)[2].T.copy()
        return cls(terms, axes, (matrix @ axes).mean(axis=0, dtype=np.float64))

    def encode(self, rows: TypedRows, index: int) -> Array:
        """Points of length 1. Unrelated texts then lie as far apart as two values of a standardised number."""
        distinct, levels = Texts.of(rows, index)
        blocks = [self.terms.matrix(distinct[span]) @ self.axes for span in spans(len(distinct), TEXTS_PER_BLOCK)]
        points = np.concatenate(blocks) - self.centre
        points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-3)
        return np.asarray(points[levels])
