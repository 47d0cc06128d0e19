"""Training rows as samplers, selectors and learners see them."""

import copy
import functools
import operator
from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Any, NoReturn, Self, TypeVar

import attrs
import numpy as np

from imbcore.arrays import Array, Matrix, Rng
from imbcore.compute.neighbours import Space
from imbcore.data.copies import copy_groups, joined_groups, leaves_a_past
from imbcore.data.labels import by_size, read_labels, require_label
from imbcore.data.plan import Plan
from imbcore.data.row_values import read_groups, read_times, read_weights
from imbcore.data.rows import PlannedRows, Rows
from imbcore.data.schema import Schema, TypedRows
from imbcore.data.statistics import ColumnStatistics
from imbcore.data.tables import Kind, Table, as_table, position_of
from imbcore.data.text_points import text_as_numbers
from imbcore.errors import ImbcoreError
from imbcore.lazy import lazy

Value = TypeVar("Value")
FIELDS = ("rows", "y", "classes", "weights", "groups", "times", "positive", "portion", "held_out", "settings")
_fields_of = operator.attrgetter(*FIELDS)


@attrs.frozen
class Settings:
    """How a pipeline wants its rows treated."""

    encoder: Any = None
    """The fitted encoder that makes `features`. None stands for the standard one."""
    scale: bool = True
    """Whether distances use standardised columns."""
    group_copies: bool = True
    heeds_synthetic_mark: bool = True
    """False where the column that would mark synthetic rows is kept as a feature."""
    monotone: Mapping[int, int] = attrs.field(factory=dict)
    """By column of the cells, 1 if the score of class code 1 must not fall as it rises, or -1 if it must not rise."""


