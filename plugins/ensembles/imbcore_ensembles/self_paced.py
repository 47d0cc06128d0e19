import math
from typing import ClassVar

import numpy as np

import imbcore
from imbcore import Array, Dataset, Rng, Selection, Training, component, constraints, param
from imbcore.components import as_learner
from imbcore_ensembles.bootstrap import BalancedBootstrap
from imbcore_ensembles.committee import Committee, hardness


@component("self-paced")
class SelfPaced(Committee):
    """Draw each member's rows by how hard the members before it find them, moving from easy rows to hard ones.

    The sampler gets bins of hardness as clusters with quotas. With none, draws are class-balanced bootstrap samples.
    """

    citation: ClassVar[str] = (
        "Z. Liu, W. Cao, Z. Gao, J. Bian, H. Chen, Y. Chang, T.-Y. Liu, "
        "Self-paced Ensemble for Highly Imbalanced Massive Data Classification, ICDE, 2020."
    )

    k_bins: int = param(5, constraints.whole(), "The number of bins of hardness in each class.")

    def learn_with(self, training: Training, rng: Rng) -> None:
        base, data = as_learner(self.learner), training.data
        training = training.or_sampler(BalancedBootstrap())
        members = [imbcore.train(base, training.draw(rng), rng)]
        usable, total_hardness = members[0].usable(data.features), np.zeros(len(data))
        for done in range(1, self.n_estimators):
            total_hardness += hardness(members[-1], usable, data.y)
            pace = math.tan(math.pi / 2 * done / self.n_estimators)
            selection = hardness_bins(data, total_hardness / done, self.k_bins, pace)
            members.append(imbcore.train(base, training.draw(rng, selection=selection), rng))
        self.keep(members)


def hardness_bins(data: Dataset, hardness: Array, k_bins: int, pace: float) -> Selection:
    """Bins of equal width across each class's range of hardness, with quotas of 1 / (mean hardness + pace)."""
    bins = np.empty(len(data), np.intp)
    for code in range(len(data.classes)):
        rows = data.rows_of(code)
        heights = hardness[rows]
        heights -= heights.min()
        heights *= k_bins / (heights.max() or 1)
        bins[rows] = code * k_bins + np.minimum(heights.astype(np.intp), k_bins - 1)
    means = np.bincount(bins, hardness) / np.maximum(np.bincount(bins), 1)
    return Selection(np.ones(len(data)), bins, quotas=1 / (means + pace))
