"""The plainest samplers, so that checks of learners and selectors need no plugin."""

from typing import ClassVar

import numpy as np

from imbcore.arrays import Rng
from imbcore.components.families import OverSampler, Pool, UnderSampler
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
