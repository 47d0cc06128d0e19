"""Selectors that read the classes of each row's nearest neighbours."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from imbcore import Dataset, Rng, Selection, Selector, component, constraints, param
from imbcore_selectors.enemies import enemy_shares


@component("borderline")
class Borderline(Selector):
    """Select the rows of which at least half the neighbours, but not all, belong to other classes."""

    citation: ClassVar[str] = (
        "H. Han, W. Wang, B. Mao, Borderline-SMOTE: A New Over-Sampling Method in Imbalanced Data Sets Learning, "
        "ICIC, 2005."
    )

    m_neighbors: int = param(10, constraints.whole(), "The neighbours that tell whether a row is on the border.")

    def select(self, data: Dataset, targets: Mapping[int, int], rng: Rng) -> Selection:
        weights = np.zeros(len(data))
        for rows in map(data.rows_of, targets):
            shares = enemy_shares(data, rows, self.m_neighbors, at_least=0.5)
            weights[rows] = (shares >= 0.5) & (shares < 1)
        return Selection(weights)


@component("density")
class Density(Selector):
    """Weigh each row by the share of its neighbours that belong to other classes."""

    citation: ClassVar[str] = (
        "H. He, Y. Bai, E. Garcia, S. Li, ADASYN: Adaptive Synthetic Sampling Approach for Imbalanced Learning, "
        "IJCNN, 2008."
    )

    n_neighbors: int = param(5, constraints.whole(), "The neighbours whose classes are counted.")

    def select(self, data: Dataset, targets: Mapping[int, int], rng: Rng) -> Selection:
        weights = np.zeros(len(data))
        for rows in map(data.rows_of, targets):
            weights[rows] = enemy_shares(data, rows, self.n_neighbors)
        return Selection(weights)
