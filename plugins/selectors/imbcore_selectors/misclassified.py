from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

import imbcore
from imbcore import Array, Dataset, Rng, Selection, Selector, component, constraints, param, part
from imbcore.components import held_out_of
from imbcore.data import inner_folds
from imbcore_selectors.splits import bootstrap_splits, shown_to, thinned


@component("misclassified")
class Misclassified(Selector):
    """Select the rows that a learner gets wrong when it has seen neither them nor their group."""

    citation: ClassVar[str] = (
        "J. de la Calleja, O. Fuentes, J. Gonzalez, Selecting Minority Examples from Misclassified Data for "
        "Over-Sampling, FLAIRS, 2008."
    )
    check_params: ClassVar[Mapping[str, Any]] = {"cv": 2}

    learner: Any = part("learner", "knn", "Any classifier.")
    cv: int = param(5, constraints.whole(2), "The number of folds, each classified by a learner fitted to the others.")
    n_estimators: int | None = param(
        None,
        constraints.none | constraints.whole(),
        "Bag this many learners instead, which vote on the rows outside their bags.",
    )
    max_ratio: float | None = param(
        10.0,
        constraints.none | constraints.real(at_least=1),
        "A learner sees at most this many rows of the largest class for each other row. None shows it all.",
    )

    def select(self, data: Dataset, targets: Mapping[int, int], rng: Rng) -> Selection:
        data = shown_to(self.learner, data)
        bags = self.n_estimators
        splits = bootstrap_splits(data, bags, rng) if bags else inner_folds(data, self.cv, rng)
        is_asked = np.isin(data.y, list(targets))
        splits = [
            (thinned(data, train, self.max_ratio, rng), test[is_asked[test]])
            for train, test in splits
            if is_asked[test].any()
        ]
        rows, decisions, scores = held_out_of(imbcore.Training(data), self.learner, splits, rng)
        tested, decided = _majority_vote(rows, decisions, scores)
        weights = np.zeros(len(data))
        weights[tested] = decided != data.y[tested]
        return Selection(weights)


def _majority_vote(rows: Array, decisions: Array, scores: Array) -> tuple[Array, Array]:
    """Each distinct row, and the class that most of its classifications name. Summed scores break a tie."""
    tested, lines = np.unique(rows, return_inverse=True)
    votes, totals = np.zeros((2, len(tested), scores.shape[1]))
    np.add.at(votes, (lines, decisions), 1.0)
    np.add.at(totals, lines, scores)
    return tested, np.where(votes == votes.max(axis=1, keepdims=True), totals, -np.inf).argmax(axis=1)
