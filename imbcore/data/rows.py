"""The feature side of a data set. Each form of the rows is made on first use, and then serves every view of them."""

import copy
from collections.abc import Callable, Hashable
from typing import Any, Protocol, Self, TypeVar

import attrs
import numpy as np

from imbcore.arrays import Array, Matrix
from imbcore.data.matrices import stacked
from imbcore.data.plan import Plan
from imbcore.data.schema import Schema, TypedRows
from imbcore.data.statistics import ColumnStatistics
from imbcore.data.tables import Table, as_table
from imbcore.lazy import lazy
from imbcore.registry import registry

STANDARD_ENCODER = "standard"
Value = TypeVar("Value")


class FittedEncoder(Hashable, Protocol):
    @property
    def uses_labels(self) -> bool: ...

    def encode(self, rows: TypedRows) -> Matrix: ...

    def encode_new(self, rows: TypedRows, donors: TypedRows, donors_features: Matrix) -> Matrix: ...


class Rows:
    """Real rows, as a user's table and a way to type it."""

    def __init__(self, table: Table, infer_schema: Callable[[Table], TypedRows] = Schema.infer) -> None:
        self.table, self.infer_schema = table, infer_schema
        self.cache: dict[Hashable, Any] = {}

    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        value: Value = self.cache[key] if key in self.cache else self.cache.setdefault(key, compute())
        return value

    def as_table(self) -> Table:
        return self.table

    @property
    def row_bytes(self) -> int:
        return self.table.row_bytes

    @lazy
    def typed(self) -> TypedRows:
        return self.infer_schema(self.table)

    @lazy
    def reference(self) -> TypedRows:
        """The real rows from which statistics and the standard encoding are learnt."""
        return self.typed

    @lazy
    def statistics(self) -> ColumnStatistics:
        return self.reference.statistics

    @lazy
    def standard_encoders(self) -> dict[bool, Any]:
        return {}

    def standard_encoder(self, scale: bool) -> Any:
        """What makes points of these rows for samplers, whichever encoder the learner has."""
        if scale not in self.standard_encoders:
            encoder = registry.get("encoder", STANDARD_ENCODER)(scale=scale, spare_rare_values=False)
            encoder.learn(self.reference, np.zeros(len(self.reference), np.intp), None)
            self.standard_encoders.setdefault(scale, encoder)
        return self.standard_encoders[scale]

    def encoded(self, encoder: FittedEncoder) -> Matrix:
        return self.cached(encoder, lambda: self._encode(encoder))

    def _encode(self, encoder: FittedEncoder) -> Matrix:
        return encoder.encode(self.typed)

    @lazy
    def entities(self) -> Array | None:
        return self.typed.entities

    @lazy
    def sources(self) -> Array:
        return np.arange(self.table.shape[0])

    @lazy
    def is_new(self) -> Array:
        return np.zeros(self.table.shape[0], bool)

    def with_features(self, encoder: FittedEncoder, features: Matrix) -> Self:
        """The same rows, of which this encoder is taken to make these features."""
        view = copy.copy(self)
        view.cache = {key: value for key, value in self.cache.copy().items() if key == "copies"} | {encoder: features}
        return view

    def retyped(self, typed: TypedRows, statistics: ColumnStatistics) -> Self:
        """The same rows with these cells, from which the standard encoding is learnt anew."""
        view = copy.copy(self)
        vars(view).update(typed=typed, reference=typed, statistics=statistics, cache={}, standard_encoders={})
        return view


class PlannedRows(Rows):
    """What a plan makes of other rows. What was learnt from the real rows stays."""

    def __init__(self, parent: Rows, plan: Plan, seed: int) -> None:
        self.parent, self.plan, self.seed = parent, plan, seed
        self.parent_rows = plan.sources
        self.cache = {}

    def as_table(self) -> Table:
        before = self.parent.as_table()
        if self.plan.only_copies:
            return as_table(before.take(self.parent_rows))
        from imbcore.data.mixing import mix_table  # It loads numba.

        return as_table(mix_table(before, self.plan, self.statistics.kinds, self.seed))

    @property
    def row_bytes(self) -> int:
        return self.parent.row_bytes

    @lazy
    def typed(self) -> TypedRows:
        before = self.parent.typed
        if self.plan.only_copies:
            return before.take(self.parent_rows)
        from imbcore.data.mixing import mix_cells  # It loads numba.

        return attrs.evolve(before, cells=mix_cells(before.cells, self.plan, self.statistics.kinds, self.seed))

    @lazy
    def reference(self) -> TypedRows:
        return self.parent.reference

    @lazy
    def statistics(self) -> ColumnStatistics:
        return self.parent.statistics

    @lazy
    def standard_encoders(self) -> dict[bool, Any]:
        return self.parent.standard_encoders

    def _encode(self, encoder: FittedEncoder) -> Matrix:
        if self.plan.only_copies and self.reference is self.parent.reference:
            return self.parent.encoded(encoder)[self.parent_rows]
        if not (encoder.uses_labels or self.typed.schema.texts):
            return encoder.encode(self.typed)
        before, donors = self.parent.encoded(encoder), self.plan.donors
        if not len(donors):
            return before[self.plan.kept]
        new = self.typed.take(slice(len(self.plan.kept), None))
        return stacked(
            [before[self.plan.kept], encoder.encode_new(new, self.parent.typed.take(donors), before[donors])], 0
        )

    @lazy
    def entities(self) -> Array | None:
        return None if self.parent.entities is None else self.parent.entities[self.parent_rows]

    @lazy
    def sources(self) -> Array:
        sources = self.parent.sources[self.parent_rows]
        if not self.plan.is_traceable:
            sources[len(self.plan.kept) :] = -1
        return sources

    @lazy
    def is_new(self) -> Array:
        return np.concatenate([self.parent.is_new[self.plan.kept], np.ones(len(self.plan.donors), bool)])
