"""The folds of an evaluation."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from imbcore import constraints
from imbcore.arrays import Array
from imbcore.data.dataset import Dataset
from imbcore.data.lineage import present_rows
from imbcore.data.splits import Split, Splitter
from imbcore.errors import ImbcoreError, notice


def outer_folds(data: Dataset, cv: Any, repeats: int, random_state: int | None, positive: int | None) -> list[Split]:
    """Training and test rows per fold, as `evaluate` describes them. `positive` is a class code."""
    if not constraints.whole(1).accepts(repeats):
        raise ImbcoreError(f"repeats must be a whole number from 1, not {repeats!r}.")
    present = present_rows(data)
    if present is None or _is_given(cv):
        folds = _folds(data, cv, repeats, random_state, positive)
        if present is not None:
            folds = [(train[np.isin(train, present)], test[np.isin(test, present)]) for train, test in folds]
    else:
        kept = data.take(present)
        kept.require_two_classes()
        folds = [(present[train], present[test]) for train, test in _folds(kept, cv, repeats, random_state, positive)]
    is_absent = np.array([np.bincount(data.y[test], minlength=len(data.classes)) == 0 for _, test in folds])
    for code in np.flatnonzero(is_absent.any(axis=0)).tolist():
        notice(
            f"{is_absent[:, code].sum()} of {len(folds)} folds test no row of class {data.label(code)!r}, "
            f"so their scores leave it out."
        )
    return folds


def _is_given(cv: Any) -> bool:
    return not isinstance(cv, str) and (hasattr(cv, "split") or isinstance(cv, Iterable))


def _folds(data: Dataset, cv: Any, repeats: int, random_state: int | None, positive: int | None) -> list[Split]:
    is_given = _is_given(cv)
    if repeats > 1 and (is_given or data.times is not None):
        raise ImbcoreError("Only shuffled folds can be repeated. Folds that are given, or that follow time, cannot.")
    if is_given and data.times is not None:
        raise ImbcoreError("Folds either follow time or are given. Choose one.")
    if is_given:
        return _given_folds(data, cv)
    if not constraints.whole(2).accepts(cv):
        raise ImbcoreError(f"cv must be a number of folds from 2, or a splitter, not {cv!r}.")
    if data.copies is not None:
        notice(
            f"{len(data) - len(np.unique(data.copies)):,} rows are copies of others. Each stays on one side of every "
            f"split with its original. To follow a published protocol instead, use --split-copies (group_copies=False)."
        )
    splitter, shuffler = Splitter.of(data), np.random.RandomState(random_state)
    if data.times is not None:
        folds = splitter.folds(cv, shuffler)
        if data.groups is not None and not any(len(train) for train, _ in folds):
            raise ImbcoreError(
                "Every group recurs in later periods, which leaves no past to train on. Split by time or by group."
            )
        return _testable(folds, data, positive)
    n_folds = _possible_folds(data, cv, positive)
    folds = [fold for _ in range(repeats) for fold in splitter.folds(n_folds, shuffler)]
    return folds if data.blocks is None else _testable(folds, data, positive)


def _given_folds(data: Dataset, cv: Any) -> list[Split]:
    pairs = cv.split(data.as_table().native, data.classes[data.y], data.groups) if hasattr(cv, "split") else cv
    rows = np.arange(len(data))
    folds = [(rows[train], rows[test]) for train, test in pairs]
    if not folds or any(not len(test) or np.isin(test, train).any() for train, test in folds):
        raise ImbcoreError("Each fold needs test rows, and none of them may be among its training rows.")
    for blocks, what in (
        (data.groups if data.groups is not None else data.rows.entities, "belong to the group of"),
        (data.copies, "are copies of"),
    ):
        if blocks is not None and (shared := sum(np.isin(blocks[test], blocks[train]).sum() for train, test in folds)):
            notice(f"In the folds that were given, {shared:,} test rows {what} training rows, so the scores flatter.")
    return folds


def _possible_folds(data: Dataset, wanted: int, positive: int | None) -> int:
    """Every fold should test every class: a mean over the classes flatters where the hardest one is absent."""
    spreads = Splitter.of(data).independent_counts
    scarce = int(np.argsort(-spreads, kind="stable")[1])
    if positive is not None and spreads[positive] < spreads[scarce]:
        scarce = positive
    if spreads[scarce] >= 2:
        scarce = int(np.where(spreads >= 2, spreads, len(data)).argmin())
    if spreads[scarce] >= wanted:
        return wanted
    unit = "row" if data.blocks is None else "distinct row" if data.groups is None else "group"
    cause = f"Class {data.label(scarce)!r} has only {spreads[scarce]} {unit}"
    if spreads[scarce] < 2:
        raise ImbcoreError(f"{cause}, which cannot be both learnt and tested. At least two are needed.")
    notice(f"{cause}s, so there are {spreads[scarce]} folds.")
    return int(spreads[scarce])


def _testable(folds: list[Split], data: Dataset, positive: int | None) -> list[Split]:
    def has_classes(rows: Array) -> bool:
        counts = np.bincount(data.y[rows], minlength=len(data.classes))
        return bool(np.count_nonzero(counts) > 1 and (positive is None or counts[positive] > 0))

    usable = [fold for fold in folds if all(map(has_classes, fold))]
    if not usable:
        raise ImbcoreError(
            "No fold has both classes in its training rows and in its test rows. Check the times and groups."
        )
    if len(usable) < len(folds):
        notice(f"{len(folds) - len(usable)} of {len(folds)} folds lack a class on one side, and are left out.")
    return usable
