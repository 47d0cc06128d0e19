"""The plainest samplers and learner, so that the checks of a component need no other plugin's."""

from typing import ClassVar

import numpy as np

from imbcore.arrays import Array, Matrix, Rng
from imbcore.components.families import OverSampler, Pool, UnderSampler
from imbcore.components.learner import Learner
from imbcore.components.parameters import component
from imbcore.data.dataset import Dataset
from imbcore.data.plan import Plan


@component()
class Repeat(OverSampler):
    def grow(self, data: Dataset, pool: Pool, rng: Rng) -> Plan:
        return Plan.copy(pool.rows[pool.seeds(rng)])


@component()
class Thin(UnderSampler):
    def shrink(self, data: Dataset, pool: Pool, rng: Rng) -> Plan:
        weights = np.ones(len(pool.rows)) if pool.weights is None else pool.weights
        return Plan.keep(pool.rows[np.argsort(-weights * rng.random(len(weights)))[: pool.count]])


@component()
class Misleading(Thin):
    """Its second draw holds only rows that lie on the wrong side."""

    draws: ClassVar[list[int]] = []

    def shrink(self, data: Dataset, pool: Pool, rng: Rng) -> Plan:
        self.draws.append(pool.code)
        if len(self.draws) == 2:
            return Plan.keep(pool.rows[np.argsort(-data.cells[pool.rows, 0])[: pool.count]])
        return super().shrink(data, pool, rng)


@component()
class Halfway(OverSampler):
    def grow(self, data: Dataset, pool: Pool, rng: Rng) -> Plan:
        return Plan.between(pool.rows[pool.seeds(rng)], rng.choice(pool.rows, pool.count), np.full(pool.count, 0.5))


@component()
class Centroid(Learner):
    accepts_sparse: ClassVar[bool] = True

    def learn(self, data: Dataset, rng: Rng) -> None:
        self.centres_ = np.array([data.features[data.rows_of(code)].mean(axis=0) for code in range(len(data.classes))])

    def scores(self, features: Matrix) -> Array:
        return np.asarray(features @ self.centres_.T - (self.centres_**2).sum(axis=1) / 2)
