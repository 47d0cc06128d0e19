"""Text as one number: what its words say of the class."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from scipy import special

from imbcore import Array, Feature, Matrix, TypedRows, component, parallel_map
from imbcore.data import Content, Split
from imbcore_encoders.labels import LEAST_GAIN, Labels, SupervisedEncoder, class_suffixes, priors_of
from imbcore_encoders.terms import Terms, Texts

INVERSE_PENALTIES = (0.3, 1.0, 3.0, 10.0, 30.0)
AMPLE_RARE_ROWS = 200
"""Once so many rows outside the largest class are held out, more folds would hardly change the penalty."""


@component("text-score")
class TextScore(SupervisedEncoder):
    """The shift in log-odds that a logistic regression reads from the features of `tfidf`. It suits any learner.

    With more than two classes, each has a score against the rest. The penalty is chosen on held-out rows, and text
    that tells them nothing scores 0. `coefficients_` has a line for each of `terms_`.
    """

    takes: ClassVar[tuple[Content, ...]] = ("text",)
    takes_one_column: ClassVar[bool] = True
    stored_records: ClassVar[Mapping[str, type]] = {"terms": Terms}

    def learn_from(self, rows: TypedRows, labels: Labels, folds: list[Split]) -> Matrix:
        distinct, levels = Texts.of(rows)
        self.terms_, matrix = Terms.learn(distinct, np.bincount(levels))
        regression = Regression(matrix, levels, labels)
        self.inverse_penalty_ = regression.best_inverse_penalty(folds)
        scores = regression.out_of_fold(self.inverse_penalty_, folds)
        if regression.gain(scores, folds) < LEAST_GAIN:
            self.inverse_penalty_, scores = 0.0, np.zeros(scores.shape)
        self.coefficients_ = regression.coefficients(self.inverse_penalty_, slice(None))
        return scores

    def refolded(
        self, rows: TypedRows, y: Array, weights: Array | None, features: Matrix, foldings: list[list[Split]]
    ) -> list[Matrix]:
        if not self.inverse_penalty_:
            return [features] * len(foldings)
        distinct, levels = Texts.of(rows)
        regression = Regression(self.terms_.matrix(distinct), levels, Labels.of(y, weights))
        return parallel_map(lambda folds: regression.out_of_fold(self.inverse_penalty_, folds), foldings)

    def encode(self, rows: TypedRows) -> Matrix:
        if not self.inverse_penalty_:
            return np.zeros((len(rows), self.coefficients_.shape[1]))
        distinct, levels = Texts.of(rows)
        return (self.terms_.matrix(distinct) @ self.coefficients_)[levels]

    def features(self, columns: list[str]) -> list[Feature]:
        suffixes = class_suffixes(self.coefficients_.shape[1])
        return [Feature(f"{columns[0]}_text_score{suffix}", columns[0]) for suffix in suffixes]


class Regression:
    """Logistic regressions on some of the rows. Rows that have the same text count as one, of their total weight."""

    def __init__(self, matrix: Matrix, levels: Array, labels: Labels) -> None:
        self.matrix, self.levels, self.labels = matrix, levels, labels

    def coefficients(self, inverse_penalty: float, rows: Array | slice) -> Array:
        from imbcore_encoders.dual_logistic import fit_logistic  # It loads numba.

        tallies = self._tallies(rows)
        totals, offsets = tallies.sum(axis=1), special.logit(priors_of(tallies))

        def of_class(code: int) -> Array:
            return fit_logistic(
                self.matrix, inverse_penalty * tallies[:, code], inverse_penalty * totals, offsets[code]
            )

        return np.column_stack(parallel_map(of_class, range(self.labels.n_classes)[self.labels.outputs]))

    def out_of_fold(self, inverse_penalty: float, folds: list[Split]) -> Array:
        scores = np.zeros((len(self.levels), self.labels.n_classes))[:, self.labels.outputs]

        def score(fold: Split) -> None:
            train, test = fold
            distinct, places = np.unique(self.levels[test], return_inverse=True)
            scores[test] = (self.matrix[distinct] @ self.coefficients(inverse_penalty, train))[places]

        parallel_map(score, folds)
        return scores

    def gain(self, scores: Array, folds: list[Split]) -> float:
        """The log loss that the scores save on the folds' test rows."""
        labels, gain = self.labels, 0.0
        for train, test in folds:
            offsets = special.logit(priors_of(self._tallies(train)))[labels.outputs]
            signs = np.where(labels.y[test, None] == np.arange(labels.n_classes)[labels.outputs], 1, -1)
            saved = special.log_expit(signs * (offsets + scores[test])) - special.log_expit(signs * offsets)
            gain += labels.weights[test] @ saved.sum(axis=1)
        return gain

    def best_inverse_penalty(self, folds: list[Split]) -> float:
        held_out = np.cumsum([np.count_nonzero(self.labels.y[test]) for _, test in folds])
        folds = folds[: 1 + np.searchsorted(held_out, AMPLE_RARE_ROWS)]
        best, best_gain = 0.0, -np.inf
        for inverse_penalty in INVERSE_PENALTIES:
            if (gain := self.gain(self.out_of_fold(inverse_penalty, folds), folds)) <= best_gain:
                break
            best, best_gain = inverse_penalty, gain
        return best

    def _tallies(self, rows: Array | slice) -> Array:
        return self.labels.tallies(self.levels, self.matrix.shape[0], rows)
