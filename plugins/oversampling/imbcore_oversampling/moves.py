"""SMOTE with other ways for a seed to move, for the presets that need them."""

from typing import ClassVar

import numpy as np

from imbcore import Array, Component, Dataset, Rng, component, constraints, param
from imbcore_oversampling.smote import SMOTE


@component()
class ReachingSMOTE(SMOTE):
    """A seed's nearest row of another class is one more neighbour, towards which it goes less than half way."""

    def moves(self, data: Dataset, seeds: Array, neighbours: Array, lines: Array, rng: Rng) -> tuple[Array, Array]:
        partners, steps = super().moves(data, seeds, neighbours, lines, rng)
        reaches = rng.integers(neighbours.shape[1] + 1, size=len(seeds)) == 0
        asked, positions = np.unique(seeds[reaches], return_inverse=True)
        enemies = data.space.nearest(asked, np.flatnonzero(data.y != data.y[seeds[0]]), 1).rows
        if enemies.size:
            partners[reaches] = enemies[positions, 0]
            steps[reaches] /= 2
        return partners, steps


@component()
class SafetyParameters(Component):
    m_neighbors: int = param(10, constraints.whole(), "The neighbours that tell whether a seed is safe.")
    out_step: float = param(
        0.5, constraints.real(at_least=0, at_most=1), "How far a safe seed moves away, as a share of the gap, at most."
    )


@component()
class ExtrapolatingSMOTE(SafetyParameters, SMOTE):
    """A seed that lies mostly among its own class moves away from its neighbour, to widen the class."""

    extrapolates: ClassVar[bool] = True

    def moves(self, data: Dataset, seeds: Array, neighbours: Array, lines: Array, rng: Rng) -> tuple[Array, Array]:
        partners, steps = super().moves(data, seeds, neighbours, lines, rng)
        asked, positions = np.unique(seeds, return_inverse=True)
        around = data.space.nearest(asked, np.arange(len(data)), self.m_neighbors).rows
        is_safe = (data.y[around] != data.y[seeds[0]]).mean(axis=1) < 0.5
        return partners, np.where(is_safe[positions], -self.out_step * steps, steps)
