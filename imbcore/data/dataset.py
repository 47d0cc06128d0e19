"""Training rows as samplers, selectors and learners see them."""

import copy
from collections.abc import Collection, Mapping
from typing import Any, Self

import numpy as np

from imbcore.arrays import Array, Matrix, Rng
from imbcore.data.copies import copy_groups, joined_groups
from imbcore.data.encoding import Encoding
from imbcore.data.labels import by_size, read_labels, require_label
from imbcore.data.plan import Plan
from imbcore.data.row_values import read_groups, read_weights
from imbcore.data.schema import Schema
from imbcore.data.tables import Kind, Table, as_table
from imbcore.errors import ImbcoreError
from imbcore.lazy import lazy
from imbcore.neighbours import Space


class Dataset:
    """Rows with class codes. Whatever takes a pass over the table is computed on first use.

    Code 0 is the largest class of the real rows, so that with two classes 1 is the minority.
    """

    y: Array
    """Each row's class code."""
    classes: Array
    """The label that each code stands for."""
    weights: Array | None
    groups: Array | None
    scale = True
    """Whether distances use standardised columns."""
    scale_features = True
    keep: Collection[str] | str | None = None
    """A pipeline's `keep`, under which the columns are typed for learning. With None, their dtypes alone tell."""
    group_copies = True
    positive: int | None = None
    """The code of the class of interest, if a pipeline has one."""
    memory: dict[bytes, Any] | None = None
    """Where several models learn from these same rows, the draws that they can share."""
    portion = 1.0
    """The share of the training rows that an inner fold trains on. Absolute row counts shrink with it."""

    def __init__(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> None:
        self._table = as_table(X)
        self.classes, self.y = by_size(*read_labels(y))
        self.weights, self.groups = read_weights(sample_weight), read_groups(groups)
        for name, values in (("y", self.y), ("sample_weight", self.weights), ("groups", self.groups)):
            if values is not None and len(values) != self._table.shape[0]:
                raise ImbcoreError(f"X has {self._table.shape[0]:,} rows, but {name} has {len(values):,}.")
        self._table.check_finite()

    def __len__(self) -> int:
        return len(self.y)

    @lazy
    def counts(self) -> Array:
        """The number of rows of each class."""
        return np.bincount(self.y, minlength=len(self.classes))

    @property
    def row_weights(self) -> Array:
        """`weights`, or 1 for every row if there are none."""
        return np.ones(len(self)) if self.weights is None else self.weights

    def rows_of(self, code: int) -> Array:
        return np.flatnonzero(self.y == code)

    def label(self, code: int) -> Any:
        """A class's label as a plain Python value, for messages."""
        return self.classes[code : code + 1].tolist()[0]

    def code_of(self, label: object) -> int:
        """The code of a label that a user named."""
        return require_label(label, self.classes)

    def require_two_classes(self) -> None:
        if np.count_nonzero(self.counts) < 2:
            raise ImbcoreError(f"The rows hold one class, {self.label(self.y[0])!r}. At least two are needed.")

    @lazy
    def _typed(self) -> tuple[Schema, Matrix]:
        return Schema.of(self._table) if self.keep is None else Schema.of_features(self._table, self.keep)

    @lazy
    def cells(self) -> Matrix:
        """One float per cell, in its own units: NaN where missing, days for a time, a level's number for a category."""
        return self._typed[1]

    @lazy
    def encoding(self) -> Encoding:
        """What was learnt from the real rows: `kinds`, `means` and `spreads` per column."""
        return Encoding.learn(*self._typed)

    @property
    def kinds(self) -> Array:
        return self.encoding.kinds

    @lazy
    def features(self) -> Matrix:
        """The finite matrix that learners see."""
        return self.encoding.features(self.cells, self.scale_features)

    @property
    def points(self) -> Matrix:
        """The same matrix as a sampler should see it, for k-means and the like: standardised if distances are."""
        return self.features if self.scale == self.scale_features else self.encoding.features(self.cells, self.scale)

    @property
    def space(self) -> Space:
        """The rows as points, for neighbour queries."""
        encoding = self.encoding
        return Space(self.cells, encoding.means, encoding.spreads if self.scale else None, self.kinds == Kind.CATEGORY)

    @lazy
    def copies(self) -> Array | None:
        """A group for each row and its copies, if there are any that splits must keep together."""
        return copy_groups(self.cells) if self.group_copies else None

    @lazy
    def blocks(self) -> Array | None:
        """What no split may part: the user's groups, joined by copies."""
        return joined_groups(self.groups, self.copies)

    @lazy
    def sources(self) -> Array:
        """For each row, the real row that it is or that seeded it; -1 if that is not known."""
        return np.arange(len(self))

    @lazy
    def is_new(self) -> Array:
        """Which rows a sampler added, copies included."""
        return np.zeros(len(self), bool)

    def apply(self, plan: Plan, rng: Rng) -> "Dataset":
        """The rows that a plan makes of these."""
        return Resampled(self, plan, int(rng.integers(2**63)))

    def take(self, rows: Array) -> "Dataset":
        """These rows in input order, with the encoding that all were given. A row named twice is there twice."""
        return Resampled(self, Plan.keep(rows), seed=0)

    def unscaled(self) -> Self:
        """The same rows, with distances in the columns' own units."""
        view = copy.copy(self)
        view.scale = False
        return view

    def forget_cells(self) -> None:
        """Free the cells, which are made again if they are needed."""
        self.__dict__.pop("cells", None)
        self.__dict__.pop("_typed", None)

    def remembering(self) -> Self:
        """The same rows. Models that are fitted to this view share the draws that they would make alike."""
        view = copy.copy(self)
        view.memory = {}
        return view

    def with_weights(self, weights: Array | None) -> Self:
        view = copy.copy(self)
        view.weights, view.memory = weights, None
        return view

    def with_class_weight(self, class_weight: Mapping[Any, float] | str | None) -> Self:
        """The same rows, each weight multiplied by its class's: given by label, or "balanced" for equal totals."""
        if class_weight is None:
            return self
        if isinstance(class_weight, str):
            totals = np.bincount(self.y, self.weights, len(self.classes))
            factors = totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, 1)
        else:
            factors = np.ones(len(self.classes))
            for label, factor in class_weight.items():
                factors[self.code_of(label)] = factor
        return self.with_weights(factors[self.y] * self.row_weights)

    def split(self, train: Array, test: Array) -> tuple["Dataset", Matrix]:
        """The `train` rows with an encoding learnt from them alone, and the `test` rows' features under it."""
        inner = self.take(train)
        inner.portion = self.portion * len(train) / len(self)
        inner.encoding = Encoding.learn(self.encoding.schema, inner.cells)
        inner.features = inner.encoding.features(inner.cells, self.scale_features)
        return inner, inner.encoding.features(self.cells[test], self.scale_features)

    def as_table(self) -> Table:
        """These rows in the user's container."""
        return self._table


