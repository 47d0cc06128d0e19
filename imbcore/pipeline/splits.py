"""Every split that imbcore makes. All are made on real rows, before any resampling."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedKFold

from imbcore.arrays import Array, Rng
from imbcore.data.dataset import Dataset
from imbcore.data.lineage import parents_of

Split = tuple[Array, Array]


def stratified_folds(y: Array, n_folds: int, random_state: Any, groups: Array | None = None) -> list[Split]:
    """Training and test rows per fold. Without groups, these are scikit-learn's shuffled `StratifiedKFold`."""
    if groups is None:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # Callers deal with tiny classes.
            return list(StratifiedKFold(n_folds, shuffle=True, random_state=random_state).split(y, y))
    folds = _fold_of_groups(y, groups, n_folds, np.random.default_rng(random_state.randint(2**31)))[groups]
    return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(n_folds)]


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


def independent_counts(y: Array, groups: Array | None) -> Array:
    """Per class, over how many folds its rows can be spread: their number, or that of their groups."""
    if groups is None:
        return np.bincount(y)
    n_classes = int(y.max()) + 1
    return np.bincount(np.unique(groups * n_classes + y) % n_classes)


def inner_folds(data: Dataset, n_folds: int, rng: Rng) -> list[Split]:
    """Folds of the training rows, to calibrate and choose on. No fold holds out the whole of a class."""
    return split_real_rows(data, lambda y, blocks: _whole_class_folds(y, blocks, n_folds, rng))


def split_real_rows(data: Dataset, split: Callable[[Array, Array | None], list[Split]]) -> list[Split]:
    """The splits that a function makes of the real rows, given their class codes and `blocks`.

    An ensemble's member is given resampled rows. A new row then trains only where no held-out row went into it.
    """
    if not data.is_new.any():
        return split(data.y, data.blocks)
    has_real_rows = np.bincount(data.y[~data.is_new], minlength=len(data.classes)) > 0
    is_new = data.is_new & has_real_rows[data.y]
    real, parents, splits = np.flatnonzero(~is_new), parents_of(data), []
    for train, test in split(data.y[real], None if data.blocks is None else data.blocks[real]):
        is_related = parents @ parents[real[test]].sum(axis=0) > 0
        splits.append((np.sort(np.append(real[train], np.flatnonzero(is_new & ~is_related))), real[test]))
    return splits


def _whole_class_folds(y: Array, blocks: Array | None, n_folds: int, rng: Rng) -> list[Split]:
    n_folds = min(n_folds, int(independent_counts(y, blocks).max()))
    if n_folds < 2:
        return []
    folds = []
    for train, test in stratified_folds(y, n_folds, np.random.RandomState(rng.integers(2**32)), blocks):
        is_needed = ~np.isin(y[test], np.unique(y[train]))
        if blocks is not None:
            is_needed = np.isin(blocks[test], blocks[test[is_needed]])
        if not is_needed.all():
            folds.append((np.union1d(train, test[is_needed]), test[~is_needed]))
    return folds
