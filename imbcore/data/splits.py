"""Every split that imbcore makes, outer and inner alike. All are made on real rows, before any resampling."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from imbcore.arrays import Array, Rng
from imbcore.data.copies import joined_groups
from imbcore.data.dataset import Dataset
from imbcore.data.lineage import donors_of, parents_of

ENCODING_FOLDS = 5
Split = tuple[Array, Array]
"""The numbers of the training rows, and of the test rows."""


@attrs.frozen(eq=False)
class Splitter:
    """Makes folds of rows that have these class codes, and perhaps blocks that stay whole and times."""

    y: Array
    blocks: Array | None = None
    times: Array | None = None

    @classmethod
    def of(cls, data: Dataset, rows: Array | slice = slice(None)) -> "Splitter":
        blocks, times = (None if values is None else values[rows] for values in (data.blocks, data.times))
        return cls(data.y[rows], blocks, times)

    @property
    def independent_counts(self) -> Array:
        """Per class, over how many folds its rows can be spread: their number, or that of their blocks."""
        if self.blocks is None:
            return np.bincount(self.y)
        n_classes = int(self.y.max()) + 1
        return np.bincount(np.flatnonzero(np.bincount(self.blocks * n_classes + self.y)) % n_classes)

    def folds(self, n_folds: int, shuffler: np.random.RandomState) -> list[Split]:
        """With times, each fold trains on the past alone. Otherwise the folds are shuffled and stratified."""
        if self.times is not None:
            return _forward_folds(self.times, self.blocks, n_folds)
        if self.blocks is None:
            folds = _fold_of_rows(self.y, n_folds, shuffler)
        else:
            rng = np.random.default_rng(shuffler.randint(2**31))
            folds = _fold_of_groups(self.y, self.blocks, n_folds, rng)[self.blocks]
        return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(n_folds)]

    def whole_class_folds(self, n_folds: int, rng: Rng) -> list[Split]:
        """As many of `n_folds` as there can be, each of which trains on every class."""
        if self.blocks is not None and np.count_nonzero(self.independent_counts > 1) < 2 and self.times is None:
            return Splitter(self.y).whole_class_folds(n_folds, rng)  # Held-out rows of one class would tell nothing.
        n_folds = min(n_folds, int(self.independent_counts.max()))
        if n_folds < 2:
            return []
        folds = self.folds(n_folds, np.random.RandomState(rng.integers(2**32)))
        if self.times is not None:
            return [(train, test) for train, test in folds if not self._lacking(train)[self.y].any()]
        mended = []
        for train, test in folds:
            is_needed = self._lacking(train)[self.y[test]]
            if self.blocks is not None and is_needed.any():
                is_needed = np.isin(self.blocks[test], self.blocks[test[is_needed]])
            if not is_needed.all():
                mended.append((np.sort(np.append(train, test[is_needed]), kind="stable"), test[~is_needed]))
        return mended

    def _lacking(self, rows: Array) -> Array:
        """By class code, whether these rows have none of it."""
        lacking: Array = np.bincount(self.y[rows], minlength=self.y.max() + 1) == 0
        return lacking


def inner_folds(data: Dataset, n_folds: int, rng: Rng) -> list[Split]:
    """Folds of the training rows, to calibrate and choose on. They follow the rows' groups, copies and times."""
    return split_real_rows(data, lambda splitter: splitter.whole_class_folds(n_folds, rng))


def encoding_folds(data: Dataset) -> list[Split]:
    """Folds for an encoder that uses the labels. Every row is tested, and rows of one period or donor go together."""
    blocks = data.blocks
    if data.times is not None:  # Later rows get nothing from their own period, so neither may these.
        periods = periods_of(data.times, ENCODING_FOLDS)
        joined = joined_groups(blocks, periods)
        blocks = joined if joined is not None and len(np.unique(joined)) > 1 else blocks
    if data.is_new.any():
        blocks = joined_groups(blocks, donors_of(data))
    rng = np.random.default_rng(0)
    folds = Splitter(data.y, blocks).whole_class_folds(ENCODING_FOLDS, rng)
    return folds or Splitter(data.y).whole_class_folds(ENCODING_FOLDS, rng)


