"""The three families of sampler. Each owns the loop over classes, the target counts and the use of a selection."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

import attrs
import numpy as np

from imbcore import constraints
from imbcore.arrays import Array, Rng
from imbcore.components.counts import CLASS_SETS, apportion, named_classes, strategy_param, target_counts
from imbcore.components.parameters import component, param
from imbcore.components.sampler import Counts, Sampler
from imbcore.components.selector import Selection, selector
from imbcore.compute.memory import require_memory
from imbcore.compute.neighbours import Neighbours
from imbcore.data.dataset import Dataset
from imbcore.data.plan import Plan
from imbcore.errors import ImbcoreError, notice

PLAN_BYTES_PER_ROW = 96
"""A new row's parents, label and provenance, and the temporary arrays that make them."""


@attrs.frozen(eq=False)
class Pool:
    """The rows of one class, or of one cluster of it, that a sampler is to work on."""

    code: int
    rows: Array
    count: int
    """How many rows to add to the pool, or to keep of it."""
    weights: Array | None = None
    """The selection's weight for each of `rows`, of which some are positive."""

    def seeds(self, rng: Rng) -> Array:
        """A seed for each new row, as sorted positions in `rows`. Equally weighted rows are used evenly."""
        weights = np.ones(len(self.rows)) if self.weights is None else self.weights
        return np.repeat(np.arange(len(self.rows)), apportion(self.count, weights, rng))


@component()
class CountingSampler(Sampler):
    """A sampler that brings classes to exact counts."""

    grows: ClassVar[bool]

    sampling_strategy: Any = strategy_param()

    @property
    def uses_selection(self) -> bool:
        return True

    def pools(self, data: Dataset, counts: Counts | None, selection: Selection | None, rng: Rng) -> list[Pool]:
        """What there is to do. A class whose target is already met is left alone."""
        wanted = target_counts(self.sampling_strategy, data, self.grows) if counts is None else counts
        targets = {
            code: int(count)
            for code, count in sorted(wanted.items())
            if (0 < data.counts[code] < count if self.grows else count < data.counts[code])
        }
        if self.grows:
            self._require_room(data, sum(count - int(data.counts[code]) for code, count in targets.items()))
        if selection is not None:
            selection.check(len(data))
        if self.selector is not None and targets:
            own = selector(self.selector).select(data, targets, rng)
            if not isinstance(own, Selection):
                raise ImbcoreError(f"{self.selector} must return an imbcore.Selection, not {type(own).__name__}.")
            own.check(len(data))
            selection = own if selection is None else selection.within(own)
        return [
            pool for code, count in targets.items() for pool in self._class_pools(data, code, count, selection, rng)
        ]

    def _require_room(self, data: Dataset, n_new: int) -> None:
        n_bytes = n_new * (data.rows.row_bytes + PLAN_BYTES_PER_ROW)
        require_memory(n_bytes, f"The {n_new:,} new rows that {self} is asked for", "Lower sampling_strategy.")

    def _class_pools(
        self, data: Dataset, code: int, target: int, selection: Selection | None, rng: Rng
    ) -> Iterator[Pool]:
        rows = data.rows_of(code)
        count = target - len(rows) if self.grows else target
        if selection is None:
            yield Pool(code, rows, count)
            return
        weights = selection.weights[rows]
        clusters = np.zeros(len(rows), np.intp) if selection.clusters is None else selection.clusters[rows]
        sizes = np.bincount(clusters)
        quotas: Array = np.bincount(clusters, weights)
        if selection.quotas is not None:
            given = np.asarray(selection.quotas, np.float64)[: len(quotas)]
            if given.shape != quotas.shape or not (np.isfinite(given) & (given >= 0)).all():
                raise ImbcoreError("A selection's quotas must give each cluster a finite number of 0 or more.")
            quotas = given * (quotas > 0)
        if not quotas.any():
            notice(f"No row of class {data.label(code)!r} was selected, so {self} uses all of them.")
            yield Pool(code, rows, count)
            return
        shares = apportion(count, quotas, rng, limits=None if self.grows else sizes)
        members = np.split(np.argsort(clusters, kind="stable"), np.cumsum(sizes)[:-1])
        for inside, share in zip(members, shares.tolist(), strict=True):
            if share:
                yield Pool(code, rows[inside], share, weights[inside] if weights[inside].any() else None)