class Dataset:
    """Rows, with their classes, weights, groups and times. It never changes: `replace` makes a changed view.

    A class is a code. Code 0 is the largest class of the real rows, so that with two classes 1 is the minority.
    Whatever takes a pass over the table is computed on first use.

    Parameters
    ----------
    X, y
        A table, and a label for each row.
    sample_weight, groups, times
        A value for each row, or None.
    text
        Columns of free text, if they do not look it.

    Attributes
    ----------
    y, classes
        Each row's class code, and the label that each code stands for.
    weights, groups, times
        A value for each row, or None. Groups are numbered from 0.
    positive
        The code of the class of interest, if a pipeline has one.
    portion
        The share of the training rows that an inner fold trains on. Absolute row counts shrink with it.
    held_out
        Real rows that a learner may watch, to know when to stop, or None. It must not learn from them.

    Examples
    --------
    >>> data = imbcore.Dataset([[1.0], [2.0], [9.0]], ["ok", "ok", "fraud"])
    >>> data.y.tolist(), data.label(1), data.replace(weights=np.ones(3) / 2).row_weights.tolist()
    ([0, 0, 1], 'fraud', [0.5, 0.5, 0.5])
    """

    rows: Rows
    y: Array
    classes: Array
    weights: Array | None
    groups: Array | None
    times: Array | None
    positive: int | None
    portion: float
    held_out: "Dataset | None"
    settings: Settings

    def __init__(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        times: Any = None,
        *,
        text: Collection[str] = (),
    ) -> None:
        table = as_table(X)
        classes, codes = by_size(*read_labels(y))
        context = {"weights": read_weights(sample_weight), "groups": read_groups(groups), "times": read_times(times)}
        for name, values in zip(("y", "sample_weight", "groups", "times"), (codes, *context.values()), strict=True):
            if values is not None and len(values) != table.shape[0]:
                raise ImbcoreError(f"X has {table.shape[0]:,} rows, but {name} has {len(values):,}.")
        table.check_finite()
        rows = Rows(table, functools.partial(Schema.infer, text=[position_of(name, table, "text") for name in text]))
        vars(self).update(context, rows=rows, y=codes, classes=classes)
        vars(self).update(positive=None, portion=1.0, held_out=None, settings=Settings())

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"A Dataset never changes. Make a changed view with replace({name}=...).")

    def replace(self, **changes: Any) -> Self:
        """A view with other `weights`, `groups`, `times`, `positive` or `portion`. It shares all that is computed."""
        if unknown := changes.keys() - FIELDS:
            raise TypeError(f"A Dataset has no field {unknown.pop()!r}.")
        view = object.__new__(type(self))
        vars(view).update(zip(FIELDS, _fields_of(self), strict=True), **changes)
        return view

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
        """The numbers of a class's rows."""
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

    @property
    def typed(self) -> TypedRows:
        """The rows as an encoder is given them."""
        return self.rows.typed

    @property
    def cells(self) -> Matrix:
        """One float per cell, in its own units: NaN where missing, days for a time, a level's number for a category.

        Where distances are standardised, wild cells are drawn in. `typed.cells` has them as they are.
        """
        if not (self.scale and self.statistics.fences):
            return self.typed.cells
        return self.rows.cached("tamed", lambda: self.statistics.tamed(self.typed.cells))

    @property
    def statistics(self) -> ColumnStatistics:
        """What the real rows show of each column of `cells`: `kinds`, `means` and `spreads`."""
        return self.rows.statistics

    @property
    def kinds(self) -> Array:
        """The `Kind` of each column of `cells`."""
        return self.rows.statistics.kinds

    @property
    def scale(self) -> bool:
        """Whether distances use standardised columns."""
        return self.settings.scale

    @property
    def encoder(self) -> Any:
        """The fitted encoder that makes `features`."""
        return self.settings.encoder or self.rows.standard_encoder(scale=True)

    @property
    def features(self) -> Matrix:
        """The finite matrix that learners see."""
        return self.rows.encoded(self.encoder)

    @property
    def n_features(self) -> int:
        """The width of `features`, without making them."""
        made = self.rows.cache.get(self.encoder)
        return int((self.encoder.encode(self.typed.take(slice(0, 1))) if made is None else made).shape[1])

    @property
    def directions(self) -> Array:
        """By feature, 1 if the score of class code 1 must not fall as it rises, -1 if it must not rise, or else 0."""
        if not self.settings.monotone:
            return np.zeros(self.n_features, np.int8)
        # The feature that is a column itself has that column's name.
        by_name = {f"#{index}": direction for index, direction in self.settings.monotone.items()}
        features = self.encoder.features([f"#{index}" for index in range(len(self.typed.schema.used))])
        return np.array([by_name.get(feature.name, 0) for feature in features], np.int8)

    @property
    def points(self) -> Matrix:
        """The finite matrix for k-means and the like: the standard encoding, standardised if distances are."""
        return self.rows.encoded(self.rows.standard_encoder(self.scale))

    def points_of(self, rows: Array | slice) -> Matrix:
        """The `points` of some rows, without making those of the others."""
        return self.rows.standard_encoder(self.scale).encode(self.typed.take(rows))

    @property
    def space(self) -> Space:
        """The rows as points, for neighbour queries."""
        if self.typed.schema.texts:
            return self.with_text_as_numbers().space
        spreads = self.statistics.spreads if self.scale else None
        return Space(self.cells, self.statistics.means, spreads, self.kinds == Kind.CATEGORY)

    @property
    def copies(self) -> Array | None:
        """A group for each row and its copies, if there are any that splits must keep together."""
        if not self.settings.group_copies or self.times is not None:  # Equal rows at different times are no copies.
            return None
        return self.rows.cached("copies", lambda: copy_groups(self.typed.one_per_column(), self.y))

    @lazy
    def blocks(self) -> Array | None:
        """What no split may part: the groups, or else the entities that an identifier shows, joined by copies."""
        groups = self.groups
        if groups is None and self.settings.group_copies:
            groups = self.rows.entities
            if groups is not None and not leaves_a_past(groups, self.times):
                groups = None
        return joined_groups(groups, self.copies)

    @property
    def sources(self) -> Array:
        """For each row, the real row that it is or that seeded it; -1 if that is not known."""
        return self.rows.sources

    @property
    def is_new(self) -> Array:
        """Which rows a sampler added, copies included."""
        return self.rows.is_new

    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """`compute()`, once for all views of these rows. It must not depend on their weights, groups or times."""
        return self.rows.cached((key, self.scale), compute)

    def apply(self, plan: Plan, rng: Rng) -> Self:
        """The rows that a plan makes of these."""
        return self._planned(plan, int(rng.integers(2**63)))

    def take(self, rows: Array) -> Self:
        """These rows in input order, with the encoding that all were given. A row named twice is there twice."""
        return self._planned(Plan.keep(rows), seed=0)

    def _planned(self, plan: Plan, seed: int) -> Self:
        plan.check(len(self))
        rows = PlannedRows(self.rows, plan, seed)
        return self.replace(
            rows=rows,
            y=self.y[rows.parent_rows],
            weights=None if self.weights is None else plan.sample_weights(self.weights),
            groups=None if self.groups is None else self.groups[rows.parent_rows],
            times=None if self.times is None else self.times[rows.parent_rows],
        )

    def with_settings(self, **changes: Any) -> Self:
        return self.replace(settings=attrs.evolve(self.settings, **changes))

    def unscaled(self) -> Self:
        """The same rows, with distances in the columns' own units."""
        return self.with_settings(scale=False)

    def with_typed(self, typed: TypedRows, statistics: ColumnStatistics) -> Self:
        """The same rows with other cells."""
        return self.replace(rows=self.rows.retyped(typed, statistics))

    def relearnt(self) -> Self:
        """The same rows, with `statistics` of their own in place of those of the rows that they were taken from."""
        # Through a copy, so that the new view alone holds the cells.
        typed = attrs.evolve(copy.copy(self.rows).typed, fences=self.statistics.fences)
        return self.with_typed(typed, typed.statistics)

    def with_features(self, features: Matrix) -> Self:
        """The same rows, which learners see as this matrix."""
        return self.replace(rows=self.rows.with_features(self.encoder, features), held_out=None)

    def with_text_as_numbers(self) -> Self:
        """The same rows for measuring distances. In their `cells`, each text is the coordinates of its `points`."""
        if not self.typed.schema.texts:
            return self
        return self.replace(rows=self.cached("text as numbers", lambda: text_as_numbers(self.rows, self.scale)))

    def with_points_as_features(self) -> Self:
        """The same rows for a learner that advises a sampler, and so must see them as that does."""
        return self.with_settings(encoder=self.rows.standard_encoder(self.scale), monotone={}).replace(held_out=None)

    def with_weights(self, weights: Array | None) -> Self:
        """The same rows with these weights."""
        return self.replace(weights=weights)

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

    def as_table(self) -> Table:
        """These rows in the user's container."""
        return self.rows.as_table()
