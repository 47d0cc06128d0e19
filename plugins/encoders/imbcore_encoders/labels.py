"""What the encoders that learn from labels share."""

from abc import abstractmethod
from typing import ClassVar, NamedTuple, Self

import numpy as np

import imbcore
from imbcore import Array, Matrix, TypedRows, component
from imbcore.data import Split, Splitter

LEAST_GAIN = 1.0
"""In nats of held-out log loss. A feature that saves less is taken for noise, and is 0 in every row."""


class Labels(NamedTuple):
    """The training rows' class codes, and weights whose mean is 1."""

    y: Array
    weights: Array
    n_classes: int

    @classmethod
    def of(cls, y: Array, weights: Array | None) -> Self:
        return cls(y, np.ones(len(y)) if weights is None else weights / (weights.mean() or 1), int(y.max()) + 1)

    @property
    def outputs(self) -> slice:
        """The classes that get a feature. Of two, the second tells all."""
        return slice(1 if self.n_classes == 2 else 0, None)

    def tallies(self, levels: Array, n_levels: int, rows: Array | slice) -> Array:
        """By level and class, the weight of these rows."""
        slots = levels[rows] * self.n_classes + self.y[rows]
        return np.bincount(slots, self.weights[rows], n_levels * self.n_classes).reshape(n_levels, -1)


def priors_of(tallies: Array) -> Array:
    """Each class's share, which is never 0 or 1."""
    totals: Array = np.ones(len(tallies)) @ tallies + 0.01
    priors: Array = totals / totals.sum()
    return priors


def class_suffixes(n_outputs: int) -> list[str]:
    """Classes are numbered from the largest."""
    return [""] if n_outputs == 1 else [f"_{code}" for code in range(n_outputs)]


@component()
class SupervisedEncoder(imbcore.Encoder):
    """An encoder that judges on held-out rows how far to trust the labels."""

    uses_labels: ClassVar[bool] = True

    @abstractmethod
    def learn_from(self, rows: TypedRows, labels: Labels, folds: list[Split]) -> Matrix:
        """Fit, and give the rows' out-of-fold features. A row that no fold tests gets those of an unseen value."""

    def learn(self, rows: TypedRows, y: Array, weights: Array | None) -> None:
        self.learn_and_encode(rows, y, weights, [])

    def learn_and_encode(self, rows: TypedRows, y: Array, weights: Array | None, folds: list[Split]) -> Matrix:
        folds = folds or Splitter(y).whole_class_folds(5, np.random.default_rng(0))
        return self.learn_from(rows, Labels.of(y, weights), folds)

    def encode_new(self, rows: TypedRows, donors: TypedRows, donors_features: Matrix) -> Matrix:
        """Any other row's features might rest on the donor's label."""
        return donors_features