@component()
class OverSampler(CountingSampler):
    """The base of samplers that add rows. Write `grow`.

    Examples
    --------
    >>> class Twins(imbcore.OverSampler):
    ...     def grow(self, data, pool, rng):
    ...         return imbcore.Plan.copy(pool.rows[pool.seeds(rng)])
    >>> np.bincount(Twins().fit_resample(X, y)[1]).tolist()
    [300, 300]
    """

    grows: ClassVar[bool] = True

    @abstractmethod
    def grow(self, data: Dataset, pool: Pool, rng: Rng) -> Plan:
        """Plan `pool.count` new rows, usually one for each of `pool.seeds(rng)`."""

    def plan(self, data: Dataset, counts: Counts | None, selection: Selection | None, rng: Rng) -> Plan:
        plans = [Plan(kept=np.arange(len(data)))]
        for pool in self.pools(data, counts, selection, rng):
            if data.counts[pool.code] == 1:
                notice(f"Class {data.label(pool.code)!r} has one row, so {self} repeats it.")
            grown = self.grow(data, pool, rng) if len(pool.rows) > 1 else Plan.copy(pool.rows[pool.seeds(rng)])
            plans.append(self.as_plan(grown))
        return Plan.join(plans)

    def neighbours(self, data: Dataset, pool: Pool, seeds: Array, k: int) -> tuple[Array, Array, Array]:
        """A read-only table of the k nearest rows in the pool, one of their distances, and each seed's line."""
        if k >= data.counts[pool.code]:
            notice(f"Class {data.label(pool.code)!r} has too few rows for {k} neighbours, so {self} uses those it has.")
        is_seed = np.bincount(seeds, minlength=len(pool.rows)) > 0
        if len(pool.rows) == data.counts[pool.code]:
            # An ensemble draws from one class many times, so the second draw searches for all the later ones.
            searches: dict[tuple[int, int], Neighbours | None] = data.cached("neighbours by class and k", dict)
            key = pool.code, k
            if key in searches or is_seed.all():
                found = searches[key] = searches.get(key) or data.space.nearest(pool.rows, pool.rows, k)
                return *found, seeds
            searches.setdefault(key, None)
        return *data.space.nearest(pool.rows[is_seed], pool.rows, k), (np.cumsum(is_seed) - 1)[seeds]


@component()
class UnderSampler(CountingSampler):
    """The base of samplers that keep a number of rows. Write `shrink`.

    Examples
    --------
    >>> class Earliest(imbcore.UnderSampler):
    ...     def shrink(self, data, pool, rng):
    ...         return imbcore.Plan.keep(pool.rows[: pool.count])
    >>> np.bincount(Earliest().fit_resample(X, y)[1]).tolist()
    [40, 40]
    """

    grows: ClassVar[bool] = False

    @abstractmethod
    def shrink(self, data: Dataset, pool: Pool, rng: Rng) -> Plan:
        """Plan the `pool.count` rows that stand for the pool, usually with `Plan.keep`."""

    def plan(self, data: Dataset, counts: Counts | None, selection: Selection | None, rng: Rng) -> Plan:
        pools = self.pools(data, counts, selection, rng)
        shrunk = {pool.code for pool in pools}
        plans = [Plan(kept=data.rows_of(code)) for code in range(len(data.classes)) if code not in shrunk]
        for pool in pools:
            is_whole = pool.count >= len(pool.rows)
            plans.append(Plan(kept=pool.rows) if is_whole else self.as_plan(self.shrink(data, pool, rng)))
        return Plan.join(plans)


@component()
class Cleaner(Sampler):
    """The base of samplers that remove the rows that a rule finds, however many they are. Write `unwanted`.

    Examples
    --------
    >>> class Incomplete(imbcore.Cleaner):
    ...     def unwanted(self, data, codes, rng):
    ...         return np.flatnonzero(np.isnan(data.cells).any(axis=1) & np.isin(data.y, codes))
    >>> Incomplete().fit_resample([[1.0], [np.nan], [2.0], [np.nan]], ["ok", "ok", "ok", "fraud"])[1]
    ['ok', 'ok', 'fraud']
    """

    sampling_strategy: Any = param(
        "auto", CLASS_SETS | constraints.sequence_of(constraints.label), "The classes that may lose rows."
    )

    @abstractmethod
    def unwanted(self, data: Dataset, codes: list[int], rng: Rng) -> Array:
        """The rows to remove, which must be of the classes in `codes`."""

    def plan(self, data: Dataset, counts: Counts | None, selection: Selection | None, rng: Rng) -> Plan:
        is_kept = np.ones(len(data), bool)
        if codes := named_classes(self.sampling_strategy, data, auto="not minority"):
            is_kept[self.unwanted(data, codes, rng)] = False
        for code in codes:
            if not is_kept[is_class := data.y == code].any():
                notice(f"{self} would remove every row of class {data.label(code)!r}, so it leaves that class whole.")
                is_kept |= is_class
        return Plan(kept=np.flatnonzero(is_kept))
