"""Wilson's editing, and Tomek's two ways of repeating it."""

from typing import ClassVar

import numpy as np

from imbcore import Array, Cleaner, Dataset, Rng, component, constraints, param
from imbcore.components import TakesJobs
from imbcore_undersampling.neighbourhoods import Neighbourhoods

TOMEK_1976 = (
    "I. Tomek, An Experiment with the Edited Nearest-Neighbor Rule, IEEE Transactions on Systems, Man, and "
    "Cybernetics, 1976."
)


@component()
class Editor(TakesJobs, Cleaner):
    n_neighbors: int = param(3, constraints.whole(), "The neighbours that judge a row.")
    kind_sel: str = param(
        "all", constraints.one_of("all", "mode"), "A row stays if all of its neighbours agree with it, or their vote."
    )

    def rejected(self, data: Dataset, codes: list[int], k: int, present: Array | None = None) -> Array:
        near = Neighbourhoods(data, k, present)
        rule = near.with_enemies if self.kind_sel == "all" else near.misclassified
        return np.concatenate([rule(code) for code in codes])


@component("enn")
class EditedNearestNeighbours(Editor):
    """Remove the rows whose nearest neighbours disagree with them."""

    citation: ClassVar[str] = (
        "D. Wilson, Asymptotic Properties of Nearest Neighbor Rules Using Edited Data, IEEE Transactions on Systems, "
        "Man, and Cybernetics, 1972."
    )

    def unwanted(self, data: Dataset, codes: list[int], rng: Rng) -> Array:
        return self.rejected(data, codes, self.n_neighbors)


@component("repeated-enn")
class RepeatedEditedNearestNeighbours(Editor):
    """Repeat `enn` until it removes nothing more, or a class falls below the minority."""

    citation: ClassVar[str] = TOMEK_1976

    max_iter: int = param(100, constraints.whole(), "The most passes.")

    def unwanted(self, data: Dataset, codes: list[int], rng: Rng) -> Array:
        is_kept, self.n_iter_ = np.ones(len(data), bool), 0
        while self.n_iter_ < self.max_iter:
            rejected = self.rejected(data, codes, self.n_neighbors, np.flatnonzero(is_kept))
            is_kept[rejected] = False
            self.n_iter_ += 1
            if not len(rejected) or _has_gone_too_far(data, is_kept):
                break
        return np.flatnonzero(~is_kept)


@component("allknn")
class AllKNN(Editor):
    """Remove the rows that `enn` rejects with any number of neighbours from 1 to `n_neighbors`."""

    citation: ClassVar[str] = TOMEK_1976

    allow_minority: bool = param(False, constraints.flag, "Go on when a class has fallen below the minority.")
    stepwise: bool | None = param(
        None,
        constraints.none | constraints.flag,
        "Remove rows after each pass, not at the end. By default only with kind_sel=all, which would else equal enn.",
    )

    def unwanted(self, data: Dataset, codes: list[int], rng: Rng) -> Array:
        stepwise = self.kind_sel == "all" if self.stepwise is None else self.stepwise
        is_kept = np.ones(len(data), bool)
        for k in range(1, min(self.n_neighbors, len(data)) + 1):
            is_kept[self.rejected(data, codes, k, np.flatnonzero(is_kept) if stepwise else None)] = False
            if _has_gone_too_far(data, is_kept, self.allow_minority):
                break
        return np.flatnonzero(~is_kept)


def _has_gone_too_far(data: Dataset, is_kept: Array, allow_minority: bool = False) -> bool:
    """Whether a class is empty, or a larger one has fewer rows than the minority had."""
    exists = data.counts > 0
    before, after = data.counts[exists], np.bincount(data.y[is_kept], minlength=len(exists))[exists]
    return bool(not after.all() or (not allow_minority and (after[before > before.min()] < before.min()).any()))