def split_real_rows(data: Dataset, split: Callable[[Splitter], list[Split]]) -> list[Split]:
    """The splits that a function makes of the real rows, given their `y`, `blocks` and `times`.

    An ensemble's member is given resampled rows. A new row then trains only where all that went into it does.
    """
    if not data.is_new.any():
        return split(Splitter.of(data))
    has_real_rows = np.bincount(data.y[~data.is_new], minlength=len(data.classes)) > 0
    is_new = data.is_new & has_real_rows[data.y]
    real, parents, splits = np.flatnonzero(~is_new), parents_of(data), []
    for train, test in split(Splitter.of(data, real)):
        may_train = is_new & (parents @ parents[np.delete(real, train)].sum(axis=0) == 0)
        if data.times is not None:  # A parent may be gone, if a later sampler removed it.
            may_train &= data.times < data.times[real[test]].min()
        splits.append((np.sort(np.append(real[train], np.flatnonzero(may_train))), real[test]))
    return splits


def _fold_of_rows(y: Array, n_folds: int, shuffler: Any) -> Array:
    """The folds of scikit-learn's shuffled `StratifiedKFold`, which cannot be kept from warning of small classes."""
    _, firsts, sizes = np.unique(y, return_index=True, return_counts=True)
    folds, start = np.empty(len(y), np.intp), 0
    for index in np.argsort(firsts):
        dealt = np.sort(np.arange(start, start + sizes[index]) % n_folds)
        shuffler.shuffle(dealt)
        folds[y == y[firsts[index]]] = dealt
        start += sizes[index]
    return folds


def _fold_of_groups(y: Array, groups: Array, n_folds: int, rng: Rng) -> Array:
    """Largest first, each group goes to the fold that has the least of its classes.

    scikit-learn's `StratifiedGroupKFold` does much the same, at a millisecond a group.
    """
    sizes, n_classes = np.bincount(groups), int(y.max()) + 1
    order = rng.permutation(len(sizes))
    order = order[np.argsort(-sizes[order], kind="stable")][: np.count_nonzero(sizes)]
    shares = np.bincount(groups * n_classes + y, minlength=len(sizes) * n_classes).reshape(-1, n_classes)
    shares = shares / np.maximum(shares.sum(axis=0), 1)
    folds, loads = np.zeros(len(sizes), np.intp), np.zeros((n_folds, n_classes))
    # The small groups are dealt out in batches of one rarest class, to keep the loop short.
    large, small = order[:2000], order[2000:]
    rarest = np.where(shares[small] > 0, np.arange(n_classes), -1).max(axis=1, initial=-1)
    batches = [[group] for group in large]
    for code in range(n_classes):
        alike = small[rarest == code]
        batches += [alike[start :: 100 * n_folds] for start in range(min(len(alike), 100 * n_folds))]
    for batch in batches:
        added = shares[batch].sum(axis=0)
        folds[batch] = fold = np.lexsort((loads.sum(axis=1), loads @ added))[0]
        loads[fold] += added
    return folds


def periods_of(times: Array, count: int) -> Array:
    """Each row's period, of about `count` that have as many rows each."""
    starts = np.unique(np.sort(times)[np.arange(1, count) * len(times) // count])
    return np.searchsorted(starts, times, side="right")


def _forward_folds(times: Array, blocks: Array | None, n_folds: int) -> list[Split]:
    """Equal periods, each tested after training on all before it. Rows of one instant are never parted."""
    periods, folds = periods_of(times, n_folds + 1), []
    for period in range(1, periods.max() + 1):
        is_past, test = periods < period, np.flatnonzero(periods == period)
        if blocks is not None:
            is_past &= ~np.isin(blocks, blocks[test])
        folds.append((np.flatnonzero(is_past), test))
    return folds
