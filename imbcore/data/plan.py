"""What a sampler returns: which rows to keep, and what to make new rows of."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
from scipy import sparse

from imbcore.arrays import Array, Matrix
from imbcore.errors import ImbcoreError


def _rows(values: Any = ()) -> Array:
    rows = np.asarray(values)
    if rows.size and rows.dtype.kind not in "iu":
        raise ImbcoreError(f"A plan takes row numbers, not {rows.dtype} values. np.flatnonzero numbers a mask's rows.")
    return np.ascontiguousarray(rows, dtype=np.intp)


@attrs.frozen(eq=False, kw_only=True)
class Plan:
    """Kept rows, in input order, and then new rows. Make one with `keep`, `copy`, `between`, `mix` or `average`.

    A new row has the label and the categories of its *donor*, and the weighted mix of its *parents'* numbers.

    Examples
    --------
    >>> plan = imbcore.Plan.between(seeds=[0], partners=[1], steps=[0.25])
    >>> imbcore.Dataset([[0.0], [8.0]], ["a", "a"]).apply(plan, np.random.default_rng(0)).cells.tolist()
    [[2.0]]
    """

    kept: Array = attrs.field(factory=_rows, converter=_rows)
    donors: Array = attrs.field(factory=_rows, converter=_rows)
    parents: Array = attrs.field(factory=_rows)
    """The parents of new row i are `parents[starts[i]:starts[i + 1]]`. A row that has none is a copy."""
    shares: Array = attrs.field(factory=lambda: np.empty(0))
    starts: Array = attrs.field(default=attrs.Factory(lambda self: np.zeros(len(self.donors) + 1, np.intp), True))
    offsets: Matrix | None = None
    """Per new row and column, an amount to add to the mix, in the units of `Dataset.cells`."""
    column_donors: dict[int, Array] = attrs.field(factory=dict)
    """For some category or flag columns, the row from which each new row takes that column instead."""
    summed: Array = attrs.field(factory=_rows)
    """The new rows that stand for their parents, so that their sample weight is the sum of theirs."""
    is_traceable: bool = True
    """False where the donors are only guesses, as for the rows of another library's sampler."""

    @classmethod
    def keep(cls, rows: Any) -> "Plan":
        """Keep these rows. A row that is named again is also copied."""
        ordered = np.sort(_rows(rows))
        is_repeat = np.zeros(len(ordered), bool)
        is_repeat[1:] = ordered[1:] == ordered[:-1]
        return cls(kept=ordered[~is_repeat], donors=ordered[is_repeat])

    @classmethod
    def copy(cls, donors: Any, offsets: Matrix | None = None) -> "Plan":
        """A new row for each donor."""
        return cls(donors=donors, offsets=offsets)

    @classmethod
    def between(cls, seeds: Any, partners: Any, steps: Any, column_donors: dict[int, Array] | None = None) -> "Plan":
        """A new row for each seed, which is its donor, a share `steps` of the way to its partner."""
        if not np.shape(seeds) == np.shape(partners) == np.shape(steps) or not np.isfinite(steps).all():
            raise ImbcoreError("A plan needs one partner and one finite step for each seed.")
        parents, shares = np.empty(2 * len(seeds), np.intp), np.empty(2 * len(seeds))
        parents[::2], parents[1::2], shares[1::2] = _rows(seeds), _rows(partners), steps
        np.subtract(1, steps, out=shares[::2])
        starts = np.arange(0, len(parents) + 1, 2)
        return cls(donors=seeds, parents=parents, shares=shares, starts=starts, column_donors=column_donors or {})

    @classmethod
    def mix(
        cls, parents: Any, shares: Any, donors: Any = None, column_donors: dict[int, Array] | None = None
    ) -> "Plan":
        """A new row for each row of `parents`, whose `shares` sum to 1. The donor defaults to the first parent."""
        parents, shares = _rows(parents), np.ascontiguousarray(shares, dtype=np.float64)
        if parents.ndim != 2 or parents.shape != shares.shape:
            raise ImbcoreError(f"A plan needs one row of shares per row of parents: {shares.shape}, {parents.shape}.")
        if not (np.abs(np.einsum("ij->i", shares) - 1) < 1e-6).all():
            raise ImbcoreError("The shares of a new row's parents must sum to 1.")
        return cls(
            donors=parents[:, 0] if donors is None else donors,
            parents=parents.ravel(),
            shares=shares.ravel(),
            starts=np.arange(0, parents.size + 1, parents.shape[1] or 1),
            column_donors={column: _rows(rows) for column, rows in (column_donors or {}).items()},
        )

    @classmethod
    def average(cls, rows: Any, clusters: Any, donors: Any) -> "Plan":
        """A new row for each cluster, numbered from 0: the mean of its `rows`, with their summed sample weight."""
        order = np.argsort(clusters, kind="stable")
        sizes = np.bincount(clusters, minlength=len(donors))
        if len(clusters) != len(rows) or len(sizes) != len(donors) or not sizes.all():
            raise ImbcoreError("An average needs a cluster for each row, and a donor and some rows for each cluster.")
        return cls(
            donors=donors,
            parents=_rows(rows)[order],
            shares=1.0 / np.repeat(sizes, sizes),
            starts=_starts(sizes),
            summed=np.arange(len(donors)),
        )

    @classmethod
    def join(cls, plans: Sequence["Plan"]) -> "Plan":
        """One plan that does what these do. They must keep different rows."""
        kept = np.sort(np.concatenate([_rows(), *(plan.kept for plan in plans)]), kind="stable")
        makers = [plan for plan in plans if len(plan.donors)]
        if len(makers) <= 1:
            return attrs.evolve(makers[0] if makers else cls(), kept=kept)
        firsts = _starts(np.array([len(plan.donors) for plan in makers]))
        return cls(
            kept=kept,
            donors=np.concatenate([plan.donors for plan in makers]),
            parents=np.concatenate([plan.parents for plan in makers]),
            shares=np.concatenate([plan.shares for plan in makers]),
            starts=_starts(np.concatenate([np.diff(plan.starts) for plan in makers])),
            offsets=_joined_offsets(makers),
            column_donors={
                column: np.concatenate([plan.column_donors.get(column, plan.donors) for plan in makers])
                for column in set().union(*(plan.column_donors for plan in makers))
            },
            summed=np.concatenate([first + plan.summed for first, plan in zip(firsts, makers, strict=False)]),
            is_traceable=all(plan.is_traceable for plan in makers),
        )

    @property
    def sources(self) -> Array:
        """For each output row, the input row that it is, or its donor."""
        return np.concatenate([self.kept, self.donors])

    def sample_weights(self, weights: Array) -> Array:
        """For each output row, given those of the input rows."""
        followed: Array = weights[self.sources]
        if len(self.summed):
            totals = np.bincount(self.owners, weights[self.parents], len(self.donors))
            followed[len(self.kept) + self.summed] = totals[self.summed]
        return followed

    @property
    def owners(self) -> Array:
        """For each entry of `parents`, the new row whose parent it is."""
        return np.repeat(np.arange(len(self.donors)), np.diff(self.starts))

    @property
    def only_copies(self) -> bool:
        return not len(self.parents) and self.offsets is None and not self.column_donors

    @property
    def extrapolates(self) -> bool:
        return self.offsets is not None or bool(self.shares.min(initial=0) < 0)

    def check(self, n_rows: int) -> None:
        """The kernels trust row numbers, so a plugin's slip must stop here."""
        for rows in (self.kept, self.donors, self.parents, *self.column_donors.values()):
            if len(rows) and _rows(rows).view(np.uintp).max() >= n_rows:  # Unsigned, a negative number is huge.
                raise ImbcoreError(f"A sampler's plan names rows outside 0 to {n_rows - 1}.")
        if (self.kept[1:] <= self.kept[:-1]).any():
            raise ImbcoreError("A sampler's plan must keep rows in input order, each once. Use Plan.keep.")
        lengths = {len(self.starts) - 1, *map(len, self.column_donors.values())}
        if lengths != {len(self.donors)} or not self.starts[-1] == len(self.parents) == len(self.shares):
            raise ImbcoreError("A sampler's plan needs one donor, and one list of parents and shares, per new row.")
        if self.offsets is not None and self.offsets.shape[0] != len(self.donors):
            raise ImbcoreError("A sampler's plan needs one row of offsets per new row.")


def _starts(sizes: Array) -> Array:
    return _rows(np.concatenate([[0], np.cumsum(sizes)]))


def _joined_offsets(plans: Sequence[Plan]) -> Matrix | None:
    example = next((plan.offsets for plan in plans if plan.offsets is not None), None)
    if example is None:
        return None
    zeros, stack = (sparse.csr_array, sparse.vstack) if sparse.issparse(example) else (np.zeros, np.vstack)
    return stack([zeros((len(p.donors), example.shape[1])) if p.offsets is None else p.offsets for p in plans])
