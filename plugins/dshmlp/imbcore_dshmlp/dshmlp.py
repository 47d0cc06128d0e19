from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

import imbcore
from imbcore import Array, Rng, Training, component, param
from imbcore.constraints import flag, real, whole
from imbcore_dshmlp.evolution import Evolution
from imbcore_dshmlp.growth import addition, amount_param, with_over_sampler
from imbcore_dshmlp.hmlp import HMLP
from imbcore_dshmlp.objective import Rows
from imbcore_dshmlp.recalls import effective_count
from imbcore_dshmlp.supply import Supply


@component("dshmlp")
class DSHMLP(HMLP):
    """Evolve a perceptron while over-sampling the class that it recalls worst.

    The sampler is SMOTE unless the pipeline names another. In `history_`, the rows of generation 0 are those of
    stage 1. `rows_added_` splits the additions by generation and class, in the order of `classes_`.
    """

    needs_over_sampler: ClassVar[bool] = True
    exemptions: ClassVar[Mapping[str, str]] = imbcore.Scheme.exemptions
    check_params: ClassVar[Mapping[str, Any]] = {**HMLP.check_params, "oversample_every": 1}

    first_stage: bool = param(True, flag, "First double the smallest of J classes, if its share is at most 1/(2J).")
    oversample_every: int = param(3, whole(), "The generations between additions to the worst class.")
    amount: float = amount_param(1.4)
    caution: float = param(1.6, real(at_least=0), "The recall of a class of n rows is discounted by this over √n.")

    def supply(self, training: Training, rng: Rng) -> Supply:
        return DynamicSupply(self, with_over_sampler(training, self, rng), rng)

    def keep(self, evolution: Evolution, supply: Supply) -> None:
        assert isinstance(supply, DynamicSupply)
        super().keep(evolution, supply)
        self.remember_classes(supply.training.data)
        self.rows_added_ = np.zeros((len(self.history_["C"]), supply.n_classes), np.intp)
        for generation, rows in supply.additions.items():
            self.rows_added_[generation] = rows[self.class_codes_]


class DynamicSupply(Supply):
    """Both stages. New rows are always made from the real ones, and accumulate."""

    def __init__(self, learner: DSHMLP, training: Training, rng: Rng) -> None:
        self.learner, self.first_draw = learner, len(training.draws)
        self.counts = training.data.counts
        self.additions: dict[int, Array] = {}
        """By generation, the rows added to each class."""
        super().__init__(training, learner.scaling_, rng)

    def start(self) -> None:
        """Stage 1. Classes that tie for the smallest are treated alike."""
        totals = np.bincount(self.real.y, self.real.weights)
        smallest = totals[totals > 0].min()
        if self.learner.first_stage and smallest * 2 * np.count_nonzero(totals) <= totals.sum():
            self.n_added_at_start = self.add(0, self.counts * (totals == smallest))

    def grow(self, generation: int, evolution: Evolution) -> int:
        """Stage 2. A network can learn a small class by heart, so its recall there is taken with caution."""
        if generation % self.learner.oversample_every:
            return 0
        real, learner = self.real, self.learner
        sizes = np.array([effective_count(real.weights[real.y == code]) for code in range(self.n_classes)])
        discounts = learner.caution / np.sqrt(sizes)
        wanted = addition(evolution.best_hits, self.counts, self.training.data.counts, learner.amount, discounts)
        return self.add(generation, wanted)

    def add(self, generation: int, wanted: Array) -> int:
        if not wanted.any():
            return 0
        data = self.training.data
        counts = {code: int(data.counts[code] + wanted[code]) for code in np.flatnonzero(wanted).tolist()}
        drawn = self.training.draw(self.rng, counts=counts)
        new = np.flatnonzero(drawn.is_new & (wanted > 0)[drawn.y])
        new = new[max(0, len(new) - wanted.sum()) :]  # In a bag, some of the given rows count as new too.
        self.rows = self.rows.joined(Rows(*(column[new] for column in self.scaled(drawn))))
        self.additions[generation] = np.bincount(drawn.y[new], minlength=self.n_classes)
        self.counts = self.counts + self.additions[generation]
        self.training.accumulated(self.first_draw, self.counts)
        return len(new)