class Resampled(Dataset):
    """What a plan makes of another data set. The encoding stays that of the real rows."""

    def __init__(self, parent: Dataset, plan: Plan, seed: int) -> None:
        plan.check(len(parent))
        self.parent, self.plan, self.seed = parent, plan, seed
        self.classes, self.portion, self.positive = parent.classes, parent.portion, parent.positive
        self.scale, self.scale_features, self.group_copies = parent.scale, parent.scale_features, parent.group_copies
        self.parent_rows = rows = plan.sources
        self.y = parent.y[rows]
        self.groups = None if parent.groups is None else parent.groups[rows]
        self.weights = None if parent.weights is None else plan.sample_weights(parent.weights)

    @lazy
    def encoding(self) -> Encoding:
        return self.parent.encoding

    @lazy
    def cells(self) -> Matrix:
        if self.plan.only_copies:
            return self.parent.cells[self.parent_rows]
        from imbcore.data.mixing import mix_cells

        return mix_cells(self.parent.cells, self.plan, self.kinds, self.seed)

    @lazy
    def features(self) -> Matrix:
        if self.plan.only_copies:
            return self.parent.features[self.parent_rows]
        return self.encoding.features(self.cells, self.scale_features)

    @lazy
    def sources(self) -> Array:
        sources = self.parent.sources[self.parent_rows]
        if not self.plan.is_traceable:
            sources[len(self.plan.kept) :] = -1
        return sources

    @lazy
    def is_new(self) -> Array:
        return np.concatenate([self.parent.is_new[self.plan.kept], np.ones(len(self.plan.donors), bool)])

    def as_table(self) -> Table:
        before = self.parent.as_table()
        if self.plan.only_copies:
            return as_table(before.take(self.parent_rows))
        from imbcore.data.mixing import mix_table

        return as_table(mix_table(before, self.plan, self.kinds, self.seed))
