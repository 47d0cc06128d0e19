from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

import imbcore
from imbcore import Dataset, Plan, Pool, Rng, component, constraints, param, part
from imbcore.components import CountingPreset, param_of
from imbcore_selectors import Misclassified
from imbcore_smmo.weighting import inverse_shares


@component("distance-smote")
class DistanceSMOTE(imbcore.OverSampler):
    """Place new rows between a row and the mean of its nearest neighbours, weighted by inverse distance."""

    citation: ClassVar[str] = (
        "J. de la Calleja, O. Fuentes, J. Gonzalez, Selecting Minority Examples from Misclassified Data for "
        "Over-Sampling, FLAIRS, 2008."
    )

    k_neighbors: int = param(5, constraints.whole(), "The neighbours of a seed to average.")

    def grow(self, data: Dataset, pool: Pool, rng: Rng) -> Plan:
        seeds = pool.seeds(rng)
        neighbours, distances, lines = self.neighbours(data, pool, seeds, self.k_neighbors)
        steps = rng.random((len(seeds), 1))
        return Plan.mix(
            parents=np.column_stack([pool.rows[seeds], neighbours[lines]]),
            shares=np.hstack([1 - steps, steps * inverse_shares(distances, 1)[lines]]),
        )


@component("smmo")
class SMMO(CountingPreset):
    """Over-sample, with distance-smote, the rows that bagged locally weighted regression gets wrong out of bag."""

    citation: ClassVar[str] = DistanceSMOTE.citation
    check_params: ClassVar[Mapping[str, Any]] = {"n_estimators": 3}

    k_neighbors: int = param_of(DistanceSMOTE, "k_neighbors")
    learner: Any = part("learner", "lwlr", "The classifier that is bagged.")
    n_estimators: int = param(11, constraints.whole(), "The number of bags.")

    def expand(self) -> list[Any]:
        return [
            Misclassified(learner=self.learner, n_estimators=self.n_estimators, max_ratio=None),
            DistanceSMOTE(sampling_strategy=self.sampling_strategy, k_neighbors=self.k_neighbors),
        ]
