from typing import ClassVar

import numpy as np

import imbcore
from imbcore import Array, Rng, Training, component
from imbcore.components import as_learner
from imbcore_ensembles.bootstrap import BalancedBootstrap
from imbcore_ensembles.committee import Committee, hardness


@component("balance-cascade")
class BalanceCascade(Committee):
    """Draw each member's rows from a pool that loses the rows which the members before it find easiest.

    Each class shrinks by a constant factor, to the size of the smallest. With no sampler, the draws are
    class-balanced bootstrap samples.
    """

    citation: ClassVar[str] = (
        "X.-Y. Liu, J. Wu, Z.-H. Zhou, Exploratory Undersampling for Class-Imbalance Learning, "
        "IEEE Transactions on Systems, Man, and Cybernetics B, 2009."
    )

    def learn_with(self, training: Training, rng: Rng) -> None:
        base, data = as_learner(self.learner), training.data
        training = training.or_sampler(BalancedBootstrap())
        members = [imbcore.train(base, training.draw(rng), rng)]
        usable = members[0].usable(data.features)
        pool, total_hardness = np.arange(len(data)), np.zeros(len(data))
        for done in range(1, self.n_estimators):
            total_hardness += hardness(members[-1], usable[pool], data.y[pool])
            sizes = np.rint(data.counts * (data.counts.min() / data.counts) ** (done / (self.n_estimators - 1)))
            stays = _hardest(total_hardness, data.y[pool], sizes.astype(np.intp), rng)
            pool, total_hardness = pool[stays], total_hardness[stays]
            members.append(imbcore.train(base, training.draw(rng, rows=pool), rng))
        self.keep(members)


def _hardest(hardness: Array, y: Array, sizes: Array, rng: Rng) -> Array:
    """Which rows are among the `sizes` hardest of their class. Ties, of which trees give many, go by lot."""
    stays = np.ones(len(y), bool)
    for code, size in enumerate(sizes):
        rows = np.flatnonzero(y == code)
        if (surplus := len(rows) - size) > 0:
            values = hardness[rows]
            limit = np.partition(values, surplus - 1)[surplus - 1]
            easier, tied = rows[values < limit], rows[values == limit]
            stays[easier] = stays[rng.choice(tied, surplus - len(easier), replace=False)] = False
    return stays
