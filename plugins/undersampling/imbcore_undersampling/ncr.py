from typing import Any, ClassVar

import numpy as np

import imbcore
from imbcore import Array, Cleaner, Dataset, Rng, component, constraints, param, part
from imbcore.components import TakesJobs
from imbcore_undersampling.base import minority_rows
from imbcore_undersampling.neighbourhoods import Neighbourhoods


@component("ncr")
class NeighbourhoodCleaningRule(TakesJobs, Cleaner):
    """Remove the rows that their neighbours outvote, and the neighbours that outvote a minority row."""

    citation: ClassVar[str] = (
        "J. Laurikkala, Improving Identification of Difficult Small Classes by Balancing Class Distribution, "
        "Artificial Intelligence in Medicine in Europe, 2001."
    )

    n_neighbors: int = param(3, constraints.whole(), "The neighbours that vote on a row.")
    threshold_cleaning: float = param(
        0.5, constraints.real(at_least=0), "A class loses neighbours if it is at least this many times the minority."
    )
    edited_nearest_neighbours: Any = part("sampler", None, "The first step, by default enn with kind_sel=mode.")
    self_vote: bool = param(
        False,
        constraints.flag,
        "A minority row votes on itself in place of its last neighbour, as in imbalanced-learn.",
    )

    def unwanted(self, data: Dataset, codes: list[int], rng: Rng) -> Array:
        near = Neighbourhoods(data, self.n_neighbors)
        if self.edited_nearest_neighbours is None:
            noisy = np.concatenate([near.misclassified(code) for code in codes])
        else:
            kept = imbcore.sampler(self.edited_nearest_neighbours).plan(data, None, None, rng).kept
            noisy = np.setdiff1d(np.flatnonzero(np.isin(data.y, codes)), kept)

        minority = minority_rows(data)
        voters = Neighbourhoods(data, near.k - 1) if self.self_vote else near
        intruders = near.members(voters.outvoted(minority, own_votes=int(self.self_vote)))
        least = self.threshold_cleaning * data.counts[data.y[minority[0]]]
        large = [code for code in codes if data.counts[code] >= least]
        return np.concatenate([noisy, intruders[np.isin(data.y[intruders], large)]])
